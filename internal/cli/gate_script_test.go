package cli_test

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sccfit/sccfit/internal/source/document"
)

func pasteWaivers(ts *testscript.TestScript, _ bool, arguments []string) {
	lines := regexp.MustCompile(`(?m)^- \{.*$`).FindAllString(ts.ReadFile(arguments[0]), -1)
	ts.Check(os.WriteFile(ts.MkAbs(arguments[1]), []byte("version: 1\nwaivers:\n"+strings.Join(lines, "\n")), 0o644))
}

func unmark(ts *testscript.TestScript, _ bool, arguments []string) {
	ts.Check(os.WriteFile(ts.MkAbs(arguments[0]), []byte(ts.ReadFile(arguments[0])[2:]), 0o644))
}

// rederived are the fields that the gate works out anew each time.
var rederived = []string{"objections.message", "objections.fingerprint"}

func keepsFields(ts *testscript.TestScript, _ bool, arguments []string) {
	var compare func(path string, old, now *document.Node)
	compare = func(path string, old, now *document.Node) {
		switch {
		case now == nil || old.Kind == document.List && len(old.All()) != len(now.All()):
			ts.Fatalf("%s is lost", path)
		case old.IsScalar() && !old.Equal(now) && !slices.Contains(rederived, strings.TrimPrefix(path, ".gate.")):
			ts.Fatalf("%s was %s, and is %s", path, old.JSON(), now.JSON())
		}
		for i, child := range old.All() {
			if old.Kind == document.List {
				compare(path, child, now.All()[i])
			} else {
				compare(path+"."+child.Key, child, now.Get(child.Key))
			}
		}
	}
	old, err := document.Parse(ts.ReadFile(arguments[0]))
	ts.Check(err)
	now, err := document.Parse(ts.ReadFile(arguments[1]))
	ts.Check(err)
	compare("", old, now)
}
