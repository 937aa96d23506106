package edit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

func objectsOf(scan *source.Rerendering, unit *source.Unit) (rendering, error) {
	again, err := scan.Of(unit)
	objects := rendering{}
	for _, object := range again.Objects {
		objects.add(object)
	}
	return objects, err
}

// now returns a unit's objects with the drafts so far.
func (all *deployed) now(unit *source.Unit) (rendering, error) {
	return objectsOf(source.NewRerendering(all.changed()), unit)
}

// wanted returns a unit's objects as its choices want them.
func (all *deployed) wanted(unit *source.Unit) (rendering, error) {
	objects, err := objectsOf(all.original, unit)
	if err != nil {
		return nil, err
	}
	return all.withChoices(objects, unit)
}

func (all *deployed) withChoices(objects rendering, unit *source.Unit) (rendering, error) {
	wanted, err := objects.with(all.choices[unit]...)
	for _, c := range all.choices[unit] {
		for _, script := range c.Remedy.ConfigMaps {
			if name, found := wanted.find("ConfigMap", script.Name, c.Workload); found && unit.Release != nil {
				after, ok := script.Apply(wanted[name].Text("data", script.Key))
				if !ok {
					return nil, byHand(script, errNotWrittenOut)
				}
				wanted[name] = wanted[name].Clone().Set(document.NewString(after), "data", script.Key)
			}
		}
	}
	return wanted, err
}

func (all *deployed) flawsOf(name objectName, have, want *document.Node) (flaws []flaw) {
	for _, d := range differences(nil, have, want) {
		if f := (flaw{name, d}); !all.tolerated[f.id()] {
			flaws = append(flaws, f)
		}
	}
	return flaws
}

// flaws returns the ways in which the objects that a unit's choices change are not yet as they want.
func (all *deployed) flaws(scan *source.Rerendering, unit *source.Unit) (flaws []flaw, err error) {
	was, wasErr := objectsOf(all.original, unit)
	have, haveErr := objectsOf(scan, unit)
	want, wantErr := all.wanted(unit)
	for _, name := range want.names() {
		if want[name] != was[name] {
			flaws = append(flaws, all.flawsOf(name, have[name], want[name])...)
		}
	}
	return flaws, errors.Join(wasErr, haveErr, wantErr)
}

// prove keeps a change if a unit then renders as its choices want, nothing that any unit renders has changed unasked,
// and all that share an edited file need the change.
// added are the objects that it is meant to add.
func (all *deployed) prove(unit *source.Unit, change func() error, added ...*document.Node) error {
	old := all.changed()
	return all.try(func() error {
		if err := change(); err != nil {
			return err
		}
		drafts := all.changed()
		before, after := source.NewRerendering(old), source.NewRerendering(drafts)
		flaws, err := all.flaws(after, unit)
		if err != nil {
			return err
		}
		if len(flaws) > 0 {
			return fmt.Errorf("when it is rendered again, %s of %s/%s is not as it should be", flaws[0].path, flaws[0].object.kind, flaws[0].object.name)
		}
		edited := slices.DeleteFunc(slices.Collect(maps.Keys(drafts)), func(name string) bool { return bytes.Equal(old[name], drafts[name]) })
		readers := all.tree.Inventory.Reading(edited)
		for _, other := range readers {
			if err := all.checkUnharmed(other, before, after, readers, added); err != nil {
				return refusal{fmt.Errorf("the edit that does it would change %s too: %w", other.Name, err)}
			}
		}
		return all.checkNeededByAll(unit, edited, before, after, readers)
	})
}

// checkNeededByAll refuses an edit to a file that another unit is built from too, unless that one needs all that it mends.
// Rendering alone does not show this: the other's own patch or values may hide the edit, until someone changes those.
func (all *deployed) checkNeededByAll(unit *source.Unit, edited []string, before, after *source.Rerendering, readers []*source.Unit) error {
	mended, err := all.flaws(before, unit)
	for _, sharer := range readers {
		file := slices.IndexFunc(sharer.Files(), func(name string) bool { return slices.Contains(edited, name) })
		if file < 0 || leadsTo(sharer, unit) {
			continue
		}
		unneeded := slices.Clone(mended)
		for _, other := range readers {
			if leadsTo(sharer, other) {
				unneeded = slices.DeleteFunc(unneeded, all.neededBy(other, before, after))
			}
		}
		if len(unneeded) > 0 {
			return refusal{fmt.Errorf("%s reads %s too, and does not need the change", sharer.Name, shortPath(sharer.Files()[file]))}
		}
	}
	return err
}

// neededBy returns the test of whether a unit has a flaw like another unit's: one that the same edit mends, or that wants the same value.
func (all *deployed) neededBy(unit *source.Unit, before, after *source.Rerendering) func(flaw) bool {
	had, _ := all.flaws(before, unit) // a unit that does not render needs nothing
	left, _ := all.flaws(after, unit)
	return func(theirs flaw) bool {
		return slices.ContainsFunc(had, func(own flaw) bool {
			isLeft := slices.ContainsFunc(left, func(f flaw) bool { return f.id() == own.id() })
			return own.object.kind == theirs.object.kind && slices.Equal(own.path, theirs.path) &&
				(!isLeft || own.object.name == theirs.object.name && own.want.Equal(theirs.want))
		})
	}
}

// leadsTo reports whether a unit is another, or deploys it, however indirectly.
func leadsTo(unit, other *source.Unit) bool {
	for other != nil && other != unit && other.Deployer != nil {
		other = other.Deployer.Parent
	}
	return other == unit
}

func (all *deployed) checkUnharmed(unit *source.Unit, before, after *source.Rerendering, units []*source.Unit, added []*document.Node) error {
	old, _ := before.Of(unit)
	if now, _ := after.Of(unit); now.Unit == old.Unit && now.Unit != nil && unit.Deployer != nil { // it is the very same rendering
		return nil
	}
	was, wasErr := objectsOf(before, unit)
	is, isErr := objectsOf(after, unit)
	want, wantErr := all.wanted(unit)
	if wasErr != nil { // it was not judged either
		return nil //nolint:nilerr // nothing is known to change
	}
	if err := errors.Join(isErr, wantErr); err != nil {
		return err
	}
	both := maps.Clone(was)
	maps.Copy(both, is)
	for _, name := range both.names() {
		// What a deployer's object changes shows in its own units, if it has all of them.
		isShown := func(child *source.Unit) bool {
			d := child.Deployer
			return d != nil && d.Parent == unit && nameOf(d.Object) == name && !d.Partial
		}
		switch {
		case len(differences(nil, is[name], was[name])) == 0, slices.ContainsFunc(units, isShown):
		case was[name] == nil && len(added) > 0 && all.asksFor(unit, is[name]):
		case len(all.flawsOf(name, is[name], want[name])) > 0:
			return fmt.Errorf("%s/%s", name.kind, name.name)
		}
	}
	if d := unit.Deployer; d != nil && d.Partial && !maps.EqualFunc(was, is, (*document.Node).Equal) {
		return errors.New("it has more than the files show")
	}
	return nil
}

// asksFor reports whether a choice for a unit, or for one that it deploys, has an object among its new ones.
func (all *deployed) asksFor(unit *source.Unit, object *document.Node) bool {
	for other, choices := range all.choices {
		if leadsTo(unit, other) && slices.ContainsFunc(choices, func(c *Choice) bool { return c.adds(object) }) {
			return true
		}
	}
	return false
}

// first returns nil once an attempt works. Otherwise it returns the reason that tells the user most.
func first(attempts ...func() error) (reason error) {
	for _, attempt := range attempts {
		err := attempt()
		if err == nil {
			return nil
		}
		_, isRefusal := errors.AsType[refusal](err)
		if _, hasRefusal := errors.AsType[refusal](reason); reason == nil || isRefusal || !hasRefusal && !errors.Is(err, errNotWrittenOut) {
			reason = err
		}
	}
	return reason
}
