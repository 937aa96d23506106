package scan

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

func TestACrashInOneWorkloadLeavesTheOthersJudged(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {containers: [{name: a, image: a}]}}\n---\n"
	pods := strings.Replace(pod, "NAME", "bad", 1) + strings.Replace(pod, "NAME", "good", 1)
	s, err := Load(t.Context(), Config{Targets: []string{source.Stdin}, Files: source.Options{Stdin: strings.NewReader(pods)}, NoImages: true})
	if err != nil {
		t.Fatal(err)
	}
	s.Subjects[0].Inputs.Images = func(*workload.Workload, *corev1.Container) (*imagescan.Image, error) { panic("Hush") }
	results, err := s.Judge(t.Context())
	if err != nil || len(results) != 1 || results[0].Name != "good" || len(s.Subjects) != 1 {
		t.Fatalf("got %+v, %v", results, err)
	}
	if said := fmt.Sprint(s.Report(results).Problems); !strings.Contains(said, "Pod/bad was not judged: sccfit crashed at") || strings.Contains(said, "Hush") {
		t.Errorf("the problems are %s", said)
	}
}
