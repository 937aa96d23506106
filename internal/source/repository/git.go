package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/internal/lazy"
)

const gitTimeout = 5 * time.Minute

var (
	commitID     = lazy.Regexp(`^[0-9a-f]{7,64}$`)
	versionRange = lazy.Regexp(`[<>=~^*| ]|\.[xX]\b`)
	hasTransport = lazy.Regexp(`^([a-z+]+://|[^/]*:|/)`)
)

type gitQuestion struct{ url, revision string }

// Git finds a git repository that is not the one being scanned. The revision is a branch, a tag, a
// commit or a range of versions among the tags. An empty one is the default branch.
func (f *Finder) Git(url, revision string) (Found, *Missing) {
	if dir, ok := f.StandIn(url); ok {
		return Found{Path: dir}, nil
	}
	revision = cmp.Or(revision, "HEAD")
	got := f.checkouts.Get(gitQuestion{Identity(url), revision}, func() answer { return f.findCheckout(url, revision) })
	return got.found, got.missing
}

// findCheckout keeps each checkout under its commit, and a file for each revision with the commit that it last meant.
func (f *Finder) findCheckout(url, revision string) answer {
	dir, pointer := f.cacheFor(Name(url), Identity(url)), fmt.Sprintf("revision-%x", revision)
	what := fmt.Sprintf("the repository %s at %s", Shown(url), revision)
	known, _ := os.ReadFile(path.Join(dir, pointer))
	_, absent := os.Stat(path.Join(dir, string(known), ".git"))
	isCached := dir != "" && commitID.Match(known) && absent == nil
	if isCached && commitID.MatchString(revision) && strings.HasPrefix(string(known), revision) {
		return answer{found: Found{Path: path.Join(dir, string(known))}}
	}
	var err error
	if f.options.FetchGit && !f.options.Offline {
		var commit string
		if commit, err = f.clone(url, revision, dir); err == nil {
			err = store(dir, pointer, []byte(commit))
		}
		if err == nil {
			return answer{found: Found{Path: path.Join(dir, commit)}}
		}
	}
	switch {
	case isCached:
		return answer{found: Found{path.Join(dir, string(known)), fromCache(what, ownCache, err)}}
	case err != nil:
		return answer{missing: &Missing{Unreachable, what + " could not be fetched: " + describe(err), "see that git can clone it with no prompt, or pass " + StandInFlag(url, "DIR")}}
	}
	return answer{missing: f.notFetched("the repository "+Shown(url)+" was not fetched", "--remote-bases", f.options.FetchGit, url)}
}

// clone checks a revision out in a directory below dir, which is named for the commit.
func (f *Finder) clone(url, revision, dir string) (commit string, err error) {
	if err := makeCacheDir(dir); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(dir, ".draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	ctx, cancel := context.WithTimeout(f.ctx, gitTimeout)
	defer cancel()
	if url = strings.TrimPrefix(url, "git::"); !hasTransport.MatchString(url) {
		url = "https://" + url
	}
	g := &git{ctx: ctx, dir: draft}
	g.run("init", "--quiet", "--template=")
	g.run("remote", "add", "--", "origin", Shown(url))
	if versionRange.MatchString(revision) {
		revision = g.highestTag(url, revision)
	}
	target := "FETCH_HEAD"
	if g.run("fetch", "--quiet", "--depth=1", "--", url, revision); g.err != nil && commitID.MatchString(revision) {
		g.err, target = nil, revision // a server gives no commit by an abbreviation, and not every one by its whole name
		g.run("fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/origin/*")
	}
	g.run("checkout", "--quiet", "--detach", target)
	if commit = strings.TrimSpace(g.run("rev-parse", "HEAD")); g.err != nil {
		return "", g.err
	}
	if _, err := os.Stat(path.Join(draft, ".gitmodules")); err == nil {
		g.run("submodule", "update", "--quiet", "--init", "--recursive") // what needs one that fails says so
	}
	err = os.Rename(draft, path.Join(dir, commit))
	if _, absent := os.Stat(path.Join(dir, commit, ".git")); absent == nil { // it may have been there
		return commit, nil
	}
	return "", err
}

// git runs commands in a directory, until one fails.
type git struct {
	ctx context.Context
	dir string
	err error
}

// ownRepository matches the variables by which git tells a hook of the repository that it is in.
var ownRepository = lazy.Regexp(`^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE)=`)

func (g *git) run(arguments ...string) string {
	if g.err != nil {
		return ""
	}
	command := exec.CommandContext(g.ctx, "git", arguments...)
	command.Dir, command.WaitDelay = g.dir, time.Second
	command.Env = append(slices.DeleteFunc(os.Environ(), ownRepository.MatchString), "GIT_TERMINAL_PROMPT=0")
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = errors.New(strings.TrimSpace(first))
	}
	g.err = err
	return string(output)
}

func (g *git) highestTag(url, within string) string {
	var tags []string
	for line := range strings.Lines(g.run("ls-remote", "--tags", "--refs", "--", url)) {
		_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
		tags = append(tags, tag)
	}
	tag, ok := highest(tags, within, func(tag string) string { return tag })
	if !ok && g.err == nil {
		g.err = errors.New("no tag is in that range")
	}
	return "refs/tags/" + tag
}
