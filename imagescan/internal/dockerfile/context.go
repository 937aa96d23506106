package dockerfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/input"
)

// maxContextEntries bounds what is listed of a context. The rest is unknown.
const maxContextEntries = 1_000_000

// unopened marks a directory of the context that nothing has looked into yet.
var unopened = &model.Origin{Instruction: "the build context"}

// buildContext is a directory as a builder receives it. A directory is listed
// only when a COPY needs it, and since links are resolved in the tree and never
// on disk, none leads out.
type buildContext struct {
	dir     string
	files   *tree.Tree
	ignore  *patternmatcher.PatternMatcher
	listed  map[string]bool
	entries int
}

// contextFile is the content of a file on disk, by its path.
type contextFile string

func (f contextFile) Bytes() ([]byte, error) {
	text, err := readText(string(f))
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.Join(tree.ErrNoContent, err)
	}
	return text, nil
}

// holds reports whether the file is known to have a word in it.
func (f contextFile) holds(word string) bool {
	content, err := input.ReadFile(string(f))
	return err == nil && bytes.Contains(content, []byte(word))
}

// unknownContext is one that is not at hand, and is never listed.
func unknownContext() *buildContext {
	c := &buildContext{files: tree.New(), listed: map[string]bool{}}
	c.files.Update("/", func(m *tree.Meta) { m.Unlisted = unopened })
	return c
}

// openContext opens the context as this builder sees it. Only Buildah reads a .containerignore.
func (b *builder) openContext() (*buildContext, error) {
	if b.options.NoContext {
		return unknownContext(), nil
	}
	dockerfile := b.source.Path
	dir := cmp.Or(b.options.Context, filepath.Dir(dockerfile))
	c := unknownContext()
	c.dir = dir
	for _, name := range []string{
		dockerfile + ".dockerignore", dockerfile + ".containerignore",
		filepath.Join(dir, ".containerignore"), filepath.Join(dir, ".dockerignore"),
	} {
		raw, err := readText(name)
		if errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(name, ".containerignore") && !b.asBuildah() {
			continue
		}
		var patterns []string
		if err == nil {
			patterns, err = ignorefile.ReadAll(strings.NewReader(input.Text(raw)))
		}
		if err == nil {
			c.ignore, err = patternmatcher.New(patterns)
		}
		if err != nil {
			return nil, &Error{File: name, Err: fmt.Errorf("cannot read what to ignore: %w", err)}
		}
		break
	}
	return c, nil
}

// list reads one directory into the tree, and reports whether it did so now.
func (c *buildContext) list(dir string) bool {
	if c.dir == "" || c.listed[dir] || c.entries > maxContextEntries {
		return false
	}
	c.listed[dir] = true
	entries, err := os.ReadDir(c.onDisk(dir))
	if err != nil {
		return false
	}
	c.entries += len(entries)
	c.files.Update(dir, func(m *tree.Meta) { m.Unlisted = nil })
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		ignored := matches(c.ignore, name)
		if ignored && (!entry.IsDir() || !c.mayExcept(name)) {
			continue
		}
		if meta, ok := c.describe(name, entry); ok {
			c.files.Put(name, meta)
		}
		if ignored && c.list(name) && c.files.At(name).Len() == 0 {
			c.files.Remove(name)
		}
	}
	return true
}

// mayExcept reports whether a "!" pattern may bring back something in an ignored directory.
func (c *buildContext) mayExcept(dir string) bool {
	for _, pattern := range c.ignore.Patterns() {
		fixed := "/" + filepath.ToSlash(pattern.String())
		if i := strings.IndexAny(fixed, `*?[\`); i >= 0 {
			fixed = path.Dir(fixed[:i+1])
		}
		if pattern.Exclusion() && (model.Within(fixed, dir) || model.Within(dir, fixed)) {
			return true
		}
	}
	return false
}

// describe gives an entry the mode that a checkout from git has: of all the
// bits on disk, only the owner's permission to execute survives a commit.
func (c *buildContext) describe(name string, entry fs.DirEntry) (tree.Meta, bool) {
	disk := c.onDisk(name)
	info, err := entry.Info()
	switch {
	case err != nil:
		return tree.Meta{Type: model.Regular, Mode: 0o644, Unsettled: true}, true
	case info.IsDir():
		return tree.Meta{Type: model.Directory, Mode: 0o755, Unlisted: unopened}, true
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(disk)
		return tree.Meta{Type: model.Symlink, Mode: 0o777, Link: filepath.ToSlash(link)}, err == nil
	}
	meta := tree.Meta{Type: model.Regular, Mode: 0o644, Size: info.Size(), Content: contextFile(disk)}
	if !info.Mode().IsRegular() {
		return meta, false
	}
	if info.Mode()&0o100 != 0 || runtime.GOOS == "windows" { // whose builders make every file executable
		meta.Mode, meta.Binary = 0o755, looksBinary(disk)
	}
	return meta, true
}

func looksBinary(disk string) bool {
	file, err := os.Open(disk)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	return bytes.IndexByte(head, 0) >= 0
}

func (c *buildContext) onDisk(name string) string {
	return filepath.Join(c.dir, filepath.FromSlash(name))
}

// matches applies ignore patterns to a path, from whose root they count.
func matches(patterns *patternmatcher.PatternMatcher, name string) bool {
	if patterns == nil {
		return false
	}
	matched, err := patterns.MatchesOrParentMatches(strings.TrimPrefix(name, "/"))
	return matched && err == nil
}
