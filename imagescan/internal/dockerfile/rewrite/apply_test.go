package rewrite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

func sample() *tree.Tree {
	files := tree.New()
	files.Put("/srv", tree.Meta{Type: model.Directory, Mode: 0o2750, UID: 5, GID: 5})
	files.Put("/srv/data", tree.Meta{Type: model.Regular, Mode: 0o600, UID: 5, GID: 5})
	files.Put("/srv/run", tree.Meta{Type: model.Regular, Mode: 0o4700, GID: 5, Caps: &tree.Caps{Permitted: []string{"NET_RAW"}}})
	files.Put("/link", tree.Meta{Type: model.Symlink, Mode: 0o777, Link: "srv"})
	return files
}

func TestApply(t *testing.T) {
	const all = model.Read | model.Write | model.Execute
	for _, tc := range []struct {
		name   string
		change model.Change
		want   map[string]string
	}{
		{"share follows a link", model.Change{Op: model.OpShare, Path: "/link", Access: model.Write},
			map[string]string{"/srv": "5:0 2770 []", "/srv/data": "5:5 0600 []"}},
		{"share a tree", model.Change{Op: model.OpShare, Path: "/srv", Access: all, Recursive: true},
			map[string]string{"/srv/data": "5:0 0660 []", "/srv/run": "0:0 0770 []"}},
		{"directory below setgid", model.Change{Op: model.OpMakeDir, Path: "/srv/a/b"},
			map[string]string{"/srv/a": "0:5 2755 []", "/srv/a/b": "0:0 2775 []"}},
		{"file", model.Change{Op: model.OpMakeFile, Path: "/run/x.pid"},
			map[string]string{"/run": "0:0 0755 []", "/run/x.pid": "0:0 0664 []"}},
		{"mode", model.Change{Op: model.OpSetMode, Path: "/srv/run", Mode: 0o755},
			map[string]string{"/srv/run": "0:5 0755 [NET_RAW]"}},
		{"capabilities", model.Change{Op: model.OpDropCapabilities, Path: "/srv/run"},
			map[string]string{"/srv/run": "0:5 4700 []"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			changes := []model.Change{tc.change, tc.change}
			plan, err := Apply(sample(), model.Config{}, changes)
			if err != nil {
				t.Fatal(err)
			}
			for name, want := range tc.want {
				f := plan.Files.At(name).File(name)
				if got := fmt.Sprintf("%d:%d %s %v", f.UID, f.GID, f.Mode, f.Capabilities); got != want {
					t.Errorf("%s is %s, want %s", name, got, want)
				}
			}
			if again, err := Apply(plan.Files, plan.Config, changes); err != nil || len(again.steps) > 0 {
				t.Errorf("a second time: %+v, %v", again, err)
			}
		})
	}
}

func TestApplyRefuses(t *testing.T) {
	for want, change := range map[string]model.Change{
		"no such file":    {Op: model.OpShare, Path: "/none"},
		"absolute":        {Op: model.OpMakeDir, Path: "srv"},
		"there already":   {Op: model.OpMakeDir, Path: "/srv/data"},
		"not a directory": {Op: model.OpMakeFile, Path: "/srv/data/x"},
		"a file is there": {Op: model.OpMakeLink, Path: "/srv/data", Value: "/x"},
		"its target":      {Op: model.OpMakeLink, Path: "/x", Value: "-f"},
		"cannot set":      {Op: model.OpSetEnv, Name: "A", Value: "1\nRUN x"},
		"not a user":      {Op: model.OpSetUser, Value: "1\nRUN x"},
		"line 1 is not":   {Op: model.OpReplaceLines, Path: "/srv/data", Line: 1, Old: "x\n"},
		"no such kind":    {Op: "paint"},
	} {
		if _, err := Apply(sample(), model.Config{}, []model.Change{change}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", change, err, want)
		}
	}
}

func TestReplace(t *testing.T) {
	at := func(line int, old, text string) model.Change { return model.Change{Line: line, Old: old, New: text} }
	for _, tc := range []struct {
		name, text, want string
		changes          []model.Change
	}{
		{"original numbers", "a\nb\nc\n", "if\na\nfi\nb\nC\n", []model.Change{at(1, "a\n", "if\na\nfi\n"), at(3, "c\n", "C\n")}},
		{"equal lines", "a\na\na\n", "x\ny\na\nz\n", []model.Change{at(1, "a\n", "x\ny\n"), at(3, "a\n", "z\n")}},
		{"added after", "a\nb\n", "a\nx\nb\n", []model.Change{at(1, "a\n", "a\nx\n")}},
		{"inserted and deleted", "a\nb\n", "x\na\n", []model.Change{at(1, "", "x\n"), at(2, "b\n", "")}},
		{"no last newline", "a\nb", "a\nB", []model.Change{at(2, "b\n", "B\n")}},
	} {
		for _, text := range []string{tc.text, tc.want} {
			if got, _, err := replace(text, tc.changes); err != nil || got != tc.want {
				t.Errorf("%s, from %q: got %q, %v; want %q", tc.name, text, got, err, tc.want)
			}
		}
	}
	got, _, err := replace("a\nb\n", []model.Change{at(1, "a\n", "x\ny\n"), at(3, "b\n", "B\n"), at(2, "y\n", "Y\n")})
	if err != nil || got != "x\nY\nB\n" {
		t.Errorf("counted in the changed text: got %q, %v", got, err)
	}
}
