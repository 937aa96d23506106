package checkout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tiers lists the packages from the bottom up. Each stands for those below it in the tree too, unless they are listed themselves.
// A package may import its own tree and the tiers before its own.
var tiers = [][]string{
	{"internal/lazy", "internal/firstgc"},
	{"internal/memo", "internal/distinct"},
	{"internal/input", "internal/guard", "internal/quote", "internal/spelling", "internal/stall", "internal/redact/printable", "internal/redact/secret", "internal/preflight/tags"},
	{"internal/parallel"},
	{"scc", "imagescan"},
	{"internal/result"},
	{"internal/workload", "internal/redact"},
	{"internal/rbac"},
	{"internal/source", "internal/assess"},
	{"internal/cluster", "internal/remedy", "internal/gate"},
	{"internal/edit"},
	{"internal/scan"},
	{"internal/audit", "internal/migration", "internal/preflight", "internal/verify", "internal/report"},
	{"internal/fix"},
	{"tui"},
	{"internal/cli"},
	{"cmd"},
	{"internal/testkit"},
	{"e2e", "tui/internal/capture"},
}

// blind are the packages that may not know a source or a cluster, though those are in a lower tier.
var blind = []string{"internal/remedy", "internal/gate"}

func place(dir string) (top string, tier int) {
	for ; dir != "."; dir = path.Dir(dir) {
		if tier := slices.IndexFunc(tiers, func(names []string) bool { return slices.Contains(names, dir) }); tier >= 0 {
			return dir, tier
		}
	}
	return "", -1
}

func TestImportsGoOneWay(t *testing.T) {
	t.Chdir(Path())
	checked := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || name == "fixtures" || len(name) > 1 && name[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own, ownTier := place(path.Dir(filepath.ToSlash(name)))
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/sccfit/sccfit/")
			other, tier := place(imported)
			isHelper := other == "internal/testkit" && strings.HasSuffix(file.Name.Name, "test")
			if checked++; ours && other != own && !isHelper && (tier < 0 || tier >= ownTier || slices.Contains(blind, own) && other == "internal/source") {
				t.Errorf("%s may not import %s; see tiers", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatal(checked, err)
	}
}
