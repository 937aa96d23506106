package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
)

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// upToRepository returns dir and the directories above it, spelt as dir is, up
// to the root of its git repository. It returns nil if there is none.
func upToRepository(dir string) []string {
	var dirs []string
	for ; ; dir = path.Join(dir, "..") {
		if dirs = append(dirs, dir); exists(path.Join(dir, ".git")) {
			return dirs
		}
		if absolute, err := filepath.Abs(dir); err != nil || absolute == filepath.Dir(absolute) {
			return nil
		}
	}
}

func (l *loader) withinTargets(dir string) bool {
	return slices.ContainsFunc(append([]string{"."}, l.targets...), func(target string) bool {
		return within(document.RealPath(target), document.RealPath(dir))
	})
}

// within reports whether name is dir or below it. Both are real paths.
func within(dir, name string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}
