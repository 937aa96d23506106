package explore

import (
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Build runs a command as a builder runs a RUN line, and returns the tree that it
// leaves. The build is taken to succeed. What depends on a branch that cannot be
// decided is left Unsettled or Unlisted.
func Build(image *tree.Tree, config model.Config, argv []string, origin *model.Origin, catalog proc.Catalog) *tree.Tree {
	e := explore(proc.NewBuilder(image, config, argv, origin, catalog))
	files := e.outcomes[0].Files
	for _, other := range e.outcomes[1:] {
		unsettle(files, "/", files.Fork().Root(), other.Files.Root(), origin)
	}
	dropUnnamed(files, "/", files.Fork().Root(), image.Root(), origin)
	for _, at := range kernel.SystemDirs {
		files.Remove(at)
		files.Graft(at, image, at)
	}
	if slices.ContainsFunc(e.outcomes, func(o outcome) bool { return o.Exhausted() || o.HasBlindSpot(model.BlindSyntax) }) {
		_ = files.Walk("/", func(at string, _ *tree.Node) error {
			files.Update(at, func(meta *tree.Meta) { forget(meta, origin) })
			return nil
		})
	}
	return files
}

func forget(meta *tree.Meta, origin *model.Origin) {
	if meta.Forget(); meta.Type == model.Directory {
		meta.Unlist(origin, nil)
	}
}

// unsettle marks in files where ours, its node at a path, differs from another outcome's.
func unsettle(files *tree.Tree, at string, ours, theirs *tree.Node, origin *model.Origin) {
	if ours == theirs {
		return
	}
	files.Update(at, func(meta *tree.Meta) {
		if theirs == nil || ours.Type != theirs.Type {
			forget(meta, origin)
		} else if theirs.Unsettled || ours.Mode != theirs.Mode || ours.UID != theirs.UID || ours.GID != theirs.GID {
			meta.Or(theirs.Meta)
		}
		if theirs != nil && ours.IsDir() {
			mayHoldEither(meta, ours, theirs, origin)
		}
		if theirs != nil && !sameText(ours, theirs) {
			meta.Content, meta.Size = nil, max(meta.Size, 1)
		}
	})
	for _, name := range ours.Names() {
		var other *tree.Node
		if theirs != nil {
			other = theirs.Child(name)
		}
		unsettle(files, path.Join(at, name), ours.Child(name), other, origin)
	}
}

// mayHoldEither says that a directory may hold what another outcome has in it, and is sure of a program only if both are.
func mayHoldEither(meta *tree.Meta, ours, theirs *tree.Node, origin *model.Origin) {
	if theirs.Unlisted != nil {
		meta.Unlist(theirs.Unlisted, theirs.Unseen)
	}
	if slices.ContainsFunc(theirs.Names(), func(name string) bool { return ours.Child(name) == nil }) {
		meta.Unlist(origin, nil)
	}
	meta.ChangeUnseen(func(u *tree.Unseen) {
		u.Programs = slices.DeleteFunc(slices.Clone(ours.Unseen.Value().Programs), func(name string) bool {
			return !slices.Contains(theirs.Unseen.Value().Programs, name)
		})
	})
}

// dropUnnamed removes the entries of node whose names are not known, and says so of their directory.
func dropUnnamed(files *tree.Tree, at string, node, before *tree.Node, origin *model.Origin) {
	if node == before {
		return
	}
	for _, name := range node.Names() {
		var earlier *tree.Node
		if before != nil {
			earlier = before.Child(name)
		}
		if proc.Known(name) {
			dropUnnamed(files, path.Join(at, name), node.Child(name), earlier, origin)
			continue
		}
		files.Remove(path.Join(at, name))
		files.Update(at, func(meta *tree.Meta) { meta.Unlist(origin, nil) })
	}
}

// sameText compares content that a run has written. Content from a store is as it was.
func sameText(a, b *tree.Node) bool {
	textA, okA := a.Content.(tree.Text)
	textB, okB := b.Content.(tree.Text)
	return okA == okB && string(textA) == string(textB)
}
