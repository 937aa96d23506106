package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
)

func TestEditsStayExactUntilTheyArePublished(t *testing.T) {
	steps := []model.Step{{Text: "login Hush1-known postgres"}}
	judged := result.Result{
		Findings: []result.Finding{{Steps: steps, Evidence: []string{"set by RUN app --token Hush1"}}},
		Remedies: []result.Remedy{{
			Fields: []result.FieldEdit{{Path: result.NewPath("spec").Item("containers", "app").Child("args"), Value: json.RawMessage(`["run Hush1"]`)}},
			Images: []result.ImageEdit{{Changes: []model.Change{{Op: model.OpReplaceLines, Path: "/start.sh", Old: "TOKEN=Hush1"}}}},
		}},
	}
	var known secret.Known
	known.Add("DB_PASSWORD", "Hush1-known")
	known.Add("POSTGRES_PASSWORD", "postgres")

	shown := redact.Result(judged, known)
	published, err := json.Marshal(redact.Report(&result.Report{Results: []result.Result{shown}}))
	if err != nil || strings.Contains(string(published), "Hush1") || !strings.Contains(string(published), "login *** postgres") {
		t.Errorf("published %s, %v", published, err)
	}
	if remedy := shown.Remedies[0]; remedy.Images[0].Changes[0].Old != "TOKEN=Hush1" || remedy.Fields[0].Value == nil {
		t.Errorf("the edits can no longer be applied: %+v", remedy)
	}
	if steps[0].Text != "login Hush1-known postgres" {
		t.Errorf("the trace's own step became %q", steps[0].Text)
	}
}
