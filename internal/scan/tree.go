package scan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// tree returns the files that the scan was pointed at, which are those that a remedy may change.
func (s *Scan) tree() *edit.Tree {
	targets, _ := classify(s.Config.Targets) // Load has checked them
	tree := &edit.Tree{Inventory: s.Inventory, Named: slices.Clone(s.Config.Files.Values)}
	for _, target := range targets.paths {
		if base := filepath.Base(target); kustomize.IsFile(base) || base == helm.ChartFile {
			target = filepath.Dir(target)
		}
		if target != source.Stdin {
			tree.Targets = append(tree.Targets, target)
		}
	}
	if len(tree.Targets) < len(s.Config.Targets) || len(tree.Targets) == 0 {
		tree.NewFiles = "." // what is made for an image, or for a cluster, has no other place
	}
	if s.client != nil && s.client.Target.Leaving {
		tree.Named = append(tree.Named, edit.ExportDir)
	}
	for _, link := range s.Config.Builds.Dockerfiles {
		tree.Named = append(tree.Named, link.To, cmp.Or(s.Config.Builds.Context, filepath.Dir(link.To)))
	}
	if s.Config.Builds.Context != "" {
		tree.Named = append(tree.Named, s.Config.Builds.Context)
	}
	return tree
}

// LacksImage reports whether an image that the subject runs was to be read, and was not.
func (s Subject) LacksImage() bool {
	return s.Inputs.Images != nil && slices.ContainsFunc(s.Outcome().Containers, func(c *facts.Container) bool { return c.Model == nil })
}
