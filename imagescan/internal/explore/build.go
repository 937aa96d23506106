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
		files.Or(other.Files, origin, 0)
	}
	dropUnnamed(files, "/", files.Fork().Root(), image.Root(), origin)
	for _, at := range kernel.SystemDirs {
		files.Remove(at)
		files.Graft(at, image, at)
	}
	if slices.ContainsFunc(e.outcomes, func(o outcome) bool { return o.Exhausted() || o.HasBlindSpot(model.BlindSyntax) }) {
		_ = files.Walk("/", func(at string, _ *tree.Node) error {
			files.Update(at, func(meta *tree.Meta) {
				if meta.Forget(); meta.Type == model.Directory {
					meta.Unlist(origin, nil)
				}
			})
			return nil
		})
	}
	return files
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
