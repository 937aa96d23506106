package recording

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/internal/verify/trace"
	"github.com/sccfit/sccfit/internal/workload"
)

const (
	server = "/opt/shop/server"
	files  = "program " + server + "\nprogram /usr/bin/java\nprogram /usr/bin/python3\nprogram /usr/bin/gunicorn\nfile /opt/shop/app.py\nfile /opt/shop/shop-1.4.2.jar\n" +
		"file /opt/shop/shop.conf\nfile /opt/shop/shop.db\ndir /var/log\ndir /srv/store 0775\n"
)

// did is a call of the server's that was done.
func did(op trace.Op, name string, step int) verify.Access {
	a := verify.Access{Event: trace.Event{Program: server, Call: "openat", Op: op, Path: name, Step: step}, Effect: verify.Used}
	a.Need = model.Need{Kind: map[trace.Op]model.FaultKind{trace.Write: model.FaultWrite, trace.Remove: model.FaultWrite, trace.Read: model.FaultRead}[op], Path: name}
	return a
}

func with(a verify.Access, change func(*verify.Access)) verify.Access {
	change(&a)
	return a
}

func record(t *testing.T, pod *facts.Pod, accesses ...verify.Access) profile.Profile {
	t.Helper()
	c := pod.Containers[0]
	c.Run = &facts.Run{Run: result.Run{Ending: result.Ending{Outcome: result.Started}}}
	accesses = append(accesses, did(trace.Read, "/usr/lib/libc.so", 0))
	recorded, err := Container{Container: c, Pod: pod, Traced: verify.Traced{Accesses: accesses, Complete: true, Exercised: true}, Mask: secret.Known{"opensesame-now"}.Mask}.Profile()
	if err != nil {
		t.Fatal(err)
	}
	return recorded
}

func saved(t *testing.T, before string, profiles ...profile.Profile) string {
	t.Helper()
	file, err := Open("p.yaml", before)
	if err != nil {
		t.Fatal(err)
	}
	for _, recorded := range profiles {
		if err := file.Put(recorded); err != nil {
			t.Fatal(err)
		}
	}
	text, err := file.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNamesThatAreKept(t *testing.T) {
	asControl := func(a *verify.Access) { a.Control, a.Effect = true, verify.Lost }
	for name, test := range map[string]struct {
		accesses []verify.Access
		want     string
	}{
		"an upload":             {[]verify.Access{did(trace.Write, "/srv/store/passport.pdf", 1)}, "write: {directory: /srv/store}"},
		"a customer's folder":   {[]verify.Access{did(trace.Write, "/srv/store/alice/a", 1)}, "write: {directory: /srv/store}"},
		"made at first use":     {[]verify.Access{did(trace.Write, "/opt/shop/uploads/2026/a", 1)}, "write: {directory: /opt/shop/uploads}"},
		"a log":                 {[]verify.Access{did(trace.Write, "/var/log/shop.log", 0)}, "write: {file: /var/log/shop.log}"},
		"a dated log":           {[]verify.Access{did(trace.Write, "/var/log/shop-2026-01-02.log", 0)}, "write: {directory: /var/log}"},
		"a temporary file":      {[]verify.Access{did(trace.Write, "/tmp/shop/a", 0)}, "write: {directory: /tmp}"},
		"mkstemp, all letters":  {[]verify.Access{did(trace.Write, "/srv/store/tmpabcdefgh", 0)}, "write: {directory: /srv/store}"},
		"other in each run":     {[]verify.Access{did(trace.Write, "/var/log/apple", 0), with(did(trace.Write, "/var/log/pear", 0), asControl)}, "write: {directory: /var/log}"},
		"a secret":              {[]verify.Access{did(trace.Write, "/var/log/opensesame-now", 0)}, "write: {directory: /var/log}"},
		"a journal":             {[]verify.Access{did(trace.Write, "/srv/store/journal", 0), did(trace.Remove, "/srv/store/journal", 0)}, "write: {directory: /srv/store}"},
		"a shipped file":        {[]verify.Access{did(trace.Write, "/opt/shop/shop.db", 1)}, "write: {file: /opt/shop/shop.db}"},
		"a read":                {[]verify.Access{did(trace.Read, "/opt/shop/shop.conf", 0)}, "read: {file: /opt/shop/shop.conf}"},
		"a variable's":          {[]verify.Access{did(trace.Write, "/data/index/a", 0)}, "write: {directory: /data, env: DATA_DIR, subPath: index}"},
		"HOME":                  {[]verify.Access{with(did(trace.Write, "/.cache/shop/a", 1), func(a *verify.Access) { a.Need.Path = "~/.cache/shop/a" })}, "write: {directory: ~/.cache}"},
		"the entrypoint's work": {[]verify.Access{with(did(trace.Write, "/srv/store/a", 0), func(a *verify.Access) { a.Program = "/usr/bin/touch" })}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			pod := testpod.Case{Script: "exec " + server, Files: files + "dir /data 0775", Container: "env: [{name: DATA_DIR, value: /data}]"}.Facts(t)
			_, needs, _ := strings.Cut(saved(t, "", record(t, pod, test.accesses...)), "needs:")
			if got := strings.Trim(strings.ReplaceAll(needs, "ifDenied: at-risk", ""), " \n-[]"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhichProgram(t *testing.T) {
	for command, want := range map[string]string{
		server + " serve --token=opensesame-now":    "programs: [/opt/shop/server]\n  recorded: {image: app, subcommand: serve}",
		"java -Xmx1g -jar /opt/shop/shop-1.4.2.jar": "jar: /opt/shop/shop-*.jar",
		"gunicorn -w 2 opt.shop.app":                "module: opt.shop.app",
		"java -cp /opt/shop com.shop.Main":          "module: com.shop.Main",
		"python3 -u /opt/shop/app.py":               "script: /opt/shop/app.py",
	} {
		text := saved(t, "", record(t, testpod.Case{Script: "exec " + command, Files: files}.Facts(t)))
		if !strings.Contains(text, want) || strings.Contains(text, "opensesame") {
			t.Errorf("%s: want %s in\n%s", command, want, text)
		}
	}
}

func replay(t *testing.T, text, image string, build testpod.Case) result.Result {
	t.Helper()
	profiles, err := profile.Parse("p.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	pod := build.Facts(t)
	built := pod.Containers[0].Model.WithProfiles(profiles)
	pod.Inputs.Images = func(*workload.Workload, *corev1.Container) (*imagescan.Image, error) { return built, nil }
	pod.Workload.Template.Spec.Containers[0].Image = image
	return assess.Judge(facts.Explain(pod.Workload, pod.Inputs))
}

func TestReplay(t *testing.T) {
	const closed = files + "layer RUN\ndir /srv/store 0755"
	direct := "exec " + server + " serve"
	upload := with(did(trace.Write, "/srv/store/7.png", 1), func(a *verify.Access) { a.Effect = verify.Fatal })
	text := saved(t, "", record(t, testpod.Case{Script: direct, Files: files}.Facts(t), upload, did(trace.Read, "/opt/shop/shop.conf", 0)))
	for name, test := range map[string]struct {
		image   string
		build   testpod.Case
		verdict result.Verdict
		basis   result.Basis
	}{
		"the same":         {"app:2", testpod.Case{Script: direct, Files: files}, result.Ready, result.Traced},
		"closed":           {"registry.example/prod/app:2", testpod.Case{Script: direct, Files: closed}, result.Fails, result.Traced},
		"from disk":        {"oci:build", testpod.Case{Script: direct, Files: closed}, result.Fails, result.Traced},
		"another group":    {"app", testpod.Case{Script: direct, Files: files, Spec: "securityContext: {runAsGroup: 7}"}, result.Fails, result.Traced},
		"a closed file":    {"app", testpod.Case{Script: direct, Files: files + "layer RUN\nfile /opt/shop/shop.conf 0600"}, result.AtRisk, result.Traced},
		"another image":    {"other", testpod.Case{Script: direct, Files: closed}, result.Ready, result.OnPermissions},
		"another function": {"app", testpod.Case{Script: "exec " + server + " migrate", Files: closed}, result.Ready, result.OnPermissions},
	} {
		if got := replay(t, text, test.image, test.build); got.Verdict != test.verdict || got.Basis != test.basis {
			t.Errorf("%s: %s, %s; want %s, %s\n%+v", name, got.Verdict, got.Basis, test.verdict, test.basis, got.Findings)
		}
	}
}

func TestARecordingSettlesOnlyTheDoubtsThatItSaw(t *testing.T) {
	build := testpod.Case{Script: "if " + server + " check; then :; else touch /opt/shop/a; fi\nexec " + server + " serve", Files: files}
	pod := build.Facts(t)
	doubts := pod.Containers[0].Faults()
	if len(doubts) != 1 || doubts[0].Doubt == "" {
		t.Fatalf("want one doubt: %+v", doubts)
	}
	pod.Inputs.Observed = map[string]facts.Observation{"app": {Refuted: doubts}}
	text := saved(t, "", record(t, facts.Explain(pod.Workload, pod.Inputs)))
	text = saved(t, text, record(t, build.Facts(t))) // which meets no doubt to settle
	for script, want := range map[string]result.Verdict{
		build.Script: result.Ready,
		strings.Replace(build.Script, "shop/a", "shop/b", 1): result.AtRisk,
		"touch /opt/shop/a\nexec " + server + " serve":       result.Fails,
	} {
		if got := replay(t, text, "app", testpod.Case{Script: script, Files: files}); got.Verdict != want {
			t.Errorf("%s: %s, want %s\n%s", script, got.Verdict, want, text)
		}
	}
}

// stored is a sample of version 1.
const stored = `# Ours
version: 1
profiles:
# By hand
- name: ledger
  programs: [/opt/ledger]
  needs: [] # none
- name: server
  programs: [/opt/shop/server]
  recorded: {image: app}
  needs:
  - write: {directory: /srv/store}
  - write: {directory: /srv/gone}
- name: server
  programs: [/opt/shop/server]
  recorded: {image: other}
  needs:
  - listen: {port: 80}
`

func TestRecordingAgainKeepsTheRest(t *testing.T) {
	recorded := record(t, testpod.Case{Script: "exec " + server, Files: files}.Facts(t), did(trace.Write, "/srv/store/1", 1))
	want := strings.Replace(stored, "  - write: {directory: /srv/gone}\n", "", 1)
	for _, end := range []string{"\n", "\r\n"} {
		if got := saved(t, strings.ReplaceAll(stored, "\n", end), recorded); got != strings.ReplaceAll(want, "\n", end) {
			t.Errorf("got %q", got)
		}
	}
	if _, err := Open("p.yaml", "notes: mine\n"); err == nil {
		t.Error("a file of another kind would be replaced")
	}
}
