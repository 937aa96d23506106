package edit

import (
	"errors"
	"fmt"
	"path"
	"slices"
)

// edit carries out each choice by the first method that works for it. Rendering is slow, so one rendering
// tries a method for every choice, and the choices are divided only where it does not show which are to blame.
func (o *overlay) edit(choices []*Choice) {
	methods, spent := map[*Choice]int{}, map[*Choice]error{}
	for left := choices; len(left) > 0; {
		var blamed map[*Choice]error
		err := o.try(func() (err error) {
			blamed, err = o.prove(left, func(c *Choice) overlayMethod { return overlayMethods[methods[c]] })
			return err
		})
		if err == nil {
			break
		}
		for _, c := range left {
			reason := blamed[c]
			if len(blamed) == 0 {
				reason = err
			}
			if reason == nil {
				continue
			}
			if methods[c]++; methods[c] == len(overlayMethods) {
				spent[c] = reason
			}
		}
		if half := len(choices) / 2; len(blamed) == 0 && len(spent) > 0 && half > 0 {
			o.edit(choices[:half])
			o.edit(choices[half:])
			return
		}
		left = slices.DeleteFunc(slices.Clone(left), func(c *Choice) bool { return spent[c] != nil })
	}
	if len(spent) > 0 && len(spent) < len(choices) { // they may have been blamed for another's edit
		o.edit(slices.DeleteFunc(slices.Clone(choices), func(c *Choice) bool { return spent[c] == nil }))
		return
	}
	for c, reason := range spent {
		o.fail(o.noMethod(reason), c)
	}
}

// patchAsWritten spares a new overlay on plain files its first rendering, which takes seconds if they are long. They nearly
// always render as they are written, and the rendering of the patches shows whether they do. If not, it changes nothing.
func (o *overlay) patchAsWritten(choices []*Choice) (done bool) {
	if len(o.onlyFiles) == 0 {
		return false
	}
	o.now, o.onManifests = rendering{}, true
	return o.try(func() error {
		for _, name := range o.onlyFiles {
			file, err := o.read(name)
			if err != nil {
				return err
			}
			for _, d := range openManifest(file).documents {
				if object := d.root(); object != nil {
					o.now.add(object)
				}
			}
		}
		_, err := o.prove(choices, func(*Choice) overlayMethod { return (*overlay).addNamedMergePatch })
		return err
	}) == nil
}

// noMethod words why a choice cannot be carried out, given why the last method failed.
func (o *overlay) noMethod(err error) error {
	if _, refused := errors.AsType[refusal](err); refused {
		return err
	}
	if !errors.Is(err, errCopiesSecret) {
		err = fmt.Errorf("no patch in %s has the wanted effect: %w", o.Dir, err)
	}
	if o.isComponent {
		err = fmt.Errorf("%w; a component runs before its kustomization's own patches, so make the directory above %s the target, or pass --overlay DIR", err, path.Dir(o.Dir))
	}
	return err
}

var errBlamed = errors.New("some of the edits failed")

// prove drafts each choice by its method, and renders them all. With its error go the choices that are known to have failed.
func (o *overlay) prove(choices []*Choice, methodOf func(*Choice) overlayMethod) (blamed map[*Choice]error, err error) {
	defer o.discard()
	blamed = map[*Choice]error{}
	wanted, err := o.now.with(choices...)
	if err != nil {
		return nil, err
	}
	granted := map[*Choice]bool{}
	for _, c := range choices {
		have, want := o.now[c.objectName()], wanted[c.objectName()]
		written := want.Clone()
		if granted[c], err = o.addObjects(c, written, want); err == nil && len(differences(nil, have, want)) > 0 {
			err = methodOf(c)(o, c, have, written)
		}
		if err != nil {
			blamed[c] = err
		}
	}
	if len(blamed) > 0 {
		return blamed, errBlamed
	}
	got, err := o.render()
	if err != nil {
		return nil, err
	}
	for _, c := range choices {
		err := got.check(rendering{c.objectName(): wanted[c.objectName()]})
		if err == nil && granted[c] {
			err = got.checkGrant(c, o.now)
		}
		if err != nil {
			blamed[c] = err
		}
	}
	if len(blamed) > 0 {
		return blamed, errBlamed
	}
	if err = got.check(wanted); err == nil {
		o.now = got
	}
	return nil, err
}
