package edit

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/source/document"
)

// overlayMethod is a way to make a kustomization turn one object into another.
type overlayMethod func(o *overlay, c *Choice, have, want *document.Node) error

// overlayMethods has the best first.
var overlayMethods = []overlayMethod{
	(*overlay).editResource, (*overlay).addNamedMergePatch, (*overlay).addMergePatch, (*overlay).addJSONPatch, (*overlay).addLateJSONPatch,
}

// editsCommand reports whether a choice changes a command that the workload has already.
func (o *overlay) editsCommand(c *Choice) bool {
	name := c.objectName()
	wanted, _ := rendering{name: o.now[name]}.with(c) // prove reports that
	return slices.ContainsFunc(differences(nil, o.now[name], wanted[name]), func(d difference) bool {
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
	if !anywhere && !isOwnResource(o.Dir, file) {
		return errors.New("it is in a base")
	}
	resource, err := o.openResource(file)
	if err != nil {
		return err
	}
	template := resource.find(c.objectName(), o.unaffixed(c.Workload.Name)).Get(c.Workload.TemplateKeys()...)
	if err := (podTemplate{root: template}).apply(c.Remedy.Fields); err != nil {
		return err
	}
	if account := template.Get("spec", "serviceAccountName"); account != nil && c.Remedy.Grant != nil {
		if name := want.Get(c.Workload.TemplateKeys()...).Text("spec", "serviceAccountName"); name == o.unaffixed(account.Value) {
			account.Value = name
		}
	}
	return nil
}

// resourceFile is a manifest that an overlay lists, opened once for all the edits to it.
type resourceFile struct {
	*manifest
	objects map[objectName]*document.Node // each also under its name with no namespace, unless an earlier one is
}

func (o *overlay) openResource(name string) (*resourceFile, error) {
	file, err := o.read(name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(o.resources, func(open *resourceFile) bool { return open.draft == file }); i >= 0 {
		return o.resources[i], nil
	}
	if err := o.tree.permit(file.FileChange); err != nil {
		return nil, err
	}
	opened := &resourceFile{openManifest(file), map[objectName]*document.Node{}}
	for _, d := range opened.documents {
		d.root().Walk(func(node *document.Node) {
			if name := nameOf(node); name.kind != "" && name.name != "" {
				for _, key := range []objectName{name, {name.kind, "", name.name}} {
					opened.objects[key] = cmp.Or(opened.objects[key], node)
				}
			}
		})
	}
	o.resources = append(o.resources, opened)
	return opened, nil
}

// find returns the object that is rendered under one name, and written under another.
func (f *resourceFile) find(rendered objectName, written string) *document.Node {
	return cmp.Or(f.objects[objectName{rendered.kind, rendered.namespace, written}], f.objects[objectName{rendered.kind, "", written}])
}

// manyObjects is where a merge patch does without a target. For each that has one, kustomize compares every pair of objects.
const manyObjects = 50

// addNamedMergePatch adds a patch that kustomize applies to the object of the patch's own name.
func (o *overlay) addNamedMergePatch(c *Choice, have, want *document.Node) error {
	if !o.onManifests && len(o.now) <= manyObjects {
		return errors.New("a target still holds if the base moves to another namespace")
	}
	return o.mergePatch(c, have, want, nil)
}

func (o *overlay) addMergePatch(c *Choice, have, want *document.Node) error {
	return o.mergePatch(c, have, want, o.targetOf(c))
}

func (o *overlay) mergePatch(c *Choice, have, want, target *document.Node) error {
	if c.Workload.Controller.Name != "" {
		return errors.New("a merge patch would copy a custom resource's lists whole")
	}
	patch := want.Only("apiVersion", "kind").Set(document.NewString(o.unaffixed(c.Workload.Name)), "metadata", "name")
	if namespace := want.Get("metadata", "namespace"); target == nil && namespace != nil && !o.setsNamespace {
		patch.Set(namespace, "metadata", "namespace")
	}
	for _, d := range differences(nil, have, want) {
		addToMergePatch(patch, want, d)
	}
	return o.addPatch(c, "patches", patch, target)
}

func (o *overlay) addJSONPatch(c *Choice, have, want *document.Node) error {
	return o.addPatch(c, "patches", jsonPatch(have, want), o.targetOf(c))
}

// addLateJSONPatch is for an overlay whose patchesJson6902, which run after its patches, need what the fix removes.
func (o *overlay) addLateJSONPatch(c *Choice, have, want *document.Node) error {
	return o.addPatch(c, "patchesJson6902", jsonPatch(have, want), o.targetOf(c))
}

func (o *overlay) targetOf(c *Choice) *document.Node { return o.target(c.objectName(), o.now) }

// addPatch lists a patch under a key of the kustomization. The target may be nil.
func (o *overlay) addPatch(c *Choice, key string, patch, target *document.Node) error {
	if o.editsCommand(c) {
		return refusal{errors.New("a patch would copy its command, which may hold a secret, to another file; edit the command where it is written, or pass --in-place if that serves only OpenShift")}
	}
	if holdsSecret(patch) {
		return errCopiesSecret
	}
	entry := document.NewMapping()
	if o.onManifests { // in a file, oc apply --recursive would take the patch for the workload
		entry.Set(document.NewString(inplace.Format(patch)), "patch")
	} else {
		file, err := o.create(o.Dir, safeName(o.unaffixed(c.Workload.Name))+"-openshift", ".yaml", comment([]string{c.Remedy.Summary})+inplace.Format(patch))
		if err != nil {
			return err
		}
		entry.Set(document.NewString(path.Base(file)), "path")
	}
	if target != nil {
		entry.Set(target, "target")
	}
	o.list(key, entry)
	return nil
}
