package verify

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/verify/trace"
	"github.com/sccfit/sccfit/internal/verify/traffic"
)

var service = testpod.Case{Script: "exec /app", Files: "program /app\ndir /srv/a\ndir /srv/b\ndir /srv/cache\nfile /srv/b/rates 0600\nfile /srv/b/site.conf"}

// tracedRun reads a run from parts such as "write /a", "!write /a" for a denial, "bind 80" and "POST 201 BODY".
func tracedRun(outcome result.Outcome, parts string) attempt {
	a := ended(outcome, "")
	a.name, a.traced, a.underTracer = "app", true, true
	for part := range strings.SplitSeq(parts, ",") {
		words := append(strings.Fields(part), "", "", "")
		number, _ := strconv.Atoi(words[1]) // most are paths
		if request := map[string]string{"GET": "GET /x", "POST": "POST /x", "HEALTH": "GET /healthz"}[words[0]]; request != "" {
			step, _ := traffic.Request(request) // it is sound
			got := answer{step: step, container: "app", grade: gradeOf(number), detail: fmt.Sprint("status ", number), content: sha256.Sum256([]byte(words[2]))}
			a.answers = append(a.answers, got)
			continue
		}
		op, denied := strings.CutPrefix(words[0], "!")
		event := trace.Event{Program: "/app", Call: op, Op: trace.Op(op), Path: strings.TrimSuffix(words[1], "/"), Directory: strings.HasSuffix(words[1], "/"), Step: len(a.answers)}
		if number > 0 {
			event.Path, event.Port = "", number
		}
		if denied {
			event.Error = "EACCES"
		} else if number > 0 {
			a.ports = append(a.ports, number)
		}
		a.events = append(a.events, event)
	}
	return a
}

func tracedControl(parts string) attempt {
	control := tracedRun(result.Started, parts)
	control.writes, control.home = writesIn(control.events), "/home/app"
	return control
}

func TestWhatTracesShow(t *testing.T) {
	const tolerated, unwritable = "tolerated-denial", "unwritable-path"
	for _, tt := range []struct {
		name          string
		outcome       result.Outcome
		seen, control string
		verdict       result.Verdict
		rules, names  string
	}{
		{"a silent crash", result.Crashed, "!write /srv/a/db", "write /srv/a/db", result.Fails, unwritable, "/srv/a/db"},
		{"a crash report is not the cause", result.Crashed, "!write /srv/a/db, !write /srv/b/crash.txt", "write /srv/a/db", result.Fails, unwritable, "/srv/a/db"},
		{"a file that cannot be read", result.Crashed, "!read /srv/b/rates", "read /srv/b/rates", result.Fails, "unreadable-path", "/srv/b/rates"},
		{"a path under HOME", result.Crashed, "!write /state/", "write /home/app/state/", result.Fails, unwritable, "/state"},
		{"the first upload", result.Started, "POST 500, !write /srv/a/1f3.png", "POST 201, write /srv/a/9c0.png", result.Fails, unwritable, "/srv/a/1f3.png"},
		{"a denial at start, and a failure later", result.Started, "!write /srv/a/db, POST 500", "write /srv/a/db, POST 201", result.Fails, unwritable, "/srv/a/db"},
		{"an upload that is not there afterwards", result.Started, "POST 201, !write /srv/a/n, GET 404", "POST 201, write /srv/a/n, GET 200", result.Fails, unwritable, "/srv/a/n"},
		{"a cache is not opened along with the cause", result.Started, "!write /srv/cache/n, POST 500, !write /srv/a/n", "write /srv/cache/n, POST 201, write /srv/a/n", result.Fails, unwritable, "/srv/a/n"},
		{"a worse answer with no denial", result.Started, "POST 503", "POST 201", result.Fails, "run-failed", "status 503"},
		{"a swallowed upload", result.Started, "POST 201, !write /srv/a/n", "POST 201, write /srv/a/n", result.AtRisk, unwritable, "POST /x gets status 201, but"},
		{"a log of the loss is no fallback", result.Started, "POST 201, !write /srv/a/n, write /tmp/errors.log", "POST 201, write /srv/a/n", result.AtRisk, unwritable, "/srv/a/n"},
		{"an upload that is not tried", result.Started, "POST 201", "POST 201, write /srv/a/n", result.AtRisk, unwritable, "/srv/a/n"},
		{"a test that stops it trying", result.Started, "!test-write /srv/a", "write /srv/a/n", result.AtRisk, unwritable, "/srv/a"},
		{"swallowed at start, with no traffic", result.Started, "!write /srv/a/db", "write /srv/a/db", result.AtRisk, unwritable, "/srv/a/db"},
		{"a health check proves nothing", result.Started, "!write /srv/a/db, GET 200", "write /srv/a/db, GET 200", result.AtRisk, unwritable, "/srv/a/db"},
		{"settings that are not read", result.Started, "!read /srv/b/rates", "read /srv/b/rates", result.AtRisk, "unreadable-path", "/srv/b/rates"},
		{"settings that are not rewritten", result.Started, "!write /srv/b/site.conf, POST 200", "write /srv/b/site.conf, POST 200", result.AtRisk, unwritable, "site.conf"},
		{"a second port", result.Started, "bind 8080, !bind 443", "bind 8080, bind 443", result.AtRisk, "privileged-port", "443"},
		{"a denial that no mode explains", result.Started, "POST 201, !write /tmp/made/n", "POST 201, write /tmp/made/n", result.AtRisk, "swallowed-denial", "/tmp/made/n"},
		{"a probe that its own user does not follow up", result.Started, "!test-write /srv/a, !look /srv/b/rates", "test-write /srv/a", result.Ready, "", ""},
		{"a denial that its own user meets too", result.Started, "!write /srv/a/db", "!write /srv/a/db", result.Ready, "", ""},
		{"a fallback", result.Started, "!write /srv/a/db, write /tmp/other.db", "write /srv/a/db", result.Ready, tolerated, "/srv/a/db"},
		{"another port", result.Started, "!bind 80, bind 8080", "bind 80", result.Ready, tolerated, "port 80"},
		{"a cache", result.Started, "POST 200, !write /srv/cache/n", "POST 200, write /srv/cache/n", result.Ready, tolerated, ""},
		{"a directory in HOME that its own user leaves empty", result.Started, "!write /.tool/", "write /home/app/.tool/", result.Ready, tolerated, ""},
		{"one that it fills", result.Started, "!write /.tool/", "write /home/app/.tool/, write /home/app/.tool/key", result.AtRisk, "unwritable-home", "/.tool"},
		{"a PID file", result.Started, "!write /srv/a/app.pid", "write /srv/a/app.pid", result.Ready, tolerated, ""},
		{"a write that a GET does without", result.Started, "GET 200 same, !write /srv/a/n", "GET 200 same, write /srv/a/n", result.Ready, tolerated, ""},
		{"one that changes its answer", result.Started, "GET 200 none, !write /srv/a/n", "GET 200 some, write /srv/a/n", result.AtRisk, unwritable, ""},
		{"a stamp that nothing misses", result.Started, "!write /srv/a/stamp, POST 201", "write /srv/a/stamp, POST 201", result.Ready, tolerated, ""},
		{"a chown that it does without", result.Started, "!chown /srv/a", "chown /srv/a", result.Ready, tolerated, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			judged := assess.Judge(observe(service.Facts(t), tracedRun(tt.outcome, tt.seen), tracedControl(tt.control)))
			wantJudged(t, judged, tt.verdict, result.Observed, tt.rules, tt.names)
		})
	}
}

func TestTrafficSettlesAGuess(t *testing.T) {
	pod := testpod.Case{Script: "exec /app", User: "500", Files: "program /app\ndir /srv/uploads 500:500"}
	for traffic, want := range map[string]result.Verdict{"": result.AtRisk, "HEALTH 200": result.AtRisk, "GET 200": result.AtRisk, "POST 401": result.AtRisk, "POST 201": result.Ready} {
		if judged := assess.Judge(observe(pod.Facts(t), tracedRun(result.Started, traffic), tracedControl(traffic))); judged.Verdict != want {
			t.Errorf("with %q it is %s, want %s: %+v", traffic, judged.Verdict, want, judged.Findings)
		}
	}
}

func TestAPathThatOnlyALogNamesIsNotOpened(t *testing.T) {
	seen := tracedRun(result.Crashed, "!write /srv/a/db")
	seen.log = "open /srv/b/site.conf: permission denied\nmkdir /srv/b/new: permission denied"
	judged := assess.Judge(observe(service.Facts(t), seen, tracedControl("write /srv/a/db")))
	wantJudged(t, judged, result.Fails, result.Observed, "unwritable-path", "/srv/a/db")
}

func TestARequestThatFailsInBothRunsIsNoPass(t *testing.T) {
	judged := assess.Judge(observe(service.Facts(t), tracedRun(result.Started, "POST 500"), tracedControl("POST 500")))
	wantJudged(t, judged, result.Unknown, result.OnPermissions, "run-inconclusive", "POST /x gets status 500")
}

func TestEachRequestThatFailsHasItsOwnCause(t *testing.T) {
	seen := tracedRun(result.Started, "POST 500, !write /srv/a/n, GET 404, POST 500, !write /srv/b/n")
	control := tracedControl("POST 201, write /srv/a/n, GET 200, POST 201, write /srv/b/n")
	guessed := testpod.Case{Script: "exec /app", User: "500", Files: "program /app\ndir /srv/a 500:500\ndir /srv/b 500:500"}
	for _, pod := range []testpod.Case{service, guessed} {
		faults := observe(pod.Facts(t), seen, control).Containers[0].Faults()
		if len(faults) != 2 || faults[0].Doubt != "" || faults[1].Doubt != "" {
			t.Errorf("want two definite faults: %+v", faults)
		}
	}
}

func TestALateAnswerCountsOnlyIfItsOwnUserIsQuick(t *testing.T) {
	seen, control := tracedRun(result.Started, "POST 500"), tracedControl("POST 201")
	seen.answers[0].late = true
	wantJudged(t, assess.Judge(observe(service.Facts(t), seen, control)), result.Fails, result.Observed, "run-failed", "POST /x")
	control.answers[0].slow = true
	wantJudged(t, assess.Judge(observe(service.Facts(t), seen, control)), result.Unknown, result.OnPermissions, "run-inconclusive", "--timeout")
}

func TestADeclaredPortThatOnlyItsOwnUserOpens(t *testing.T) {
	pod := service
	pod.Container = "ports: [{containerPort: 9090}]"
	judged := assess.Judge(observe(pod.Facts(t), tracedRun(result.Started, "bind 8080"), tracedControl("bind 9090")))
	wantJudged(t, judged, result.Fails, result.Observed, "run-failed", "port 9090")
}

func TestASecondStart(t *testing.T) {
	twice := func(second result.Outcome) attempt {
		a := tracedRun(result.Started, "")
		a.second = new(tracedRun(second, ""))
		return a
	}
	wantJudged(t, assess.Judge(observe(service.Facts(t), twice(result.Crashed), twice(result.Started))), result.Fails, result.Observed, "run-failed", "not again")
	pod := service.Facts(t)
	m := compare(pod, pod.Containers[0], twice(result.Crashed), twice(result.Crashed))
	if spots := m.blindSpots(true); m.Run.Failed || len(spots) != 1 || spots[0].Kind != result.BlindSecondStart {
		t.Errorf("where its own user fails too: %+v, %+v", m.Run, spots)
	}
}

func TestWhatARunDidNotShow(t *testing.T) {
	pod := service.Facts(t)
	for want, seen := range map[string]attempt{
		"no-traffic": tracedRun(result.Started, ""), "": tracedRun(result.Started, "POST 201"),
		"no-traffic no-traffic": tracedRun(result.Started, "POST 401, GET 404"), "not-traced": ended(result.Exited, ""),
	} {
		var kinds []string
		for _, spot := range compare(pod, pod.Containers[0], seen, seen).blindSpots(len(seen.answers) > 0) {
			kinds = append(kinds, string(spot.Kind))
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATraceOnlyExplainsAnUntracedRunThatAgrees(t *testing.T) {
	traced := tracedRun(result.Crashed, "execute /app, !write /srv/a/db")
	elevated := tracedRun(result.Crashed, "execute /usr/bin/sudo, !write /srv/a/db")
	elevated.events[0].Elevates = true
	for name, tt := range map[string]struct {
		traced                attempt
		untraced              result.Outcome
		noNewPrivileges, kept bool
	}{
		"both fail":                      {traced, result.Crashed, true, true},
		"only the traced run fails":      {traced, result.Started, true, false},
		"setuid is cancelled by tracing": {elevated, result.Crashed, false, false},
		"setuid is cancelled anyway":     {elevated, result.Crashed, true, true},
	} {
		got := ended(tt.untraced, "").explainedBy(tt.traced, tt.noNewPrivileges)
		if got.Outcome != tt.untraced || got.traced != tt.kept || (got.untraced == "") != tt.kept {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTheEffectOfEachAccess(t *testing.T) {
	pod := service.Facts(t)
	seen := tracedRun(result.Started, "read /app, !write /srv/cache/n, write /dev/null, POST 500, !write /srv/a/n")
	traced := compare(pod, pod.Containers[0], seen, tracedControl("write /srv/cache/n, POST 201, write /srv/a/n, write /home/app/.last")).traced()
	var got []string
	for _, access := range traced.Accesses {
		got = append(got, fmt.Sprint(access.Need.Path, " ", access.Effect))
	}
	want := []string{"/app 1", "/srv/cache/n 0", "/srv/a/n 3", "/srv/cache/n 0", "/srv/a/n 3", "~/.last 1"}
	if !slices.Equal(got, want) || !traced.Complete || !traced.Exercised {
		t.Errorf("got %q, want %q: %+v", got, want, traced)
	}
}

func TestParseTrace(t *testing.T) {
	parse := func(text string) traceRecord { return parseTrace(text, 1) }
	got := parse(`{"op":"read","path":"/a"}
{"op":"step","step":7}
{"op":"write","path":"/b","error":"EROFS"}
{"op":"write","program":"/bin/agent","error":"EACCES"}
{"op":"wri`)
	if len(got.events) != 2 || got.events[0].Step != 0 || got.events[1].Step != 1 || got.whole() || !strings.HasPrefix(got.gaps[0], "agent ") {
		t.Errorf("got %+v", got)
	}
	if got := parse(`{"op":"none","reason":"ptrace: operation not permitted"}`); got.traced || !strings.Contains(got.untraced, "ptrace") {
		t.Errorf("where tracing is refused: %+v", got)
	}
}
