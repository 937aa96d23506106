package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

// opaque runs a program that reading can tell nothing about.
var opaque = testpod.Case{Script: "exec /app", Files: "program /app\ndir /srv/a\ndir /srv/b"}

func ended(outcome result.Outcome, log string, written ...string) attempt {
	a := attempt{Ending: result.Ending{Outcome: outcome}, log: log, home: "/"}
	for _, name := range written {
		a.writes = append(a.writes, write{path: name})
	}
	return a
}

// observe returns the pod as it is known after one run and its control.
func observe(pod *facts.Pod, seen, control attempt) *facts.Pod {
	inputs := pod.Inputs
	inputs.Observed = map[string]facts.Observation{"app": compare(pod, pod.Containers[0], seen, control).Observation}
	return facts.Explain(pod.Workload, inputs)
}

// wantJudged checks all rules but user-overridden, and what the findings must mention.
func wantJudged(t *testing.T, judged result.Result, verdict result.Verdict, basis result.Basis, wantRules, names string) {
	t.Helper()
	var rules, messages []string
	for _, finding := range judged.Findings {
		if finding.Rule != "user-overridden" {
			rules, messages = append(rules, finding.Rule), append(append(messages, finding.Message), finding.Evidence...)
		}
	}
	slices.Sort(rules)
	if judged.Verdict != verdict || judged.Basis != basis || strings.Join(rules, " ") != wantRules || !strings.Contains(strings.Join(messages, "\n"), names) {
		t.Errorf("got %s, %s, by %s: %q", judged.Verdict, judged.Basis, rules, messages)
	}
}

func TestWhatRunsShow(t *testing.T) {
	const (
		denied     = "open /srv/a/state: permission denied"
		noDatabase = "12:00:01 dial tcp 127.0.0.1:5432: connect: connection refused"
	)
	started, exited := ended(result.Started, ""), ended(result.Exited, "")
	crashed := func(log string, written ...string) attempt { return ended(result.Crashed, log, written...) }
	wrote := func(names ...string) attempt { return ended(result.Started, "", names...) }
	listening, slow := started, started
	slow.slow = true
	listening.ports = []int{443}
	script := testpod.Case{Script: "touch /srv/x", Files: "dir /srv"}

	for _, tt := range []struct {
		name          string
		pod           testpod.Case
		seen, control attempt
		verdict       result.Verdict
		basis         result.Basis
		rules, names  string
	}{
		{"it works", opaque, started, started, result.Ready, result.Observed, "", ""},
		{"a denial in the log", opaque, crashed(denied), wrote("/srv/a/state"), result.Fails, result.Observed, "unwritable-path", "/srv/a/state"},
		{"the control shows the next one", opaque, crashed(denied), wrote("/srv/a/state", "/srv/b/next", "/tmp/free"),
			result.Fails, result.Observed, "unwritable-path unwritable-path", "/srv/b/next"},
		{"a relative path", opaque, crashed("mkdir spool: permission denied"), wrote("/srv/b/spool"), result.Fails, result.Observed, "unwritable-path", "/srv/b/spool"},
		{"a silent failure", opaque, crashed(""), wrote("/srv/a/state"), result.Fails, result.Observed, "run-failed unwritable-path", "/srv/a/state"},
		{"a port that the log does not name", opaque, crashed("java.net.BindException: Permission denied"), listening, result.Fails, result.Observed, "privileged-port", "443"},
		{"a server that gives up quietly", opaque, exited, started, result.Fails, result.Observed, "run-failed", ""},
		{"no database", opaque, crashed(noDatabase), crashed(strings.Replace(noDatabase, ":01", ":09", 1)), result.Unknown, result.OnPermissions, "run-inconclusive", "not OpenShift's doing"},
		{"a warning, then no database", opaque, crashed(denied + "\n" + noDatabase), crashed(noDatabase), result.Unknown, result.OnPermissions, "run-inconclusive", ""},
		{"a denial before the database", opaque, crashed(denied), crashed(noDatabase, "/srv/a/state"), result.Fails, result.Observed, "unwritable-path", "/srv/a/state"},
		{"a write that it does without", opaque, started, wrote("/srv/a/cache"), result.Ready, result.Observed, "tolerated-denial", ""},
		{"work that it loses", opaque, ended(result.Started, denied), wrote("/srv/a/state"), result.AtRisk, result.Observed, "unwritable-path", "/srv/a/state"},
		{"a prediction comes true", script, crashed("touch: cannot touch '/srv/x': Permission denied"), exited, result.Fails, result.Observed, "unwritable-path", "/srv/x"},
		{"a prediction is refuted", script, exited, exited, result.Ready, result.Observed, "", ""},
		{"an error names a file that nothing writes", opaque, crashed("cannot write /app: permission denied"), wrote("/srv/a/state"), result.Fails, result.Observed, "run-failed unwritable-path", "/srv/a/state"},
		{"a machine that is too slow", opaque, ended(result.Stalled, ""), slow, result.Unknown, result.OnPermissions, "run-inconclusive", "--timeout"},
		{"the engine fails", opaque, inconclusive(ErrNoEngine), attempt{}, result.Unknown, result.OnPermissions, "run-inconclusive", "could not be run"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wantJudged(t, assess.Judge(observe(tt.pod.Facts(t), tt.seen, tt.control)), tt.verdict, tt.basis, tt.rules, tt.names)
		})
	}
}

func TestTheSearchFixesWhatWasSeen(t *testing.T) {
	pod := observe(opaque.Facts(t), ended(result.Crashed, "open /srv/a/state: permission denied"), ended(result.Started, "", "/srv/a/state", "/srv/b/next"))
	planner := remedy.NewPlanner(pod.Inputs.Scope.Workloads, remedy.Options{})
	remedies, why := planner.Search(pod)
	if len(remedies) == 0 || remedies[0].Grant != nil {
		t.Fatalf("want a remedy with no grant: %+v %s", remedies, why)
	}
	after := assess.Judge(planner.After(pod, remedies[0].ID))
	if after.Verdict != result.Ready || after.Basis == result.Observed {
		t.Errorf("afterwards it is %s, %s; want ready, and not observed until it is run: %+v", after.Verdict, after.Basis, after.Findings)
	}
}

func TestAnUnexplainedFailureIsGuessedAtOnce(t *testing.T) {
	control := ended(result.Started, "")
	control.uid = 500
	pod := observe(opaque.Facts(t), ended(result.Crashed, "goodbye"), control)
	v := &verifier{control: map[string]attempt{"app": control}}
	v.subject.Workload, v.subject.Inputs = pod.Workload, pod.Inputs
	ran := runResult{verifier: v, observed: pod.Inputs.Observed, trial: &result.Trial{Runs: []result.Run{{Container: "app"}}}}
	if first, second := v.guess(ran), v.guess(ran); !first || second {
		t.Errorf("guessed %t, then %t", first, second)
	}
	if faults := v.subject.Facts().Containers[0].Faults(); len(faults) != 1 || !strings.Contains(faults[0].Action, "except as UID 500") {
		t.Errorf("want one fault that asks for its own UID: %+v", faults)
	}
}

func TestErrorLines(t *testing.T) {
	for log, want := range map[string][]string{
		"starting\nmkdir /a: permission denied\nbye\n": {"mkdir /a: permission denied"},
		"connection refused\none\ntwo\nthree\nfour\n":  {"connection refused", "two", "three", "four"},
	} {
		if got := errorLines(log); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}
