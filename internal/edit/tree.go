package edit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Tree is the files that a scan was pointed at. Nothing is written outside them.
type Tree struct {
	Inventory *source.Inventory
	// Targets are files and directories. A file brings its directory with it,
	// since what it refers to, and what is made for it, is there.
	Targets []string
	// Named are the files and directories that flags name: values files, Dockerfiles and their contexts.
	Named []string
	// NewFiles is one more directory in which files may be made, if it is not empty.
	NewFiles string

	once  sync.Once
	roots []string

	openShiftUnits memo.Map[*source.Unit, bool]
	openShiftFiles memo.Map[string, bool]
}

func within(name, dir string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

// holds reports whether a file or directory, with every link followed, is in the tree.
func (t *Tree) holds(name string) bool {
	t.once.Do(func() {
		for _, target := range t.Targets {
			if info, err := os.Stat(target); err != nil || !info.IsDir() {
				t.roots = append(t.roots, document.RealPath(filepath.Dir(target)))
			}
		}
		for _, name := range slices.Concat(t.Targets, t.Named) {
			t.roots = append(t.roots, document.RealPath(name))
		}
	})
	name = document.RealPath(name)
	return slices.ContainsFunc(t.roots, func(root string) bool { return within(name, root) })
}

// with returns the tree and one more directory.
func (t *Tree) with(dir string) *Tree {
	return &Tree{Inventory: t.Inventory, Targets: t.Targets, NewFiles: t.NewFiles, Named: append(slices.Clip(t.Named), dir)}
}

// names reports whether a directory is a target itself.
func (t *Tree) names(dir string) bool {
	return slices.ContainsFunc(t.Targets, func(target string) bool { return sameFile(target, dir) })
}

func sameFile(a, b string) bool { return document.RealPath(a) == document.RealPath(b) }

// below returns the path to a directory from the nearest target that it is in, or "".
func (t *Tree) below(dir string) (shortest string) {
	for _, target := range t.Targets {
		relative, err := filepath.Rel(document.RealPath(target), document.RealPath(dir))
		if err == nil && filepath.IsLocal(relative) && (shortest == "" || len(relative) < len(shortest)) {
			shortest = relative
		}
	}
	return shortest
}

// manifestsIn returns the plain manifests that were read from a directory.
func (t *Tree) manifestsIn(dir string) []string {
	return slices.DeleteFunc(slices.Clone(t.Inventory.Manifests), func(name string) bool { return filepath.Dir(name) != filepath.Clean(dir) })
}

// directories returns those that workloads were read from.
func (t *Tree) directories() (dirs []string) {
	for _, name := range t.Inventory.Manifests {
		dirs = append(dirs, filepath.Dir(name))
	}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !t.holds(dir) })
}

// permit says why a file may not be written, if it may not.
func (t *Tree) permit(file FileChange) error {
	const ownerWrites = 0o200
	if !t.holds(file.Path) && (!file.New || t.NewFiles == "" || !sameFile(filepath.Dir(file.Path), t.NewFiles)) {
		return refusal{fmt.Errorf("%s is outside the targets; name it, or a directory that it is in, to have it changed", file.Path)}
	}
	if repository.InCache(document.RealPath(file.Path)) {
		return refusal{fmt.Errorf("%s is a fetched copy; make the change in its own repository", file.Path)}
	}
	if info, err := os.Stat(file.Path); err == nil && info.Mode()&ownerWrites == 0 {
		return refusal{fmt.Errorf("%s is read-only", file.Path)}
	}
	return checkNotEncrypted(file)
}

// refusal is an error about a file, whatever the edit.
type refusal struct{ error }

// checkNotEncrypted refuses a file of SOPS, whose signature covers the values that it leaves readable too.
func checkNotEncrypted(file FileChange) error {
	text := input.Text(file.Before)
	if !strings.Contains(text, "sops") {
		return nil
	}
	for _, doc := range document.Split(text) {
		if root, _ := doc.Parse(); root.Get("sops", "mac") != nil || root.Get("sops", "version") != nil || root.Get("sops", "lastmodified") != nil {
			return refusal{fmt.Errorf("%s is encrypted, and would no longer decrypt; make the change with sops edit", file.Path)}
		}
	}
	return nil
}
