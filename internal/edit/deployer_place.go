package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// amendment changes a deployer's object. What it adds must go through escape, to arrive as it is meant.
type amendment func(object *document.Node, escape escaper) error

type escaper func(value *document.Node) *document.Node

// place drafts an amendment somewhere from which it reaches a deployer's object.
type place func(amendment) error

// escapeVariables keeps Flux from substituting in a value.
func escapeVariables(value *document.Node) *document.Node {
	value = value.Clone()
	value.Walk(func(node *document.Node) {
		node.Value = strings.NewReplacer("$$", "$$$$", "${", "$${").Replace(node.Value)
	})
	return value
}

// escaperFor returns the escaper for what a unit renders.
func escaperFor(unit *source.Unit) escaper {
	if unit != nil && unit.Deployer != nil && unit.Deployer.Substitutes {
		return escapeVariables
	}
	return (*document.Node).Clone
}

// places returns where a deployer's object can be changed for the choices of a unit: where it is written or
// patched, and then in what renders it. Each reaches fewer clusters than the one before, or as many.
func (all *deployed) places(d *source.Deployer, owner *source.Unit) (places []place) {
	if set := applicationSetOf(d); set != nil {
		for _, inSet := range all.places(set, owner) {
			places = append(places, func(amend amendment) error { return inSet(inTemplate(amend)) })
		}
		return places
	}
	parent, files := d.Parent, []string{d.File}
	if parent != nil && parent.Kustomization != nil {
		files = append(files, slices.DeleteFunc(slices.Clone(parent.Files()), func(name string) bool { return !source.IsManifest(name) || sameFile(name, d.File) })...)
	}
	for _, file := range files {
		if draft, err := all.read(file); file == d.File || err == nil && strings.Contains(input.Text(draft.After), d.Kind) {
			places = append(places, func(amend amendment) error {
				return all.editWritten(owner, file, d.Object, func(object *document.Node) error { return amend(object, escaperFor(parent)) })
			})
		}
	}
	if parent == nil || parent.Kustomization == nil {
		return places
	}
	for _, addPatch := range all.patchLists(parent, owner, d.File) {
		for _, asJSON := range []bool{false, true} {
			places = append(places, func(amend amendment) error {
				entry, err := all.patchFor(d, amend, asJSON)
				if err != nil || entry == nil {
					return err
				}
				return addPatch(entry)
			})
		}
	}
	return places
}

// patchFor returns an item of patches that amends a deployer's object, or nil if there is nothing to change.
// It names single values only, so that what is added to the object later still comes through.
func (all *deployed) patchFor(d *source.Deployer, amend amendment, asJSON bool) (*document.Node, error) {
	objects, err := all.now(d.Parent)
	name := nameOf(d.Object)
	if err != nil || objects[name] == nil {
		return nil, cmp.Or(err, errNotWrittenOut)
	}
	have, want := objects[name], objects[name].Clone()
	if err := amend(want, escaperFor(d.Parent)); err != nil || have.Equal(want) {
		return nil, err
	}
	if asJSON {
		keepMappings(have, want)
		return patchEntry(d.Parent, objects, name, jsonPatch(have, want)), nil
	}
	found := differences(nil, have, want)
	if slices.ContainsFunc(found, func(d difference) bool { return len(d.have.All()) > 0 || slices.ContainsFunc(d.path, isItem) }) {
		return nil, errNotWrittenOut // in a custom resource, kustomize would replace the list whole
	}
	return patchEntry(d.Parent, objects, name, mergePatch(d.Parent, want, found)), nil
}

func isItem(segment result.Segment) bool { return segment.Name != "" }

// keepMappings puts back, empty, the mappings that a change has taken out.
func keepMappings(have, want *document.Node) {
	for _, member := range have.All() {
		if member.Kind != document.Mapping || have.Kind != document.Mapping {
			continue
		}
		if want.Get(member.Key) == nil {
			want.Set(document.NewMapping(), member.Key)
		}
		keepMappings(member, want.Get(member.Key))
	}
}

// mergePatch returns the strategic merge patch that leads to one of a unit's objects.
func mergePatch(unit *source.Unit, want *document.Node, found []difference) *document.Node {
	patch := want.Only("apiVersion", "kind").Set(document.NewString(affixesOf(unit).unaffixed(want.Text("metadata", "name"))), "metadata", "name")
	for _, d := range found {
		addToMergePatch(patch, want, d)
	}
	return patch
}

// applicationSetOf returns the ApplicationSet that generates a deployer, or nil.
func applicationSetOf(d *source.Deployer) *source.Deployer {
	if d.Parent == nil || d.Parent.Deployer == nil || d.Parent.Deployer.Kind != source.ApplicationSet {
		return nil
	}
	return d.Parent.Deployer
}

// inTemplate makes an amendment of an Application one of the ApplicationSet that generates it.
func inTemplate(amend amendment) amendment {
	return func(set *document.Node, escape escaper) error {
		template := set.Get("spec", "template")
		if template == nil {
			return errNotWrittenOut
		}
		return amend(template, escape)
	}
}

// editWritten changes the object in a file that a rendered one started as.
func (all *deployed) editWritten(owner *source.Unit, file string, rendered *document.Node, change func(object *document.Node) error) error {
	if file == source.Stdin {
		return errNotWrittenOut
	}
	draft, err := all.read(file)
	if err != nil {
		return err
	}
	m := openManifest(draft)
	object := writtenAs(m, rendered)
	switch top, _, _ := strings.Cut(input.Text(draft.After), "apiVersion"); {
	case object == nil:
		return errNotWrittenOut
	case strings.Contains(top, "DO NOT EDIT"):
		return fmt.Errorf("%s is generated: %w", file, errNotWrittenOut)
	case !all.mayEdit(owner, file):
		return errOthersRead(file)
	}
	if err := change(object); err != nil {
		return err
	}
	return m.save()
}

func errOthersRead(file string) error {
	return refusal{fmt.Errorf("the change suits only OpenShift, and other clusters may read %s; pass --in-place if they do not", shortPath(document.RealPath(file)))}
}

// writtenAs finds a rendered object in a file. A prefix, a suffix or a variable may have changed its name.
func writtenAs(m *manifest, rendered *document.Node) *document.Node {
	name, namespace := rendered.Text("metadata", "name"), rendered.Text("metadata", "namespace")
	for _, matches := range []func(written objectName) bool{
		func(written objectName) bool { return written.name == name && written.namespace == namespace },
		func(written objectName) bool { return written.name == name },
		func(written objectName) bool {
			return strings.Contains(name, written.name) || source.HasPlaceholder(written.name)
		},
	} {
		if found := m.find(func(node *document.Node) bool {
			return node.Text("kind") == rendered.Text("kind") && node.Text("metadata", "name") != "" && matches(nameOf(node))
		}); found != nil {
			return found
		}
	}
	return nil
}

// patchLists returns the ways to add a patch to what kustomize renders for a unit: its deployer's own
// patches, and then those of the kustomization nearest to the file that the patched object is written in.
func (all *deployed) patchLists(unit, owner *source.Unit, written string) (lists []func(entry *document.Node) error) {
	checked := func(add func(entry *document.Node) error) {
		lists = append(lists, func(entry *document.Node) error {
			if err := checkNoSecret(owner, entry); err != nil {
				return err
			}
			return add(entry)
		})
	}
	if unit.Deployer != nil {
		for _, at := range all.places(unit.Deployer, owner) {
			checked(func(entry *document.Node) error {
				return at(func(object *document.Node, escape escaper) error {
					if unit.Application != nil {
						return appendAt(sourceOf(object, unit.Application), escape(entry), "kustomize", "patches")
					}
					return appendAt(object, escape(entry), "spec", "patches")
				})
			})
		}
	}
	top := unit.Kustomization.Dir
	file := kustomize.FileIn(top)
	for dir := path.Dir(written); file == "" && within(dir, top) && dir != top; dir = path.Dir(dir) {
		file = kustomize.FileIn(dir)
	}
	if file != "" {
		checked(func(entry *document.Node) error { return all.addToKustomization(owner, file, "patches", entry) })
	}
	return lists
}

func (all *deployed) addToKustomization(owner *source.Unit, file, key string, item *document.Node) error {
	draft, err := all.read(file)
	if err != nil {
		return err
	}
	if !all.mayEdit(owner, file) {
		return errOthersRead(file)
	}
	return cmp.Or(editMapping(draft, func(root *document.Node) { err = appendAt(root, item, key) }), err)
}

func checkNoSecret(unit *source.Unit, value *document.Node) error {
	patch, _ := document.Parse(value.Text("patch")) // only an entry of patches has one
	if text := string(value.JSON()); holdsSecret(patch) || holdsSecret(value) && patch == nil || unit.Deployer.Secrets.Mask(text) != text {
		return refusal{errors.New("the change would copy what looks like a secret into another file; make it by hand")}
	}
	return nil
}

// appendAt adds an item to the list at keys, unless it is there.
func appendAt(object, item *document.Node, keys ...string) error {
	if object == nil {
		return errNotWrittenOut
	}
	if object.Get(keys...) == nil {
		object.Set(document.NewList(), keys...)
	}
	return appendOnce(object.Get(keys...), item)
}

// sourceOf returns a unit's source in its Application's object.
func sourceOf(object *document.Node, application *source.Application) *document.Node {
	if sources := object.All("spec", "sources"); application.Source >= 0 && application.Source < len(sources) {
		return sources[application.Source]
	}
	return object.Get("spec", "source")
}

func affixesOf(unit *source.Unit) affixes {
	if unit == nil || unit.Kustomization == nil {
		return affixes{}
	}
	k := unit.Kustomization
	root, _ := document.Drafts(nil).Parse(kustomize.FileIn(k.Dir)) // Flux needs none
	if root = cmp.Or(root, document.NewMapping()); k.Edit != nil {
		k.Edit(root)
	}
	return affixesIn(root, k.Overrides)
}

// patchEntry returns an item of patches for one of a unit's objects.
func patchEntry(unit *source.Unit, objects rendering, name objectName, patch *document.Node) *document.Node {
	target := affixesOf(unit).target(name, objects)
	return document.NewMapping().Set(target, "target").Set(document.NewString(inplace.Format(patch)), "patch")
}
