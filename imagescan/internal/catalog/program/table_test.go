package program

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

const fixtures = "../../../../fixtures/runtime"

func TestMeasuredFamiliesHaveACase(t *testing.T) {
	for _, f := range table() {
		if f.measured == "" {
			continue
		}
		var recorded struct {
			Outcomes map[string]struct{ Works *bool }
		}
		text, err := os.ReadFile(filepath.Join(fixtures, f.measured, "case.json"))
		if err == nil {
			err = json.Unmarshal(text, &recorded)
		}
		if err != nil || recorded.Outcomes["restricted-v2"].Works == nil {
			t.Errorf("%s: %s has no measured outcome: %v", f.name, f.measured, err)
		}
	}
}

func TestNoNameIsClaimedTwice(t *testing.T) {
	for _, f := range table() {
		for command := range strings.FieldsSeq(f.commands) {
			for _, other := range table() {
				if other.name != f.name && matches(other.commands, command) {
					t.Errorf("%s and %s both claim %s", f.name, other.name, command)
				}
			}
		}
	}
}

func TestManualListsEveryFamily(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/programs.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range table() {
		row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(f.name) + ` \|.*\| (yes|no) \|\r?$`).FindSubmatch(manual)
		if row == nil || (string(row[1]) == "yes") != (f.measured != "") {
			t.Errorf("docs/programs.md has no row for %s, or is wrong about whether it is measured", f.name)
		}
	}
}

func TestFindLeavesShellScriptsAlone(t *testing.T) {
	for _, tt := range []struct {
		exe     proc.Executable
		claimed bool
	}{
		{proc.Executable{Name: "nginx"}, true},
		{proc.Executable{Name: "nginx", Interpreter: "sh"}, false},
		{proc.Executable{Name: "gunicorn", Interpreter: "python3"}, true},
		{proc.Executable{Name: "mysqld_safe", Interpreter: "sh"}, true},
		{proc.Executable{Name: "rabbitmq-server", Path: "/opt/rabbitmq/sbin/rabbitmq-server", Interpreter: "sh"}, true},
		{proc.Executable{Name: "rabbitmq-server", Path: "/usr/sbin/rabbitmq-server", Interpreter: "sh"}, false},
		{proc.Executable{Name: "python3-config"}, false},
	} {
		if got := Find(tt.exe) != nil; got != tt.claimed {
			t.Errorf("%+v: claimed = %v", tt.exe, got)
		}
	}
}
