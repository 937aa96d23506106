package rules

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

type pod = testpod.Case

// example is a pod, and what one rule finds in it.
type example struct {
	name string
	pod
	then func(*facts.Pod) // adds what no manifest can say, such as a run

	verdict result.Verdict
	says    string // part of a finding's message or evidence; empty if there must be no finding
}

func testRule(t *testing.T, rule *Rule, examples ...example) {
	t.Helper()
	for _, e := range examples {
		t.Run(rule.ID+"/"+e.name, func(t *testing.T) {
			pod := e.Facts(t)
			if e.then != nil {
				e.then(pod)
			}
			findings := slices.DeleteFunc(Check(pod), func(f result.Finding) bool { return f.Rule != rule.ID })
			expected := func(f result.Finding) bool {
				return f.Verdict == e.verdict && strings.Contains(f.Message+"\n"+strings.Join(f.Evidence, "\n"), e.says)
			}
			if e.says == "" && len(findings) > 0 || e.says != "" && !slices.ContainsFunc(findings, expected) {
				t.Errorf("got %+v, want %q with the verdict %q", findings, e.says, e.verdict)
			}
		})
	}
}

func TestEveryRuleHasATest(t *testing.T) {
	var text []byte
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		text = append(text, content...)
	}
	defined := regexp.MustCompile(`(?m)^var (\w+) = Rule\{`).FindAllSubmatch(text, -1)
	if count := len(defined) + len(model.FaultDefinitions); count != len(All()) {
		t.Errorf("%d rules are defined, and %d listed", count, len(All()))
	}
	for _, d := range model.FaultDefinitions {
		if !strings.Contains(string(text), `testRule(t, Find("`+d.Rule+`"),`) {
			t.Errorf("no test calls testRule on %s", d.Rule)
		}
	}
	for _, match := range defined {
		if !strings.Contains(string(text), "testRule(t, &"+string(match[1])+",") {
			t.Errorf("no test calls testRule on %s", match[1])
		}
	}
}
