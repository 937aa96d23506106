package program

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func allFamilies() []family { return slices.Concat(table(), profiledFamilies()) }

const fixtures = "../../../../fixtures"

func TestMeasuredFamiliesHaveACase(t *testing.T) {
	for _, f := range allFamilies() {
		if f.measured == "" {
			continue
		}
		var recorded struct {
			Outcomes map[string]struct{ Works *bool }
		}
		text, err := os.ReadFile(filepath.Join(fixtures, "runtime", f.measured, "case.json"))
		if err != nil {
			text, err = os.ReadFile(filepath.Join(fixtures, "vendored", f.measured, "case.json"))
		}
		if err == nil {
			err = json.Unmarshal(text, &recorded)
		}
		if err != nil || recorded.Outcomes["restricted-v2"].Works == nil {
			t.Errorf("%s: %s has no measured outcome: %v", f.name, f.measured, err)
		}
	}
}

func TestNoNameIsClaimedTwice(t *testing.T) {
	for _, f := range allFamilies() {
		for command := range strings.FieldsSeq(f.commands) {
			for _, other := range table() {
				if other.name != f.name && matches(other.commands, command) {
					t.Errorf("%s and %s both claim %s", f.name, other.name, command)
				}
			}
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
