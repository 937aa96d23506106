// Package checkout reads what a git checkout says of itself: its remotes, its commit, and who owns its files.
package checkout

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Checkout is the work tree at a directory that has a .git.
type Checkout struct {
	Root string
	// Dir has the checkout's own HEAD and index, and shared its config and refs. They differ in a linked worktree.
	Dir, shared string
}

// At returns the checkout at a root. A submodule or a linked worktree has a file there, which points at its directory.
func At(root string) Checkout {
	follow := func(pointer, dir string) string {
		text, err := input.ReadText(pointer)
		if target := strings.TrimSpace(strings.TrimPrefix(text, "gitdir:")); err == nil && filepath.IsAbs(target) {
			return target
		} else if err == nil {
			return path.Join(path.Dir(pointer), target)
		}
		return dir
	}
	dir := follow(path.Join(root, ".git"), path.Join(root, ".git"))
	return Checkout{root, dir, follow(path.Join(dir, "commondir"), dir)}
}

// Remotes returns the URLs of its remotes, origin's first.
func (c Checkout) Remotes() (urls []string) {
	text, _ := input.ReadText(path.Join(c.shared, "config")) // without one there is no remote
	var settings config.Config
	_ = config.NewDecoder(strings.NewReader(text)).Decode(&settings) // what comes before a fault still counts
	for _, remote := range settings.Section("remote").Subsections {
		if remote.Name == "origin" {
			urls = append(remote.OptionAll("url"), urls...)
		} else {
			urls = append(urls, remote.OptionAll("url")...)
		}
	}
	return urls
}

var objectName = lazy.Regexp(`^[0-9a-f]{40,64}$`)

// Commit returns the commit that is checked out, or "" if there is none yet.
func (c Checkout) Commit() string {
	read := func(dir, name string) string {
		text, _ := input.ReadText(path.Join(dir, name)) // a ref is in one of two places
		return strings.TrimSpace(text)
	}
	head := read(c.Dir, "HEAD")
	if ref, isBranch := strings.CutPrefix(head, "ref: "); isBranch {
		head = read(c.shared, ref)
		for line := range strings.Lines(read(c.shared, "packed-refs")) {
			if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref && head == "" {
				head = commit
			}
		}
	}
	return objectName.FindString(head)
}
