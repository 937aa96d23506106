package dockerfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/patternmatcher"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Copy is a COPY or an ADD, expanded.
type Copy struct {
	From, Chown, Chmod string
	Dest               string // absolute

	// Files are the paths that it writes. Plain says that they are all regular
	// files, and that it creates no directory for them.
	Files []string
	Plain bool

	sources             []string
	heredocs            []instructions.SourceContent
	exclude             []string
	intoDir             bool
	add, link, parents  bool
	unpack, unpackLinks bool // local archives, and those behind a URL
}

// Copied says where a file of the image came from.
type Copied struct {
	Step    *Step
	Source  string // its path in the context, or in what --from names
	Disk    string // the file on disk that has its content
	Heredoc string // the name of the here-document that has it
}

func (s *state) describe(step *Step, command instructions.Command) *Copy {
	var c Copy
	var paths instructions.SourcesAndDest
	switch i := command.(type) {
	case *instructions.CopyCommand:
		c = Copy{From: i.From, Chown: i.Chown, Chmod: i.Chmod, exclude: i.ExcludePatterns, link: i.Link, parents: i.Parents}
		paths = i.SourcesAndDest
	case *instructions.AddCommand:
		c = Copy{Chown: i.Chown, Chmod: i.Chmod, exclude: i.ExcludePatterns, link: i.Link, add: true}
		c.unpack, c.unpackLinks = i.Unpack == nil || *i.Unpack, i.Unpack != nil && *i.Unpack
		paths = i.SourcesAndDest
	}
	if from, err := s.expander(step, false)(c.From); err == nil { // buildah expands it
		c.From = from
	}
	c.Dest, c.sources, c.heredocs = s.absolute(paths.DestPath), paths.SourcePaths, paths.SourceContents
	c.intoDir = strings.HasSuffix(paths.DestPath, "/") || path.Base(paths.DestPath) == "." || len(c.sources)+len(c.heredocs) > 1
	step.Copy, step.Values = &c, []string{c.Dest}
	return &c
}

// copier carries out one Copy.
type copier struct {
	*state
	*Copy
	step    *Step
	from    sourceTree
	owner   *owner
	chmod   command.ModeChange
	exclude *patternmatcher.PatternMatcher

	dirOwner  *owner // of the directories that lead to what is copied
	inArchive bool   // the destination has been made
}

func (s *state) copy(ctx context.Context, step *Step, c *Copy) error {
	if s.usesBaseVariable { // the tree is unknown from its root, which is all that can be said
		return nil
	}
	cp, err := s.newCopier(step, c)
	if err != nil {
		return err
	}
	if c.From != "" {
		img, err := s.from(ctx, c.From)
		if err != nil {
			return err
		}
		cp.from = sourceTreeOf(img)
	}
	c.Plain = true
	for _, source := range c.sources {
		if err := cp.copySource(source); err != nil {
			return err
		}
	}
	for _, doc := range c.heredocs {
		meta := tree.Meta{Type: model.Regular, Mode: 0o644, Size: int64(len(doc.Data)), Content: tree.Text(doc.Data)}
		cp.putFile(cp.target(doc.Path), meta, Copied{Heredoc: doc.Path})
	}
	return nil
}

func (s *state) newCopier(step *Step, c *Copy) (*copier, error) {
	cp := &copier{state: s, Copy: c, step: step, from: sourceTree{files: s.context.files, list: s.context.list}}
	if s.options.NoContext {
		cp.from.gap = fmt.Sprintf("%s copies from a build context that is not at hand", step.Origin)
	}
	if c.Chown != "" {
		cp.owner = s.owner(c.Chown)
		cp.dirOwner = cp.owner
	}
	var err error
	if cp.chmod, err = parseChmod(c.Chmod); err != nil {
		return nil, err
	}
	if cp.exclude, err = patternmatcher.New(c.exclude); err != nil {
		return nil, fmt.Errorf("--exclude: %w", err)
	}
	return cp, nil
}

func (c *copier) copySource(source string) error {
	if c.add && isRemote(source) {
		c.download(source)
		return nil
	}
	pivot, _, pivots := strings.Cut(source, "/./")
	if !pivots {
		pivot = ""
	}
	names := []string{path.Join("/", source)}
	if isPattern(source) {
		var more bool
		if names, more = c.from.glob(names[0], c.parents); more {
			c.unknownContents(c.Dest, c.intoDir)
		} else if len(names) == 0 && len(c.sources) == 1 { // next to others, a pattern marks an optional file
			c.missing(source)
			c.unknownContents(c.Dest, c.intoDir)
		}
	}
	for _, name := range names {
		below := ""
		if c.parents {
			depth := strings.Count(strings.TrimSuffix(path.Join("/", pivot), "/"), "/")
			parts := strings.Split(name, "/")
			below = path.Join(parts[min(depth+1, len(parts)):]...)
		}
		if err := c.copyPath(name, below, strings.HasSuffix(source, "/")); err != nil {
			return err
		}
	}
	return nil
}

// copyPath copies one file or directory. Below is the path that --parents keeps.
func (c *copier) copyPath(name, below string, isDir bool) error {
	found, err := c.from.resolve(name)
	target := c.target(name)
	if c.parents {
		target = path.Join(c.Dest, below)
	}
	if c.parents && err == nil && !c.excludes(name, path.Base(name)) {
		c.copyParents(name, below, found.Node.IsDir())
	}
	switch {
	case err != nil:
		if !errors.Is(err, tree.ErrUnknown) || c.From == "" {
			c.missing(strings.TrimPrefix(name, "/"))
		}
		c.unknownEntry(found, name, target, isDir)
	case found.Node.IsDir():
		c.copyDir(found.Path, c.makeDir(path.Join(c.Dest, below)), "")
	case c.excludes(name, path.Base(name)):
	default:
		if disk, ok := found.Node.Content.(contextFile); ok && c.unpack {
			if unpacked, err := c.unpackArchive(string(disk)); unpacked || err != nil {
				return err
			}
		}
		c.putFile(target, found.Node.Meta, Copied{Source: name})
	}
	return nil
}

// copyParents copies the directories that --parents keeps. BuildKit leaves alone those that are there.
func (c *copier) copyParents(name, below string, isDir bool) {
	if !isDir {
		name, below = path.Dir(name), path.Dir(below)
	}
	if below == "." || below == "" {
		c.makeDir(c.Dest)
		return
	}
	c.copyParents(name, below, false)
	source, err := c.from.resolve(name)
	if _, missing := c.state.Files.Resolve(path.Join(c.Dest, below), tree.Lookup{}); err == nil && (missing != nil || c.asBuildah()) {
		c.putDir(path.Join(c.makeDir(path.Join(c.Dest, path.Dir(below))), path.Base(below)), source.Node.Meta)
	}
}

// target is where a single file goes.
func (c *copier) target(source string) string {
	found, err := c.state.Files.Resolve(c.Dest, tree.Lookup{})
	if c.intoDir || err == nil && found.Node.IsDir() && !c.links() {
		return path.Join(c.Dest, path.Base(source))
	}
	return c.Dest
}

// copyDir copies what a directory holds, and not its own owner and mode.
func (c *copier) copyDir(source, dest, relative string) {
	c.Plain = false
	c.from.list(source)
	dir := c.from.files.At(source)
	if dir.Unlisted != nil {
		c.unseenContents(dest, true, dir.Unseen)
	}
	for _, name := range dir.Names() {
		from, to, node := path.Join(source, name), path.Join(dest, name), dir.Child(name)
		excluded := c.excludes(from, path.Join(relative, name))
		switch {
		case excluded && (!node.IsDir() || !c.exclude.Exclusions()):
		case node.IsDir():
			c.copyDir(from, c.putDir(to, node.Meta), path.Join(relative, name))
		default:
			c.put(to, node.Meta, Copied{Source: from})
		}
	}
}

// excludes applies --exclude. Buildah matches a path from the root of the source tree, and BuildKit from what is copied.
func (c *copier) excludes(source, relative string) bool {
	whole, below := matches(c.exclude, source), matches(c.exclude, relative)
	if whole != below && c.asBuildah() {
		return whole
	}
	return below
}

// putFile writes a file, after the directories that lead to it.
func (c *copier) putFile(name string, meta tree.Meta, from Copied) {
	c.put(path.Join(c.makeDir(path.Dir(name)), path.Base(name)), meta, from)
}

// putDir merges a directory with the one that is there, or that a link there leads to.
func (c *copier) putDir(name string, meta tree.Meta) string {
	meta.Unlisted, meta.Unseen = nil, nil
	if found, err := c.state.Files.Resolve(name, tree.Lookup{NoFollow: c.links()}); err == nil && found.Node.IsDir() {
		name, meta.Unlisted, meta.Unseen = found.Path, found.Node.Unlisted, found.Node.Unseen
	} else if errors.Is(err, tree.ErrUnknown) {
		meta.Unlisted, meta.Unseen = found.Dir.Unlisted, found.Guess(found.Path, model.Directory).Unseen
	}
	c.put(name, meta, Copied{})
	return name
}

// applyFlags applies --chown and --chmod.
func (c *copier) applyFlags(meta *tree.Meta) {
	if c.owner != nil {
		c.owner.applyTo(meta)
	}
	if c.chmod != nil && meta.Type != model.Symlink {
		meta.Chmod(c.chmod)
	}
	meta.Settle()
}

func (c *copier) put(name string, meta tree.Meta, from Copied) {
	meta.Origin = c.step.Origin
	if meta.Unsettled {
		c.Gap = cmp.Or(c.Gap, c.from.gap)
	}
	c.applyFlags(&meta)
	if disk, ok := meta.Content.(contextFile); ok && meta.Binary {
		meta.Misnamed = !disk.holds(tree.Stem(name))
	} else if meta.Binary && from.Source != "" {
		meta.Misnamed = meta.Misnamed || tree.Stem(from.Source) != tree.Stem(name)
	}
	c.state.Files.Put(name, meta)
	c.Files = append(c.Files, name)
	delete(c.Copied, name)
	if meta.Type != model.Regular || from == (Copied{}) {
		c.Plain = false
		return
	}
	if disk, ok := meta.Content.(contextFile); ok {
		from.Disk = string(disk)
	}
	from.Step = c.step
	c.Copied[name] = from
}

// makeDir creates a destination that is missing, for the owner that --chown
// names. Some versions of BuildKit apply --chmod to it too, and buildah does not.
func (c *copier) makeDir(name string) string {
	meta := tree.Meta{Type: model.Directory, Mode: 0o755, Origin: c.step.Origin}
	if c.dirOwner != nil {
		c.dirOwner.applyTo(&meta)
	}
	if changed := meta; c.chmod != nil {
		changed.Chmod(c.chmod)
		meta.Or(changed)
		meta.Settle()
	}
	if !c.inArchive && c.links() {
		return c.replaceParents(name, meta)
	}
	resolved, made := c.makeDirs(name, meta)
	c.Plain = c.Plain && !made
	return resolved
}

// makeDirs is mkdir -p. A directory that an installer may have made already
// would keep its owner, mode and contents, so those are unknown.
func (s *state) makeDirs(name string, meta tree.Meta) (resolved string, made bool) {
	found, err := s.Files.Resolve(name, tree.Lookup{})
	if err == nil && found.Node.IsDir() {
		return found.Path, false
	}
	at := "/"
	for part := range strings.SplitSeq(found.Path, "/") {
		at = path.Join(at, part)
		switch node := s.Files.At(at); {
		case node != nil && node.IsDir():
		case errors.Is(err, tree.ErrUnknown):
			s.Files.Put(at, found.OrUnseen(at, meta))
		default:
			s.Files.Put(at, meta)
		}
	}
	return at, true
}
