package dockerfile

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// compareCopy looks for what a history cannot show of a COPY that it has: a
// source that was edited since, and, from buildah, a change of flags.
func (r *reconciler) compareCopy(ctx context.Context, step *Step, c *Copy) {
	if c.From == "" {
		r.compareContext(ctx, step, c)
	} else {
		r.traceFrom(step, c)
	}
	for _, name := range c.Files {
		c.Plain = c.Plain && r.existedBefore(step, path.Dir(name))
	}
	if !step.Varies && !c.add {
		r.compareFlags(step, c)
	}
}

func (r *reconciler) compareContext(ctx context.Context, step *Step, c *Copy) {
	fresh := r.fork()
	c.unpack = false
	if err := fresh.copy(ctx, step, c); err != nil {
		c.Plain = false // the image has the facts
		return
	}
	for _, name := range c.Files {
		from, source, node := fresh.Copied[name], fresh.Files.At(name), r.built.Files.At(name)
		switch {
		case from.Step != step:
		case node == nil && !c.add && !step.Varies && !r.runsAfter(step):
			r.Files.Put(name, source.Meta)
			r.Copied[name], r.edited[name] = from, true
		case node != nil && node.Type == model.Regular && r.keepsContent(step, name):
			r.Copied[name] = from
			was, errWas := node.Read()
			if errWas != nil {
				continue
			}
			now, err := source.Read()
			if err != nil || from.Heredoc != "" && (step.Varies || slices.ContainsFunc(step.Node.Heredocs, hasEscapes)) {
				continue
			}
			// Git may check a file out with other line ends than the build had.
			r.edited[name] = !bytes.Equal(unixLines(was), unixLines(now))
			if r.edited[name] {
				was = now
			}
			r.Files.Update(name, func(m *tree.Meta) { m.Content, m.Size = tree.Text(was), int64(len(was)) })
		}
	}
}

// hasEscapes reports whether a here-document has a backslash, which some builders remove.
func hasEscapes(doc parser.Heredoc) bool { return doc.Expand && strings.Contains(doc.Content, `\`) }

func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// traceFrom tells from a COPY's layer where in another stage its files were,
// so that no base of a build stage has to be fetched.
func (r *reconciler) traceFrom(step *Step, c *Copy) {
	c.Plain = true
	for _, name := range r.written[r.layers[step]] {
		if node := r.built.Files.At(name); node.Type == model.Regular {
			c.Files = append(c.Files, name)
		} else if !model.Within(c.Dest, name) {
			c.Plain = false
		}
	}
	for _, name := range c.Files {
		from := Copied{Step: step}
		for _, source := range c.sources {
			if isPattern(source) || c.parents || step.Varies {
				break
			}
			source = path.Join("/", source)
			if name == c.Dest || name == path.Join(c.Dest, path.Base(source)) && len(c.Files) <= len(c.sources) {
				from.Source = source
			} else if len(c.sources) == 1 && model.Within(name, c.Dest) {
				from.Source = path.Join(source, strings.TrimPrefix(name, c.Dest))
			}
		}
		r.Copied[name] = from
	}
}

// existedBefore reports whether a directory is known to be older than a step.
func (r *reconciler) existedBefore(step *Step, dir string) bool {
	node := r.built.Files.At(dir)
	if node == nil || dir == "/" || model.Within(r.Config.WorkingDir, dir) {
		return node != nil
	}
	older := func(n *tree.Node) bool { return layerOf(n) < r.layers[step] }
	if owner := r.owner(step.Copy.Chown); step.Copy.Chown != "" && owner.knownUser && owner.uid != node.UID {
		return true
	}
	return older(node) || slices.ContainsFunc(node.Names(), func(name string) bool { return older(node.Child(name)) })
}

func (r *reconciler) compareFlags(step *Step, c *Copy) {
	cp, err := r.newCopier(step, c)
	if err != nil {
		return
	}
	flagged := func(m tree.Meta) tree.Meta {
		if cp.owner != nil && cp.owner.knownUser && cp.owner.knownGroup {
			m.UID = cp.owner.uid
			if strings.Contains(c.Chown, ":") { // builders differ on the group that a user implies
				m.GID = cp.owner.gid
			}
		}
		if isOctal(c.Chmod) {
			m.Mode = m.Mode&^0o777 | cp.chmod(0, false)&0o777 // and on the special bits
		}
		return m
	}
	amended := false
	for _, name := range c.Files {
		node := r.built.Files.At(name)
		if node == nil || node.Type != model.Regular || !r.isLastWriter(step, name) || sameAccess(node.Meta, flagged(node.Meta)) {
			continue
		}
		amended, r.NeedsRebuild = true, true
		r.Files.Update(name, func(m *tree.Meta) { *m = flagged(*m) })
	}
	for _, name := range r.written[r.layers[step]] {
		if amended && name != c.Dest && model.Within(name, c.Dest) && r.built.Files.At(name).IsDir() {
			r.Files.Update(name, func(m *tree.Meta) { *m = flagged(*m) })
		}
	}
}

// pairedAfter lists the later steps that the image has.
func (r *reconciler) pairedAfter(step *Step) []*Step {
	return slices.DeleteFunc(slices.Clone(r.steps[slices.Index(r.steps, step)+1:]), func(s *Step) bool {
		_, paired := r.events[s]
		return !paired
	})
}

func (r *reconciler) runsAfter(step *Step) bool {
	return slices.ContainsFunc(r.pairedAfter(step), func(s *Step) bool { return s.Kind == "RUN" })
}

// isLastWriter reports whether the image has a file exactly as a step left it.
func (r *reconciler) isLastWriter(step *Step, name string) bool {
	layer := layerOf(r.built.Files.At(name))
	return layer == r.layers[step] && (r.stepOfLayer[layer] == step || len(r.pairedAfter(step)) == 0)
}

var (
	separators = lazy.Regexp(`&&|\|\||[;\n]`)
	reowning   = lazy.Regexp(`\b(chown|chgrp|chmod|fix-permissions)\b`)
	harmless   = lazy.Regexp(`^\s*(chown|chgrp|chmod|ln|ls|test)\s`)
	bulkEdit   = lazy.Regexp(`\b(sed|perl|awk|dos2unix|envsubst)\b.*([*$]|\{\})|xargs|\bpatch\b`)
)

// keepsContent reports whether a file's text is still what a step copied. A
// later layer has the file again if so much as its mode changed, so the later
// instructions have to say which it was.
func (r *reconciler) keepsContent(step *Step, name string) bool {
	layer := layerOf(r.built.Files.At(name))
	author := r.stepOfLayer[layer]
	if author == step || layer < r.layers[step] {
		return author == step
	}
	if author != nil && (author.Kind != "RUN" || !reowning.MatchString(textOf(author))) {
		return false
	}
	for _, later := range r.pairedAfter(step) {
		if later.Kind != "RUN" { // it matters only where one layer holds every step
			words := wordsOf(later.Node)
			fromStage := slices.ContainsFunc(later.Node.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--from=") })
			if author == nil && fromStage && model.Within(name, r.absolute(words[len(words)-1])) {
				return false
			}
			continue
		}
		for _, command := range separators.Split(textOf(later), -1) {
			if !harmless.MatchString(command) && (strings.Contains(command, path.Base(name)) || bulkEdit.MatchString(command)) {
				return false
			}
		}
	}
	return true
}

// textOf is a step's arguments and here-documents.
func textOf(step *Step) string {
	parts := []string{argumentsOf(step.Node)}
	for _, doc := range step.Node.Heredocs {
		parts = append(parts, doc.Content)
	}
	return strings.Join(parts, "\n")
}

func sameAccess(a, b tree.Meta) bool {
	return a.Type == b.Type && a.Mode == b.Mode && a.UID == b.UID && a.GID == b.GID && a.Caps == b.Caps
}

// Differences lists the entries at and below a path that are new in a fork of a
// tree, or have another owner, mode or size there. Parents come first.
func Differences(before, after *tree.Tree, at string) []string {
	var names []string
	var compare func(at string, was, now *tree.Node)
	compare = func(at string, was, now *tree.Node) {
		if was == now || now == nil {
			return
		}
		if was == nil || !sameAccess(was.Meta, now.Meta) || was.Size != now.Size {
			names = append(names, at)
		}
		for _, name := range now.Names() {
			var child *tree.Node
			if was != nil {
				child = was.Child(name)
			}
			compare(path.Join(at, name), child, now.Child(name))
		}
	}
	compare(at, before.At(at), after.At(at))
	return names
}
