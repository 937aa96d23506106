// Package recorded gives tests the admission verdicts in fixtures/admission,
// which were recorded from OpenShift's own code.
package recorded

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/scc"
)

// Suite is a policy, workloads, and the verdict on each.
type Suite struct {
	Name      string
	List      []byte // the objects, as JSON
	Inventory *source.Inventory
	Defaults  *scc.Policy // the release's, without the suite's objects
	Verdicts  []Verdict
}

// Verdict is what admission did with one workload.
type Verdict struct {
	Kind, Namespace, Name     string
	Admitted                  bool
	SCC                       string
	Usable, Fits              []string
	Violations                map[string][]scc.Field
	PodSecurityContext        corev1.PodSecurityContext
	ContainerSecurityContexts map[string]corev1.SecurityContext
	Message                   string
}

// Suites reads every suite.
func Suites(t testing.TB) []Suite {
	t.Helper()
	lists, _ := filepath.Glob(checkout.Path("fixtures", "admission", "*.json.gz"))
	if len(lists) == 0 {
		t.Fatal("fixtures/admission holds no suite")
	}
	suites := make([]Suite, len(lists))
	for i, list := range lists {
		suites[i] = read(t, strings.TrimSuffix(list, ".json.gz"))
	}
	return suites
}

func read(t testing.TB, stem string) Suite {
	suite := Suite{Name: filepath.Base(stem), List: gunzip(t, stem+".json.gz")}
	release, err := scc.ParseRelease(stem[strings.LastIndex(stem, "-")+1:])
	if err != nil {
		t.Fatal(err)
	}
	standIn := scc.Allocation{UIDs: scc.Range{Min: 1000190000, Max: 1000199999}, Level: "s0:c14,c4"}
	suite.Defaults = scc.NewPolicy(release, standIn, scc.Defaults(release))
	suite.Inventory = source.Load(t.Context(), []string{"-"}, source.Options{Namespace: "project", Stdin: bytes.NewReader(suite.List)})
	if problems := suite.Inventory.Problems; len(problems) > 0 {
		t.Fatalf("%s: %v", suite.Name, problems)
	}
	for line := range bytes.Lines(gunzip(t, stem+".expected.jsonl.gz")) {
		var verdict Verdict
		if err := json.Unmarshal(line, &verdict); err != nil {
			t.Fatal(err)
		}
		suite.Verdicts = append(suite.Verdicts, verdict)
	}
	return suite
}

func gunzip(t testing.TB, path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	inflated, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(inflated)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
