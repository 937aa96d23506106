package source

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// Rerendering is the units of a scan as they render with drafts in place of some files.
// A deployer's own object is rendered again first, however many others lead to it.
type Rerendering struct {
	drafts document.Drafts
	done   map[*Unit]Rerendered
}

// Rerendered is one unit of a Rerendering.
type Rerendered struct {
	Unit    *Unit // with the settings that its deployer now gives it
	Objects []*document.Node
}

// NewRerendering returns a Rerendering with drafts, which must not change while it is in use.
func NewRerendering(drafts document.Drafts) *Rerendering {
	return &Rerendering{drafts, map[*Unit]Rerendered{}}
}

// Reading returns the units that one of some files goes into, or that a deployer leads to from such a unit. It takes their real paths.
func (inv *Inventory) Reading(files []string) []*Unit {
	var reads func(u *Unit) bool
	reads = func(u *Unit) bool {
		d := u.Deployer
		return slices.ContainsFunc(files, u.mayRead) ||
			d != nil && (d.Parent != nil && reads(d.Parent) || d.Parent == nil && slices.Contains(files, document.RealPath(d.File)))
	}
	return slices.DeleteFunc(slices.Clone(inv.units), not(reads))
}

// mayRead knows more than the files that were used, in the directory that the unit's deployer names: a new file, and all of a chart.
// Any other file there is often another deployer's, as when one Kustomization lists those of all the applications below it.
func (u *Unit) mayRead(name string) bool {
	d := u.Deployer
	return slices.Contains(u.uses, name) ||
		d != nil && d.dir != "" && strings.HasPrefix(name, d.dir+string(filepath.Separator)) && (u.Release != nil || !exists(name))
}

// Files returns the real paths of the files that the unit was rendered from.
func (u *Unit) Files() []string { return u.uses }

// Of returns a unit that a deployer, kustomize or Helm renders.
func (r *Rerendering) Of(unit *Unit) (again Rerendered, err error) {
	if again, ok := r.done[unit]; ok {
		return again, nil
	}
	switch again.Unit = unit; {
	case unit.Deployer != nil:
		again, err = r.deploy(unit)
	case unit.Kustomization != nil:
		var output kustomize.Output
		output, err = unit.Kustomization.Render(r.drafts)
		for _, made := range output.Objects {
			again.Objects = append(again.Objects, made.Node)
		}
	case unit.Release != nil:
		var output helm.Output
		output, err = unit.Release.Render(r.drafts)
		for _, made := range output.Objects {
			again.Objects = append(again.Objects, made.Node)
		}
	}
	if err == nil {
		r.done[unit] = again
	}
	return again, err
}

func (r *Rerendering) deploy(unit *Unit) (Rerendered, error) {
	node, err := r.declaration(unit.Deployer)
	if err != nil {
		return Rerendered{}, err
	}
	drafts := r.draftsFor(unit)
	if len(drafts) == 0 && node.Equal(unit.Deployer.Object) {
		return Rerendered{unit, unit.Deployer.rendered}, nil
	}
	return unit.Deployer.recent.get(node, drafts, func() (Rerendered, error) { return unit.Deployer.renderAs(node, r.drafts) })
}

func (r *Rerendering) draftsFor(unit *Unit) document.Drafts {
	drafts := maps.Clone(r.drafts)
	maps.DeleteFunc(drafts, func(name string, _ []byte) bool { return !unit.mayRead(name) })
	return drafts
}

func (d *Deployer) renderAs(node *document.Node, drafts document.Drafts) (Rerendered, error) {
	changed := d.from
	changed.node, changed.drafts = node, drafts
	pieces := changed.render()
	if d.index >= len(pieces) || pieces[d.index].unit == nil {
		return Rerendered{}, fmt.Errorf("%s no longer renders", d)
	}
	p := pieces[d.index]
	if len(p.objects.Problems) > d.problems {
		return Rerendered{}, errors.New(p.objects.Problems[d.problems].Message)
	}
	return Rerendered{p.unit, p.unit.Deployer.rendered}, nil
}

// recentRenderings keeps a plan from rendering every release that it has changed again for each one that it changes next.
type recentRenderings struct {
	mutex sync.Mutex
	known []knownRendering
}

type knownRendering struct {
	node   *document.Node
	drafts document.Drafts
	Rerendered
}

func (r *recentRenderings) get(node *document.Node, drafts document.Drafts, render func() (Rerendered, error)) (Rerendered, error) {
	const kept = 3
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i, known := range r.known {
		if known.node.Equal(node) && maps.EqualFunc(known.drafts, drafts, bytes.Equal) {
			r.known = slices.Insert(slices.Delete(r.known, i, i+1), 0, known)
			return known.Rerendered, nil
		}
	}
	again, err := render()
	if err == nil {
		r.known = slices.Insert(r.known[:min(len(r.known), kept-1)], 0, knownRendering{node, drafts, again})
	}
	return again, err
}

// declaration returns a deployer's object as its parent renders it now, or as its file has it.
func (r *Rerendering) declaration(d *Deployer) (*document.Node, error) {
	var candidates []*document.Node
	if d.Parent != nil {
		parent, err := r.Of(d.Parent)
		if err != nil {
			return nil, err
		}
		candidates = parent.Objects
	} else if content := r.drafts[document.RealPath(d.File)]; content == nil {
		return d.Object, nil
	} else {
		candidates, _ = document.ParseAll(input.WithLF(input.Text(content))) // a broken document has been reported
	}
	for _, candidate := range candidates {
		for _, node := range append(candidate.All("items"), candidate) {
			if node.Text("kind") == d.Kind && node.Text("metadata", "name") == d.Name && node.Text("metadata", "namespace") == d.Object.Text("metadata", "namespace") {
				return node, nil
			}
		}
	}
	if d.Parent == nil || len(r.draftsFor(d.Parent)) > 0 {
		return nil, fmt.Errorf("%s is no longer there", d)
	}
	return d.Object, nil // it is in a Template, or in a file with other data
}
