// Package edit writes a remedy's typed edits to wherever its workload came
// from: a manifest, an overlay, a chart's values, a Dockerfile, or a command.
package edit

import (
	"cmp"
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
	Name     string             // of that image or Dockerfile
	Remedy   result.Remedy
	Tree     *Tree // the same for all the choices of a plan
	// Images has the image of each of the remedy's ImageEdits, by ImageEdit.Image,
	// as it was before any change.
	Images map[string]*imagescan.Image
	// Amended says that edits to images were taken out of the remedy, and written as new images.
	Amended bool
}

// Options say where edits go.
type Options struct {
	// Overlay is a directory for a new kustomize overlay. It gets the edits to
	// workloads, and the kustomizations that render them stay as they are. Where
	// there are several of those, each gets an overlay in a subdirectory.
	Overlay string
	// InPlace says that the files serve only OpenShift, so an edit that would harm a workload elsewhere may go into them.
	InPlace bool
}

// Plan works out the changes that carry out the choices. It writes nothing.
//
// A choice is carried out whole or not at all. Those that cannot be are in the
// changeset's Skipped, and the error is set only if that leaves none.
func Plan(choices []Choice, opts Options) (*Changeset, error) {
	var remaining []*Choice
	tree := &Tree{Inventory: source.New(), Targets: []string{"."}}
	for i := range choices {
		remaining, tree = append(remaining, &choices[i]), cmp.Or(choices[i].Tree, tree)
	}
	if opts.Overlay != "" {
		tree = tree.with(opts.Overlay)
	}
	var skipped []result.Problem
	var reasons []error
	refused := map[*Choice]error{}
	for {
		p := &planner{opts: opts, tree: tree, drafts: map[string]*draft{}, scripts: map[string]bool{}, outcomes: map[*Choice]Outcome{}, failed: map[*Choice]error{}}
		p.planWithResources(remaining)
		if len(p.failed) == 0 {
			changes := p.changeset(remaining)
			if changes.Skipped, changes.Refused = skipped, refused; len(remaining) > 0 {
				return changes, nil
			}
			return changes, errors.Join(reasons...)
		}
		// Starting again is the plainest way to take back half of a choice.
		remaining = slices.DeleteFunc(remaining, func(c *Choice) bool {
			if p.failed[c] == nil {
				return false
			}
			refused[c] = p.failed[c]
			reason := fmt.Errorf("%s cannot be fixed here: %w", c, p.failed[c])
			reasons, skipped = append(reasons, reason), append(skipped, result.Problem{Source: c.source(), Message: reason.Error()})
			return true
		})
	}
}

func (c *Choice) String() string {
	if c.Workload != nil {
		return c.Workload.String()
	}
	return cmp.Or(c.Name, "the image")
}

func (c *Choice) source() result.Source {
	if c.Workload == nil {
		return result.Source{}
	}
	return c.Workload.Origin.Locate(nil)
}

func (c *Choice) changesPod() bool {
	return c.Remedy.NeedsPod() || len(c.Remedy.ConfigMaps) > 0
}

// planner holds one attempt at a changeset.
type planner struct {
	opts         Options
	tree         *Tree
	exports      bool // the new files are for another cluster than the one that was scanned
	severalBases bool // so that each gets a directory of its own in Options.Overlay

	drafts    map[string]*draft // by real path
	undo      []func()          // takes back each change to a draft
	scripts   map[string]bool   // the texts that edits to ConfigMaps have made
	commands  []string
	fragments []string
	notes     []result.Note
	outcomes  map[*Choice]Outcome
	failed    map[*Choice]error
}

func (p *planner) plan(choices []*Choice) {
	var bases []string
	work := map[writer][]*Choice{}
	for _, c := range choices {
		switch w := c.writer(); {
		case !c.changesPod():
		case w == nil:
			p.fail(errors.New("fix cannot write to its kind of source"), c)
		default:
			work[w], bases = append(work[w], c), append(bases, c.directory())
		}
	}
	p.severalBases = len(slices.Compact(bases)) > 1
	for _, w := range writers {
		w.write(p, work[w])
	}
	p.editImages(choices)
	for _, c := range choices {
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

// anyFailed reports whether the plan will start again without one of the choices.
func (p *planner) anyFailed(choices []*Choice) bool {
	return slices.ContainsFunc(choices, func(c *Choice) bool { return p.failed[c] != nil })
}

func (p *planner) note(source result.Source, format string, args ...any) {
	if note := (result.Note{Source: source, Message: fmt.Sprintf(format, args...)}); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *planner) noteOn(file, format string, args ...any) {
	p.note(result.Source{File: file}, format, args...)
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

// divide returns the items that pass a test, and the others.
func divide[T any](items []T, test func(T) bool) (passing, others []T) {
	for _, item := range items {
		if test(item) {
			passing = append(passing, item)
		} else {
			others = append(others, item)
		}
	}
	return passing, others
}
