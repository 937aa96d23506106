package source

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/checkout"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// repositories is what the loader knows of the repositories that files refer to.
type repositories struct {
	finders     []*repository.Finder // by terms
	installable func() []string      // the paths of the scan's charts that make a release

	mutex   sync.Mutex
	guesses []guess
}

// guess is a repository that was taken to be the scanned tree, though no git remote says so.
type guess struct{ root, url, file string }

func (l *loader) openRepositories(ctx context.Context, units []entry) {
	var charts []string
	for _, unit := range units {
		if unit.kind == (chart{}) {
			charts = append(charts, unit.path)
		}
	}
	l.repositories.installable = sync.OnceValue(func() []string { return installable(charts) })
	l.repositories.finders = []*repository.Finder{repository.NewFinder(ctx, l.opts.Repositories, charts)}
	for _, folder := range l.opts.Folders {
		l.repositories.finders = append(l.repositories.finders, repository.NewFinder(ctx, folder.Options.Repositories, charts))
	}
}

func (l *loader) finderAt(name string) *repository.Finder {
	return l.repositories.finders[l.termsAt(document.RealPath(name))]
}

// findChart finds a chart in a chart repository, for the file that refers to it.
func (l *loader) findChart(file string, wanted repository.Chart) (repository.Found, *repository.Missing) {
	return l.finderAt(file).Chart(wanted, "")
}

// findRepository finds the root of the git repository at url, which must have the path wanted, for the file that
// refers to it. An empty url is the repository that the file is in. The scanned tree counts at any revision.
func (l *loader) findRepository(file, url, revision, wanted string) (repository.Found, *repository.Missing) {
	if !filepath.IsLocal(wanted) {
		return repository.Found{}, &repository.Missing{Cause: repository.Invalid, Reason: "the path " + wanted + " leads out of its repository", Settle: "correct the path"}
	}
	root, remotes := l.treeOf(file, wanted)
	has := root != "" && exists(path.Join(root, wanted))
	_, given := l.finderAt(file).StandIn(url)
	isOwn := url == "" || placeholder.MatchString(url) || isRemoteOf(remotes, url)
	switch {
	case given:
	case isOwn && has, has && l.guess(guess{root, url, file}, remotes, wanted):
		return repository.Found{Path: root}, nil
	case isOwn:
		return repository.Found{}, &repository.Missing{Cause: repository.NotThere, Reason: wanted + " is not in this tree", Settle: "check out the revision that has it, or correct the path"}
	}
	found, missing := l.otherRepository(file, url, revision, wanted)
	if missing != nil && !given && has && wanted != "." {
		return found, &repository.Missing{
			Cause: missing.Cause, Reason: fmt.Sprintf("%s is here, but %s is not a remote of this checkout", path.Join(root, wanted), repository.Shown(url)),
			Settle: fmt.Sprintf("if they are one repository, pass %s; if not, %s", repository.StandInFlag(url, root), missing.Settle),
		}
	}
	return found, missing
}

// findRemote finds a kustomization's remote file or directory. Since that is written as a URL, it is in this tree only if a git remote says so.
func (l *loader) findRemote(file string, wanted kustomize.Remote) (found repository.Found, missing *repository.Missing) {
	if wanted.IsFile {
		return l.finderAt(file).File(wanted.URL)
	}
	_, remotes := l.treeOf(file, ".")
	if isRemoteOf(remotes, wanted.URL) && !isPinned(wanted.Revision) {
		found, missing = l.findRepository(file, wanted.URL, wanted.Revision, wanted.Path)
	} else {
		found, missing = l.otherRepository(file, wanted.URL, wanted.Revision, wanted.Path)
	}
	found.Path = path.Join(found.Path, wanted.Path)
	return found, missing
}

// fileAtHand returns the real path of a file in a repository that --source gives, or that is this tree by the rule of findRemote. Otherwise it is "".
func (l *loader) fileAtHand(from, url, revision, name string) string {
	root, given := l.finderAt(from).StandIn(url)
	if !given {
		var remotes []string
		if root, remotes = l.treeOf(from, "."); !isRemoteOf(remotes, url) || isPinned(revision) {
			return ""
		}
	}
	return document.RealPath(path.Join(root, name))
}

func isRemoteOf(remotes []string, url string) bool {
	return slices.ContainsFunc(remotes, func(remote string) bool { return repository.Same(remote, url) })
}

// isPinned matches a revision that is a commit or a version, and so does not follow the checkout.
var isPinned = lazy.Regexp(`^[0-9a-f]{7,}$|\d\.\d|^v\d`).MatchString

// otherRepository finds a repository that is not the scanned tree.
func (l *loader) otherRepository(file, url, revision, wanted string) (repository.Found, *repository.Missing) {
	found, missing := l.finderAt(file).Git(url, revision)
	if missing == nil && (!filepath.IsLocal(wanted) || !exists(path.Join(found.Path, wanted))) {
		reason := fmt.Sprintf("%s is not in %s, the copy of %s", wanted, found.Path, repository.Shown(url))
		missing = &repository.Missing{Cause: repository.NotThere, Reason: reason, Settle: "correct the path or the revision"}
	}
	return found, missing
}

// treeOf returns the root of the repository that file is in, and its remotes. Without git to say where the root is,
// it is the highest directory that has the wanted path, from the file up to a target or the working directory.
func (l *loader) treeOf(file, wanted string) (root string, remotes []string) {
	if dirs := upToRepository(path.Dir(file)); dirs != nil {
		return dirs[len(dirs)-1], checkout.At(dirs[len(dirs)-1]).Remotes()
	}
	for dir := path.Dir(file); l.withinTargets(dir); dir = path.Dir(dir) {
		if exists(path.Join(dir, wanted)) {
			root = dir
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return root, nil
}

// guess reports whether a tree that has the wanted path is likely to be the repository at a URL that is not among its remotes.
// Forks and mirrors keep a repository's name. A tree with no remote has only the path to show, and every tree has ".".
func (l *loader) guess(g guess, remotes []string, wanted string) bool {
	name, root := repository.Name(g.url), document.RealPath(g.root)
	likely := slices.ContainsFunc(remotes, func(remote string) bool { return repository.Name(remote) == name })
	if len(remotes) == 0 {
		isAnother := slices.ContainsFunc(l.optionsAt(document.RealPath(g.file)).Repositories.StandIns, func(s repository.StandIn) bool { return document.RealPath(s.Dir) == root })
		likely = !isAnother && (wanted != "." || strings.HasPrefix(strings.ToLower(filepath.Base(root)), name))
	}
	if likely {
		l.repositories.mutex.Lock()
		defer l.repositories.mutex.Unlock()
		l.repositories.guesses = append(l.repositories.guesses, g)
	}
	return likely
}

// checkGuesses names the repositories that were taken for one and the same tree. At most one of them can be.
func (l *loader) checkGuesses(inv *Inventory) {
	guesses := l.repositories.guesses
	slices.SortFunc(guesses, func(a, b guess) int { return strings.Compare(a.file+" "+a.url, b.file+" "+b.url) })
	for _, g := range guesses {
		other := slices.IndexFunc(guesses, func(other guess) bool {
			return document.RealPath(other.root) == document.RealPath(g.root) && !repository.Same(other.url, g.url)
		})
		if other >= 0 {
			inv.Coverage.NotJudged = append(inv.Coverage.NotJudged, result.NotJudged{
				Check: result.CheckUnrendered, Source: result.Source{File: g.file}, Terms: l.termsAt(document.RealPath(g.file)),
				Reason: fmt.Sprintf("no git remote says whether this tree is %s or %s, so the wrong files may have been judged", repository.Shown(g.url), repository.Shown(guesses[other].url)),
				Settle: "if it is the first, pass " + repository.StandInFlag(g.url, g.root),
			})
		}
	}
}
