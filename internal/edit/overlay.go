package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// overlay is a kustomization that is being edited.
type overlay struct {
	*planner
	kustomize.Kustomization
	file           *FileChange
	prefix, suffix string // that it adds to names, after its patches have run
	now            rendering
}

// method is a way to make a kustomization turn one object into another.
type method func(c *Choice, have, want *document.Node) error

// editKustomization carries out the choices for the workloads of one kustomization.
func (p *planner) editKustomization(choices []*Choice, oneOfSeveral bool) {
	o := &overlay{planner: p, Kustomization: *choices[0].rendered().Unit.Kustomization}
	if err := o.open(oneOfSeveral); err != nil {
		p.fail(err, choices...)
		return
	}
	o.edit(choices)
}

func (o *overlay) open(oneOfSeveral bool) (err error) {
	base, dir := o.Dir, path.Clean(filepath.ToSlash(o.opts.Overlay))
	fresh := o.opts.Overlay != "" && !strings.HasPrefix(document.RealPath(base)+string(filepath.Separator), document.RealPath(dir)+string(filepath.Separator))
	if fresh {
		if o.Dir = dir; oneOfSeveral {
			o.Dir = path.Join(dir, safeName(shortPath(document.RealPath(base))))
		}
	}
	if o.file, err = o.read(cmp.Or(kustomize.FileIn(o.Dir), path.Join(o.Dir, "kustomization.yaml"))); err != nil {
		return err
	}
	if fresh {
		if err := o.layOver(base); err != nil {
			return err
		}
	}
	err = editMapping(o.file, func(root *document.Node) {
		o.prefix = cmp.Or(o.Overrides.Text("namePrefix"), root.Text("namePrefix"))
		o.suffix = cmp.Or(o.Overrides.Text("nameSuffix"), root.Text("nameSuffix"))
	})
	if err == nil {
		o.now, err = o.render()
	}
	return err
}

func (o *overlay) layOver(base string) error {
	relative, err := filepath.Rel(document.RealPath(o.Dir), document.RealPath(base))
	if err != nil {
		return err
	}
	if o.file.After == nil {
		o.file.After = []byte("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n")
	}
	o.note(result.Source{File: o.file.Path}, "on OpenShift, deploy %s in place of %s", o.Dir, base)
	return o.list("resources", document.NewString(filepath.ToSlash(relative)))
}

// list adds an item to one of the kustomization's lists.
func (o *overlay) list(key string, item *document.Node) error {
	return editMapping(o.file, func(root *document.Node) {
		if !slices.ContainsFunc(root.All(key), item.Equal) {
			root.Set(document.NewList(append(root.All(key), item)...), key)
		}
	})
}

func (o *overlay) render() (rendering, error) {
	output, err := o.Render(o.changed())
	objects := rendering{}
	for _, object := range output.Objects {
		objects.add(object.Node)
	}
	return objects, err
}

// edit tries each method on all the choices at once, since rendering is slow,
// and divides them only if none works.
func (o *overlay) edit(choices []*Choice) {
	var err error
	for _, method := range []method{o.editResource, o.addMergePatch, o.addJSONPatch, o.addLateJSONPatch} {
		if err = o.try(func() error { return o.prove(choices, method) }); err == nil {
			return
		}
	}
	if half := len(choices) / 2; half > 0 {
		o.edit(choices[:half])
		o.edit(choices[half:])
		return
	}
	o.fail(fmt.Errorf("no patch in %s has the wanted effect: %w", o.Dir, err), choices...)
}

func (o *overlay) prove(choices []*Choice, edit method) error {
	wanted, err := o.now.with(choices...)
	if err != nil {
		return err
	}
	var granted []*Choice
	for _, c := range choices {
		have, want := o.now[c.objectName()], wanted[c.objectName()]
		written := want.Clone()
		added, err := o.addGrant(c, written, want)
		if added {
			granted = append(granted, c)
		}
		if err == nil && len(differences(nil, have, want)) > 0 {
			err = edit(c, have, written)
		}
		if err != nil {
			return err
		}
	}
	got, err := o.render()
	if err != nil {
		return err
	}
	err = got.check(wanted)
	for _, c := range granted {
		err = cmp.Or(err, got.checkGrant(c, o.now))
	}
	if err == nil {
		o.now = got
	}
	return err
}

// unaffixed returns a name as it is before the overlay adds its prefix and suffix.
func (o *overlay) unaffixed(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, o.prefix), o.suffix)
}

// addGrant lists a choice's grant among the resources. The overlay will rename
// a new account, so it corrects the name in the workload, as written and as rendered.
func (o *overlay) addGrant(c *Choice, written, rendered *document.Node) (added bool, err error) {
	if c.Remedy.Grant == nil {
		return false, nil
	}
	g, err := o.prepareGrant(c, rendered, path.Join(o.Dir, "kustomization.yaml"))
	if err != nil {
		return false, err
	}
	account := append(slices.Clone(c.Workload.TemplateKeys()), "spec", "serviceAccountName")
	var missing []*document.Node
	for _, object := range g.objects {
		kind, name := object.Text("kind"), object.Text("metadata", "name")
		short := o.unaffixed(name)
		g.rename(kind, name, short)
		if kind == "ServiceAccount" && rendered.Text(account...) == name {
			written.Set(document.NewString(short), account...)
			rendered.Set(document.NewString(o.prefix+short+o.suffix), account...)
		}
		if !o.now.has(kind, o.prefix+short+o.suffix, c.Workload) {
			missing = append(missing, object)
		}
	}
	if g.objects = missing; len(missing) == 0 {
		return false, nil
	}
	name, err := o.create(o.Dir, safeName(o.unaffixed(c.Workload.Name))+"-grant", ".yaml", g.yaml())
	return true, cmp.Or(err, o.list("resources", document.NewString(path.Base(name))))
}

// editResource edits a manifest that the kustomization lists itself, and that is so in no base.
func (o *overlay) editResource(c *Choice, _, want *document.Node) error {
	source := c.source().File
	for dir := path.Dir(source); dir != o.Dir; dir = path.Dir(dir) {
		if kustomize.FileIn(dir) != "" || dir == path.Dir(dir) {
			return errors.New("it is in a base")
		}
	}
	draft, err := o.read(source)
	if err != nil {
		return err
	}
	m, err := openManifest(draft)
	if err != nil {
		return err
	}
	template := m.find(func(node *document.Node) bool {
		return node.Text("kind") == c.Workload.Kind && node.Text("metadata", "name") == o.unaffixed(c.Workload.Name)
	}).Get(c.Workload.TemplateKeys()...)
	if err := (podTemplate{root: template}).apply(c.Remedy.Fields); err != nil {
		return err
	}
	if account := template.Get("spec", "serviceAccountName"); account != nil && c.Remedy.Grant != nil {
		if name := want.Get(c.Workload.TemplateKeys()...).Text("spec", "serviceAccountName"); name == o.unaffixed(account.Value) {
			account.Value = name
		}
	}
	return m.save()
}

func (o *overlay) addMergePatch(c *Choice, have, want *document.Node) error {
	patch := want.Only("apiVersion", "kind").Set(document.NewString(o.unaffixed(c.Workload.Name)), "metadata", "name")
	for _, d := range differences(nil, have, want) {
		addToMergePatch(patch, want, d)
	}
	return o.addPatch(c, "patches", patch)
}

func (o *overlay) addJSONPatch(c *Choice, have, want *document.Node) error {
	return o.addPatch(c, "patches", jsonPatch(nil, have, want))
}

// addLateJSONPatch is for an overlay whose patchesJson6902, which run after its patches, need what the fix removes.
func (o *overlay) addLateJSONPatch(c *Choice, have, want *document.Node) error {
	return o.addPatch(c, "patchesJson6902", jsonPatch(nil, have, want))
}

func (o *overlay) addPatch(c *Choice, key string, patch *document.Node) error {
	name := o.unaffixed(c.Workload.Name)
	file, err := o.create(o.Dir, safeName(name)+"-openshift", ".yaml", comment([]string{c.Remedy.Summary})+inplace.Format(patch))
	if err != nil {
		return err
	}
	target := document.NewMapping().Set(document.NewString(c.Workload.Kind), "kind").Set(document.NewString(name), "name")
	for other := range o.now {
		if own := c.objectName(); other != own && other.kind == own.kind && other.name == own.name {
			target.Set(document.NewString(own.namespace), "namespace")
		}
	}
	return o.list(key, document.NewMapping().Set(document.NewString(path.Base(file)), "path").Set(target, "target"))
}
