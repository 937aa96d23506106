package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// overlay is a kustomization that is being edited.
type overlay struct {
	*planner
	kustomize.Kustomization
	file           *draft
	onManifests    bool // it builds on plain files, beside which no partial object may lie
	isComponent    bool
	prefix, suffix string // that it adds to names, after its patches have run
	now            rendering
	unlisted       document.Node // what is to be added to its lists, by key
}

// method is a way to make a kustomization turn one object into another.
type method func(c *Choice, have, want *document.Node) error

func (p *planner) overlayAt(k kustomize.Kustomization) (*overlay, error) {
	file, err := p.read(cmp.Or(kustomize.FileIn(k.Dir), path.Join(k.Dir, "kustomization.yaml")))
	return &overlay{planner: p, Kustomization: k, file: file}, err
}

// start renders the overlay as it is.
func (o *overlay) start() (err error) {
	root, _ := o.changed().Parse(o.file.Path) // rendering reports a broken one
	if o.isComponent = root.Text("kind") == "Component"; o.isComponent {
		root, _ = o.changed().Parse(kustomize.FileIn(path.Dir(o.Dir)))
	}
	o.prefix = cmp.Or(o.Overrides.Text("namePrefix"), root.Text("namePrefix"))
	o.suffix = cmp.Or(o.Overrides.Text("nameSuffix"), root.Text("nameSuffix"))
	o.now, err = o.render()
	o.onManifests = slices.ContainsFunc(kustomize.Replaces(o.Dir, o.changed()), source.IsManifest)
	return err
}

// editForOpenShift carries out choices whose workloads were read from somewhere else.
func (o *overlay) editForOpenShift(choices []*Choice) {
	o.edit(choices)
	for _, c := range choices {
		o.outcomes[c] = Outcome{Overlay: o.Dir}
	}
	o.editOwnScripts(choices)
}

// editOwnScripts edits scripts where they are written, since a patch would copy them.
func (o *overlay) editOwnScripts(choices []*Choice) {
	for _, c := range choices {
		for _, script := range c.Remedy.ConfigMaps {
			if o.mayEditBase(c) || within(document.RealPath(script.Source.File), document.RealPath(o.Dir)) {
				o.fail(o.editScript(c, script), c)
			} else {
				o.fail(byHand(script, errors.New("other clusters may read that file, and an overlay would copy the script; --in-place edits it there")), c)
			}
		}
	}
}

// list adds an item to one of the kustomization's lists, when it is next rendered. The file may be long.
func (o *overlay) list(key string, item *document.Node) {
	o.unlisted.Set(document.NewList(append(o.unlisted.All(key), item)...), key)
}

func (o *overlay) render() (rendering, error) {
	added := o.unlisted
	o.unlisted = document.Node{}
	err := editMapping(o.file, func(root *document.Node) {
		for _, list := range added.All() {
			items := root.All(list.Key)
			for _, item := range list.All() {
				if !slices.ContainsFunc(items, item.Equal) {
					items = append(items, item)
				}
			}
			root.Set(document.NewList(items...), list.Key)
		}
	})
	if err != nil {
		return nil, err
	}
	return render(&o.Kustomization, o.changed())
}

func render(k *kustomize.Kustomization, drafts document.Drafts) (rendering, error) {
	output, err := k.Render(drafts)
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
	if _, refused := errors.AsType[refusal](err); !refused && !errors.Is(err, errCopiesSecret) {
		err = fmt.Errorf("no patch in %s has the wanted effect: %w", o.Dir, err)
	}
	if _, refused := errors.AsType[refusal](err); !refused && o.isComponent {
		err = fmt.Errorf("%w; a component runs before its kustomization's own patches, so make the directory above %s the target, or pass --overlay DIR", err, path.Dir(o.Dir))
	}
	o.fail(err, choices...)
}

func (o *overlay) prove(choices []*Choice, edit method) error {
	o.unlisted = document.Node{} // of an attempt that failed
	wanted, err := o.now.with(choices...)
	if err != nil {
		return err
	}
	var granted []*Choice
	for _, c := range choices {
		have, want := o.now[c.objectName()], wanted[c.objectName()]
		written := want.Clone()
		added, err := o.addObjects(c, written, want)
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

// addObjects lists what goes beside a workload among the resources, and reports whether a grant is new among them.
func (o *overlay) addObjects(c *Choice, written, rendered *document.Node) (granted bool, err error) {
	beside, header := o.file.Path, ""
	if o.onManifests {
		beside, header = path.Join(path.Dir(o.Dir), "kustomization.yaml"), argoSkip
	}
	additions, err := o.additions(c, rendered, beside)
	for _, added := range additions {
		if added.objects = o.missing(added, c, written, rendered); err == nil && len(added.objects) > 0 {
			var name string
			name, err = o.create(o.Dir, added.fileStem(o.unaffixed(c.Workload.Name)), ".yaml", header+added.yaml())
			granted = granted || added.isGrant
			o.list("resources", document.NewString(path.Base(name)))
		}
	}
	return granted, err
}

// missing returns the objects that the overlay does not render yet. It will rename them,
// so the workload's references to them are corrected, as written and as rendered.
func (o *overlay) missing(added addition, c *Choice, written, rendered *document.Node) (missing []*document.Node) {
	for _, object := range added.objects {
		kind, name := object.Text("kind"), object.Text("metadata", "name")
		short := o.unaffixed(name)
		added.rename(kind, name, short)
		for workload, to := range map[*document.Node]string{written: short, rendered: o.prefix + short + o.suffix} {
			workload.Walk(func(node *document.Node) {
				if node.Value == name && referredKinds[node.Key] == kind {
					node.Value = to
				}
			})
		}
		if !o.now.has(kind, o.prefix+short+o.suffix, c.Workload) {
			missing = append(missing, object)
		}
	}
	return missing
}

// referredKinds has the kind of object that a field of a pod names.
var referredKinds = map[string]string{"serviceAccountName": "ServiceAccount", "claimName": "PersistentVolumeClaim"}

// editsCommand reports whether a choice changes a command that the workload has already.
func (o *overlay) editsCommand(c *Choice) bool {
	wanted, _ := o.now.with(c) // prove reports that
	return slices.ContainsFunc(differences(nil, o.now[c.objectName()], wanted[c.objectName()]), func(d difference) bool {
		return isCommand(d.path) && d.have != nil && d.want != nil
	})
}

// mayEditBase reports whether a choice may change what other overlays build on too.
func (o *overlay) mayEditBase(c *Choice) bool {
	return o.opts.Overlay == "" && (o.opts.InPlace || !c.suitsOnlyOpenShift())
}

// editResource edits a manifest that the kustomization lists itself. It edits one in a base only for a command, which no patch may repeat.
func (o *overlay) editResource(c *Choice, _, want *document.Node) error {
	file := c.source().File
	anywhere := o.mayEditBase(c) && o.editsCommand(c)
	for dir := path.Dir(file); dir != o.Dir && !anywhere; dir = path.Dir(dir) {
		if kustomize.FileIn(dir) != "" || dir == path.Dir(dir) {
			return errors.New("it is in a base")
		}
	}
	draft, err := o.read(file)
	if err != nil {
		return err
	}
	m := openManifest(draft)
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
	if c.Workload.Controller.Name != "" {
		return errors.New("a merge patch would copy a custom resource's lists whole")
	}
	patch := want.Only("apiVersion", "kind").Set(document.NewString(o.unaffixed(c.Workload.Name)), "metadata", "name")
	if namespace := want.Get("metadata", "namespace"); o.onManifests && namespace != nil {
		patch.Set(namespace, "metadata", "namespace")
	}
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
	if o.editsCommand(c) {
		return refusal{errors.New("a patch would copy its command, which may hold a secret, to another file; edit the command where it is written, or pass --in-place if that serves only OpenShift")}
	}
	name := o.unaffixed(c.Workload.Name)
	target := document.NewMapping().Set(document.NewString(c.Workload.Kind), "kind").Set(document.NewString(name), "name")
	for other := range o.now {
		if own := c.objectName(); other != own && other.kind == own.kind && other.name == own.name {
			target.Set(document.NewString(own.namespace), "namespace")
		}
	}
	return o.listPatch(key, target, patch, c.Remedy.Summary)
}

func (o *overlay) listPatch(key string, target, patch *document.Node, summary string) error {
	if holdsSecret(patch) {
		return errCopiesSecret
	}
	entry := document.NewMapping()
	if o.onManifests { // in a file, oc apply --recursive would take the patch for the workload
		entry.Set(document.NewString(inplace.Format(patch)), "patch")
	} else {
		file, err := o.create(o.Dir, safeName(target.Text("name"))+"-openshift", ".yaml", comment([]string{summary})+inplace.Format(patch))
		if err != nil {
			return err
		}
		entry.Set(document.NewString(path.Base(file)), "path")
	}
	// With a target, kustomize sorts through every object for each patch. Over plain files the patch's own name will do.
	if !o.onManifests || patch.Kind == document.List {
		entry.Set(target, "target")
	}
	o.list(key, entry)
	return nil
}
