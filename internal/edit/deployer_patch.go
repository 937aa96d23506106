package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// editKustomized carries out the choices for what a deployer has kustomize render.
func (all *deployed) editKustomized(unit *source.Unit) error {
	choices := all.choices[unit]
	attempts := []func() error{func() error { return all.prove(unit, func() error { return nil }) }} // an edit for another unit may have done it
	if slices.ContainsFunc(choices, all.isAskedOfOthers) {                                           // one edit to a base, in place of the same patch for each that builds on it
		attempts = append(attempts, func() error { return all.prove(unit, func() error { return all.editResources(unit, true) }) })
	}
	// With each way of patching, first with the resources that are the unit's own changed where they are written.
	for _, resourcesToo := range []bool{true, false} {
		for _, asJSON := range []bool{false, true} {
			for i := range all.patchLists(unit, unit, choices[0].source().File) {
				attempts = append(attempts, func() error {
					return all.prove(unit, func() error { return all.patchKustomized(unit, i, resourcesToo, asJSON) })
				})
			}
		}
	}
	return first(attempts...)
}

// isAskedOfOthers reports whether another unit has a choice for the resource that a choice's workload starts as.
func (all *deployed) isAskedOfOthers(c *Choice) bool {
	at := c.source()
	isSame := func(other *Choice) bool { return other.source().File == at.File && other.source().Line == at.Line }
	for unit, choices := range all.choices {
		if unit != c.unit() && slices.ContainsFunc(choices, isSame) {
			return true
		}
	}
	return false
}

// editResources changes those of a unit's resources that it can where they are written.
func (all *deployed) editResources(unit *source.Unit, sharedToo bool) error {
	flaws, err := all.flaws(source.NewRerendering(all.changed()), unit)
	for _, c := range all.choices[unit] {
		own, _ := divide(flaws, func(f flaw) bool { return f.object == c.objectName() })
		if len(own) > 0 && (isOwnResource(unit.Kustomization.Dir, c.source().File) || slices.ContainsFunc(own, flaw.editsText) || sharedToo && all.isAskedOfOthers(c)) {
			_ = all.try(func() error { return all.editResource(c, own) }) // a patch does what is left, or the proof fails
		}
	}
	return err
}

func (all *deployed) patchKustomized(unit *source.Unit, list int, resourcesToo, asJSON bool) error {
	if resourcesToo {
		if err := all.editResources(unit, false); err != nil {
			return err
		}
	}
	return all.eachPatch(unit, asJSON, func(c *Choice, entry *document.Node) error {
		lists := all.patchLists(unit, unit, c.source().File)
		return lists[min(list, len(lists)-1)](escaperFor(unit)(entry))
	})
}

// editsText reports whether a flaw is in a command or a script, which no patch may repeat.
func (f flaw) editsText() bool {
	return f.have != nil && f.want != nil && (isCommand(f.path) || f.object.kind == "ConfigMap")
}

func (all *deployed) editResource(c *Choice, flaws []flaw) error {
	fields := slices.Clone(c.Remedy.Fields)
	for i, field := range fields {
		if value, err := document.ParseJSON(field.Value); err == nil {
			fields[i].Value = escaperFor(c.unit())(value).JSON()
		}
	}
	return all.editWritten(c.unit(), c.source().File, c.rendered().Object, func(object *document.Node) error {
		if c.unit().Deployer.Substitutes && slices.ContainsFunc(flaws, flaw.editsText) && bytes.Contains(object.JSON(), []byte("${")) {
			return errors.New("the edit would put a variable's value in its place")
		}
		return podTemplate{root: object.Get(c.Workload.TemplateKeys()...)}.apply(fields)
	})
}

// eachPatch passes on a patch for each of a unit's workloads that is not yet as its choice wants.
func (all *deployed) eachPatch(unit *source.Unit, asJSON bool, add func(c *Choice, entry *document.Node) error) error {
	scan := source.NewRerendering(all.changed())
	flaws, flawsErr := all.flaws(scan, unit)
	have, haveErr := objectsOf(scan, unit)
	want, wantErr := all.wanted(unit)
	if err := errors.Join(flawsErr, haveErr, wantErr); err != nil {
		return err
	}
	if i := slices.IndexFunc(flaws, flaw.editsText); i >= 0 {
		return refusal{fmt.Errorf("a patch would copy %s of %s/%s, which may hold a secret; change that by hand where it is written",
			flaws[i].path, flaws[i].object.kind, flaws[i].object.name)}
	}
	for _, c := range all.choices[unit] {
		name := c.objectName()
		var own []difference
		for _, f := range flaws {
			if f.object == name {
				own = append(own, f.difference)
			}
		}
		if len(own) == 0 || have[name] == nil {
			continue
		}
		patch := mergePatch(unit, want[name], own)
		if asJSON {
			patch = jsonPatch(have[name], want[name])
		}
		if err := add(c, patchEntry(unit, have, name, patch)); err != nil {
			return err
		}
	}
	return nil
}
