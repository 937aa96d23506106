package tui

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

func TestRowsAreTheScansResults(t *testing.T) {
	s := driveDemo(t)
	direct, err := scan.Load(t.Context(), s.session.Config())
	must(t, err)
	must(t, direct.ReadImages(t.Context(), nil))
	summary := func(r result.Result) string {
		var text strings.Builder
		fmt.Fprint(&text, r.Title(), r.Verdict, r.Admission.SCC, len(r.Findings))
		for _, remedy := range r.Remedies {
			text.WriteString(remedy.Summary)
		}
		return text.String()
	}
	var got, want []string
	results, err := direct.Judge(t.Context())
	must(t, err)
	for _, r := range direct.Report(results).Results {
		want = append(want, summary(r))
	}
	for _, item := range s.listing.Items {
		got = append(got, summary(item.Result))
	}
	slices.Sort(got)
	if slices.Sort(want); len(got) != 5 || !slices.Equal(got, want) {
		t.Errorf("the rows are %q, and a scan gives %q", got, want)
	}
}

func TestWhatIfIsMarkedAndUndone(t *testing.T) {
	for name, c := range map[string]struct {
		keys string
		want []string
	}{
		"grant":    {"i enter / anyuid enter enter", []string{"anyuid were granted to account default in shop", "~ ● ready deploy/web root → 0 anyuid"}},
		"revoke":   {"i j enter / restricted-v2 enter", []string{"4 changed", "■ 5 rejected"}},
		"priority": {"i j j enter / restricted-v2 enter 20 enter", []string{"restricted-v2 had priority 20", "0 changed"}},
		"range":    {"i j j j enter 5000/100 enter", []string{"UIDs 5000/100", "→ 5000 restricted-v2"}},
		"release":  {"i G enter / 4.18 enter", []string{"OpenShift 4.18", "!restricted-v3"}},
		"SCCs tab": {"enter tab g t esc", []string{"anyuid were granted"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := driveDemo(t)
			before := s.screen()
			s.play(c.keys)
			s.expect(append(c.want, "what if", "u undo")...)
			s.play("u g")
			if after := s.screen(); after != before {
				t.Errorf("undone, the screen is:\n%s\nand it was:\n%s", after, before)
			}
		})
	}
}

func TestNothingIsStagedUnderAWhatIf(t *testing.T) {
	s := driveDemo(t)
	s.play("i j j j enter 5000/100 enter A")
	s.expect("Not staged", "Press u")
	if n := s.session.Staged(); n != 0 {
		t.Errorf("%d are staged", n)
	}
}

func TestOnlyYesWrites(t *testing.T) {
	s := driveDemo(t)
	before := readFile(t, "web/Dockerfile")
	s.play("j space w enter enter space n esc w w esc")
	if readFile(t, "web/Dockerfile") != before {
		t.Fatal("the Dockerfile was written unconfirmed")
	}
	s.play("w y")
	s.expect("Wrote", "ready deploy/web", "!staged")
	if readFile(t, "web/Dockerfile") == before {
		t.Error("the Dockerfile is as it was")
	}
}

func TestAFileThatChangedIsNotOverwritten(t *testing.T) {
	s := driveDemo(t)
	s.play("j space w w")
	edited := readFile(t, "web/Dockerfile") + "LABEL edited=meanwhile\n"
	writeFile(t, "web/Dockerfile", edited)
	s.play("y")
	s.expect("nothing was written", "1 staged")
	if got := readFile(t, "web/Dockerfile"); got != edited {
		t.Errorf("the Dockerfile is now:\n%s", got)
	}
}

func TestOneImageClearsItsGroup(t *testing.T) {
	config := enterDemo(t)
	writeFleet(t, 15, 3)
	s := drive(t, config, large)
	s.settle()
	s.play("/ shop/web enter b")
	s.expect("registry.example/shop/web:1.4 4 workloads")
	s.play("space w w y")
	s.expect("Wrote", "!fails")
}

func TestQuittingAsksOnlyAboutStagedWork(t *testing.T) {
	for keys, want := range map[string]bool{
		"q": true, "ctrl+c": true, "/ q": false, "i q": false,
		"space q": false, "space q enter": false, "space q n": false, "space q y": true,
		"space ctrl+c": false, "space ctrl+c ctrl+c": true, "space space q": true,
	} {
		t.Run(keys, func(t *testing.T) {
			s := driveDemo(t)
			if s.play(keys); s.hasQuit() != want {
				t.Errorf("quit is %v; the screen is:\n%s", !want, s.screen())
			}
		})
	}
}

func TestExportsEveryFormat(t *testing.T) {
	s := driveDemo(t)
	s.play("/ web enter")
	for i, format := range report.Formats {
		s.play("x " + strings.Repeat("j", i) + " enter ctrl+u out." + format.Name + " enter")
		s.expect("Wrote out." + format.Name)
		if text := readFile(t, "out."+format.Name); !strings.Contains(text, "payments") || strings.Contains(text, "\x1b") {
			t.Errorf("%s lacks a workload, or has colour:\n%s", format.Name, text)
		}
	}
}

func TestExportAsksBeforeReplacing(t *testing.T) {
	s := driveDemo(t)
	writeFile(t, "sccfit-report.txt", "mine")
	if s.play("i G enter / 4.16 enter x enter enter n"); readFile(t, "sccfit-report.txt") != "mine" {
		t.Fatal("it was replaced unconfirmed")
	}
	if s.play("x enter enter y"); !strings.Contains(readFile(t, "sccfit-report.txt"), "as if the release were 4.16") {
		t.Errorf("the report passes for the real thing:\n%s", readFile(t, "sccfit-report.txt"))
	}
}

func TestAddAndRescan(t *testing.T) {
	s := driveDemo(t)
	s.play("a ./nowhere enter")
	s.expect("nowhere", "deploy/web")
	s.play("a oci:images/redis enter")
	s.expect("Added oci:images/redis")
	must(t, os.Remove("deploy/payments.yaml"))
	s.play("r")
	want := []string{"deploy/api", "deploy/cache", "deploy/web", "oci:images/redis", "sts/db"}
	if got := slices.Sorted(maps.Keys(s.verdicts())); !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
}

func TestAFailedStartCanBeMended(t *testing.T) {
	enterDemo(t)
	s := drive(t, scan.Config{Targets: []string{"./deplyo"}, NoImages: true}, small)
	s.settle()
	s.expect("Nothing could be scanned")
	s.play("a deploy enter")
	if s.expect("sts/db"); s.failure != nil {
		t.Errorf("it would still exit with %v", s.failure)
	}
}

func TestSwitchProjectMovesWorkloadsThatNameNone(t *testing.T) {
	config := enterDemo(t)
	writeFile(t, "deploy/api.yaml", strings.Replace(readFile(t, "deploy/api.yaml"), "  namespace: shop\n", "", 1))
	s := drive(t, config, large)
	s.settle()
	s.play("/ deploy/api enter")
	s.expect("project project (assumed)", "→ 1000190000")
	s.play("p Shop! enter")
	s.expect("small letters")
	s.play("ctrl+u shop enter")
	s.expect("Switched to project shop", "UIDs 1000680000/10000", "→ 1000680000")
}

func TestCopiedCommandNamesOneWorkload(t *testing.T) {
	config := enterDemo(t)
	writeFile(t, "deploy/twin.yaml", strings.Replace(readFile(t, "deploy/web.yaml"), "namespace: shop", "namespace: staging", 1))
	s := drive(t, config, small)
	s.options.Command = func(config scan.Config, arguments ...string) string {
		return strings.Join(append(arguments, "-n", config.Files.Namespace), " ")
	}
	s.settle()
	s.play("/ staging enter y enter")
	if got := fmt.Sprint(s.told[len(s.told)-1]); !strings.HasPrefix(got, "fix --only deployment/web") || !strings.HasSuffix(got, "-n staging") {
		t.Errorf("copied %q", got)
	}
}

func TestSourceLinesHideSecrets(t *testing.T) {
	config := enterDemo(t)
	writeFile(t, "deploy/db.yaml", `apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec:
  containers:
    - name: postgres
      image: registry.example/postgres:17
      env: [{name: POSTGRES_PASSWORD, value: Tr0ub4dor}]
      securityContext: {runAsUser: 999}
`)
	s := drive(t, config, large)
	s.settle()
	s.play("enter")
	s.expect("POSTGRES_PASSWORD, value: ***", "!Tr0ub4dor")
}

func TestWheelMovesTheCursor(t *testing.T) {
	s := driveDemo(t)
	if s.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown}); s.listing.Cursor != wheelLines {
		t.Errorf("the cursor is at %d", s.listing.Cursor)
	}
}

// TestHelpAndManualHaveEveryKey walks the views, so that a new action cannot be left out of the key map.
func TestHelpAndManualHaveEveryKey(t *testing.T) {
	manual := readFile(t, filepath.Join(repository, "docs", "tui.md"))
	var listed []*binding
	for _, topic := range keyMap {
		listed = append(listed, topic.bindings...)
	}
	for _, key := range listed {
		if first := strings.Fields(key.label)[0]; !strings.Contains(manual, "`"+first+"`") {
			t.Errorf("docs/tui.md lacks the key %s", first)
		}
	}
	for _, v := range views {
		t.Run(v.name, func(t *testing.T) {
			s := v.reach(t, small)
			for _, action := range s.page().actions() {
				if !slices.Contains(listed, action.binding) {
					t.Errorf("the help lacks %s", action.label)
				}
			}
		})
	}
}

func TestEditorCommand(t *testing.T) {
	for editor, want := range map[string]string{
		"vi":              "vi|+7|/a b.yaml",
		"emacs -nw":       "emacs|-nw|+7|/a b.yaml",
		"code --wait":     "code|--wait|--goto|/a b.yaml:7",
		"'/my tools/hx'":  "/my tools/hx|/a b.yaml:7",
		"notepad.exe":     "notepad.exe|/a b.yaml",
		"unbalanced 'arg": "unbalanced 'arg|+7|/a b.yaml",
	} {
		if got := strings.Join(editorCommand(editor, "/a b.yaml", 7), "|"); got != want {
			t.Errorf("%s: got %s, want %s", editor, got, want)
		}
	}
}

// driveUnderAnyUID opens one pod that runs as root under a grant of anyuid.
func driveUnderAnyUID(t *testing.T, noImages bool) *driver {
	config := enterDemo(t)
	writeFile(t, "legacy.yaml", `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: anyuid}
roleRef: {kind: ClusterRole, name: "system:openshift:scc:anyuid"}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  securityContext: {runAsUser: 0}
  containers: [{name: api, image: "registry.example/python:3.12", command: [gunicorn, --bind, "0.0.0.0:8080", "app:app"]}]
`)
	config.Targets, config.Builds, config.NoImages = []string{"legacy.yaml"}, scan.Builds{}, noImages
	config.Sources = []scan.Link{{Ref: "registry.example/python", To: "oci:images/python"}}
	if noImages {
		config.Sources = nil
	}
	s := drive(t, config, large)
	s.settle()
	return s
}

func TestTheWayOffAnyUID(t *testing.T) {
	s := driveUnderAnyUID(t, false)
	s.play("space w")
	s.expect("pin restricted-v2", "oc delete rolebinding anyuid")
	s.play("w y")
	s.expect("Wrote 1 file", "1000190000 restricted-v2", "!not as promised")
}

func TestAHarmfulRemedyIsStagedOnlyByChoice(t *testing.T) {
	s := driveUnderAnyUID(t, true)
	s.play("A space")
	s.expect("does harm")
	s.play("enter h space")
	if s.expect("Stage a remedy that does harm?"); s.session.Staged() != 0 {
		t.Fatal("it was staged unasked")
	}
	if s.play("y"); s.session.Staged() != 1 {
		t.Error("it was not staged")
	}
}
