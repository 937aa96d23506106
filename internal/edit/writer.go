package edit

import (
	"slices"

	"github.com/sccfit/sccfit/internal/workload"
)

// writer carries out choices for one kind of source. To add one, implement this, and list it in writers.
type writer interface {
	// directory returns where new files go that belong with a choice's workload, or "" if that is from another kind of source.
	directory(c *Choice) string
	// write drafts the changes to the workloads, and fails each choice that it cannot carry out whole.
	write(p *planner, choices []*Choice)
}

// writers lists them all. Manifests come first, while their documents are still where they were read.
var writers = []writer{manifestWriter{}, deployerWriter{}, kustomizeWriter{}, chartWriter{}, clusterWriter{}, fragmentWriter{}}

func (c *Choice) writer() writer {
	if i := slices.IndexFunc(writers, func(w writer) bool { return w.directory(c) != "" }); i >= 0 {
		return writers[i]
	}
	return nil
}

func (c *Choice) directory() string {
	if w := c.writer(); w != nil {
		return w.directory(c)
	}
	return "."
}

// origin is nil for a bare image or Dockerfile.
func (c *Choice) origin() workload.Origin {
	if c.Workload == nil {
		return nil
	}
	return c.Workload.Origin
}
