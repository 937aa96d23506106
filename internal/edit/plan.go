// Package edit writes a remedy's typed edits to wherever its workload came
// from: a manifest, an overlay, a chart's values, a Dockerfile, or a command.
package edit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// Choice is a remedy that is to be carried out.
type Choice struct {
	Workload *workload.Workload // nil for a bare image or Dockerfile
	Remedy   result.Remedy
	// Images has the image of each of the remedy's ImageEdits, by ImageEdit.Image,
	// as it was before any change.
	Images map[string]*imagescan.Image
}

// Options say where edits go.
type Options struct {
	// Overlay is a directory for a new kustomize overlay. It gets the edits to
	// workloads, and the kustomizations that render them stay as they are. Where
	// there are several of those, each gets an overlay in a subdirectory.
	Overlay string
}

// Plan works out the changes that carry out the choices. It writes nothing.
//
// A choice is carried out whole or not at all. Those that cannot be are in the
// changeset's Skipped, and the error is set only if that leaves none.
func Plan(choices []Choice, opts Options) (*Changeset, error) {
	var remaining []*Choice
	for i := range choices {
		remaining = append(remaining, &choices[i])
	}
	var skipped []result.Problem
	var reasons []error
	for {
		p := &planner{opts: opts, drafts: map[string]*FileChange{}, scripts: map[string]bool{}, failed: map[*Choice]error{}}
		p.plan(remaining)
		if len(p.failed) == 0 {
			changes := p.changeset()
			if changes.Skipped = skipped; len(remaining) > 0 {
				return changes, nil
			}
			return changes, errors.Join(reasons...)
		}
		// Starting again is the plainest way to take back half of a choice.
		remaining = slices.DeleteFunc(remaining, func(c *Choice) bool {
			if p.failed[c] == nil {
				return false
			}
			reason := fmt.Errorf("%s cannot be fixed here: %w", c, p.failed[c])
			reasons, skipped = append(reasons, reason), append(skipped, result.Problem{Source: c.source(), Message: reason.Error()})
			return true
		})
	}
}

func (c *Choice) String() string {
	switch {
	case c.Workload != nil:
		return c.Workload.String()
	case len(c.Remedy.Images) > 0:
		return c.Remedy.Images[0].Image
	}
	return "the image"
}

func (c *Choice) source() result.Source {
	if c.Workload == nil {
		return result.Source{}
	}
	return c.Workload.Origin.Locate(nil)
}

func (c *Choice) changesWorkload() bool {
	return c.Workload != nil && (len(c.Remedy.Fields) > 0 || c.Remedy.Grant != nil)
}

// planner holds one attempt at a changeset.
type planner struct {
	opts     Options
	drafts   map[string]*FileChange // by real path
	scripts  map[string]bool        // the texts that edits to ConfigMaps have made
	commands []string
	notes    []result.Note
	failed   map[*Choice]error
}

func (p *planner) plan(choices []*Choice) {
	var written, rendered []*Choice
	for _, c := range choices {
		if !c.changesWorkload() {
			continue
		}
		switch c.Workload.Origin.(type) {
		case *source.Written:
			written = append(written, c)
		case *source.Rendered:
			rendered = append(rendered, c)
		default:
			p.fail(p.patchLive(c), c)
		}
	}
	// Manifests come first, while their documents are still where they were read.
	for _, group := range groupBy(written, func(c *Choice) *FileChange { return p.open(c.written().File) }) {
		p.editManifest(group)
	}
	units := groupBy(rendered, func(c *Choice) *source.Unit { return c.rendered().Unit })
	for _, group := range units {
		if group[0].rendered().Unit.Release != nil {
			p.editValues(group)
		} else {
			p.editKustomization(group, len(units) > 1)
		}
	}
	p.editImages(choices)
	for _, c := range choices {
		for _, script := range c.Remedy.ConfigMaps {
			p.fail(p.editScript(c, script), c)
		}
		p.checkProject(c)
	}
}

// fail records err, if there is one, as the reason why the choices cannot be carried out.
func (p *planner) fail(err error, choices ...*Choice) {
	for _, c := range choices {
		if err != nil && p.failed[c] == nil {
			p.failed[c] = err
		}
	}
}

func (p *planner) note(source result.Source, format string, args ...any) {
	if note := (result.Note{Source: source, Message: fmt.Sprintf(format, args...)}); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *planner) command(command string) {
	if !slices.Contains(p.commands, command) {
		p.commands = append(p.commands, command)
	}
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		i, ok := index[key(item)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			index[key(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
