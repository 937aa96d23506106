package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/sccfit/sccfit/internal/input"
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

// repositoryWith returns the root of the repository that file is in, if that
// can be the one at url, and has the given path. Without git to say where the
// root is, it is a target or the working directory, or between there and the file.
func (l *loader) repositoryWith(file, url, wanted string) (string, bool) {
	if !filepath.IsLocal(wanted) {
		return "", false
	}
	if dirs := upToRepository(path.Dir(file)); dirs != nil {
		root := dirs[len(dirs)-1]
		return root, mayBeCloneOf(root, url) && exists(path.Join(root, wanted))
	}
	root, found := "", false
	for dir := path.Dir(file); l.withinTargets(dir); dir = path.Dir(dir) {
		if exists(path.Join(dir, wanted)) {
			root, found = dir, true
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return root, found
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

// mayBeCloneOf compares only the repositories' names, which forks and mirrors keep.
func mayBeCloneOf(root, url string) bool {
	name := func(url string) string {
		return strings.ToLower(strings.TrimSuffix(path.Base(strings.ReplaceAll(url, ":", "/")), ".git"))
	}
	text, _ := input.ReadText(path.Join(root, ".git", "config")) // a linked worktree has none
	var settings config.Config
	_ = config.NewDecoder(strings.NewReader(text)).Decode(&settings) // what comes before a fault still counts
	var remotes []string
	for _, remote := range settings.Section("remote").Subsections {
		remotes = append(remotes, remote.OptionAll("url")...)
	}
	return url == "" || placeholder.MatchString(url) || len(remotes) == 0 ||
		slices.ContainsFunc(remotes, func(remote string) bool { return name(remote) == name(url) })
}
