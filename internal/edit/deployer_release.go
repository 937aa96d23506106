package edit

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// editRelease carries out the choices for a chart that a deployer installs, without a change to the chart.
func (all *deployed) editRelease(unit *source.Unit) error {
	if all.prove(unit, func() error { return nil }) == nil { // an edit for another unit has done it
		return nil
	}
	found, err := all.findValues(unit)
	if err != nil {
		return err
	}
	tolerated := maps.Clone(all.tolerated)
	maps.Copy(all.tolerated, found.tolerated)
	if unit.Application != nil {
		err = all.editApplication(unit, found)
	} else {
		err = all.editHelmRelease(unit, found.changes)
	}
	if err != nil {
		all.tolerated = tolerated
	}
	return err
}

// editHelmRelease sets the values that mend something, and adds a post-renderer for the rest.
func (all *deployed) editHelmRelease(unit *source.Unit, changes []valueChange) error {
	var attempts []func() error
	for _, at := range all.places(unit.Deployer, unit) {
		attempt := func(changes []valueChange, asJSON bool) {
			attempts = append(attempts, func() error {
				return all.prove(unit, func() error {
					if err := at(setReleaseValues(changes)); err != nil {
						return err
					}
					return all.addPostRenderer(unit, at, asJSON)
				})
			})
		}
		if len(changes) > 0 {
			attempt(changes, false)
			attempt(changes, true)
		}
		attempt(nil, false)
		attempt(nil, true)
	}
	if err := first(attempts...); err != nil {
		return fmt.Errorf("%s cannot take the change: %w", unit.Deployer, err)
	}
	return nil
}

// setReleaseValues writes no null: the API server drops one that replaces a value, and Helm never sees it.
func setReleaseValues(changes []valueChange) amendment {
	return func(object *document.Node, escape escaper) error {
		values := object.Get("spec", "values").Clone()
		if values == nil {
			values = document.NewMapping()
		}
		for _, change := range changes {
			if change.removes() {
				change.deleteFrom(values)
			} else if err := change.setIn(values, escape); err != nil {
				return err
			}
		}
		setOrDelete(object.Get("spec"), "values", values)
		return nil
	}
}

func setOrDelete(mapping *document.Node, key string, value *document.Node) {
	switch {
	case mapping == nil:
	case !value.IsEmpty():
		mapping.Set(value, key)
	case !mapping.Get(key).IsEmpty():
		mapping.Delete(mapping.Get(key))
	}
}

func (all *deployed) addPostRenderer(unit *source.Unit, at place, asJSON bool) error {
	patches := document.NewList()
	err := all.eachPatch(unit, asJSON, func(c *Choice, entry *document.Node) error {
		if c.rendered().Object.Get("metadata", "annotations", "helm.sh/hook") != nil {
			all.note(c.source(), "%s is a hook, which a post-renderer reaches only from Flux 2.8", c)
		}
		patches.Append(entry)
		return checkNoSecret(unit, entry)
	})
	if err != nil || patches.IsEmpty() {
		return err
	}
	return at(func(object *document.Node, escape escaper) error {
		return appendAt(object, document.NewMapping().Set(escape(patches), "kustomize", "patches"), "spec", "postRenderers")
	})
}

// editApplication sets values in one of the Application's values files, or else in the Application itself.
func (all *deployed) editApplication(unit *source.Unit, found foundValues) error {
	if found.left != nil {
		return found.left
	}
	var attempts []func() error
	attempt := func(change func(explicit bool) error) {
		for _, explicit := range []bool{false, true} {
			if !explicit || slices.ContainsFunc(found.changes, valueChange.removes) {
				attempts = append(attempts, func() error { return all.prove(unit, func() error { return change(explicit) }) })
			}
		}
	}
	for _, file := range all.valuesFilesOf(unit) {
		attempt(func(explicit bool) error { return all.setInFile(unit, file, found.changes, explicit) })
	}
	places := all.places(unit.Deployer, unit)
	for _, at := range places {
		for _, set := range []argoValues{setInline, setParameters} {
			attempt(func(explicit bool) error {
				return at(func(object *document.Node, escape escaper) error {
					settings := sourceOf(object, unit.Application)
					if settings == nil {
						return errNotWrittenOut
					}
					return set.apply(settings, found.changes, explicit, escape)
				})
			})
		}
	}
	for _, at := range places {
		attempt(func(explicit bool) error { return all.addFileForEach(unit, at, found.changes, explicit) })
	}
	err := first(attempts...)
	if err == nil {
		return nil
	}
	if errors.Is(err, errNotWrittenOut) {
		err = fmt.Errorf("no file writes out %s", unit.Deployer)
	}
	return fmt.Errorf("set %s in the values of %s by hand, or give it a values file of its own: %w", describe(found.changes), unit.Deployer, err)
}
