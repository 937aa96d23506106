package edit

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// overlay is a kustomization that is being edited.
type overlay struct {
	*planner
	kustomize.Kustomization
	affixes
	file          *draft
	onManifests   bool // it builds on plain files, beside which no partial object may lie
	isComponent   bool
	now           rendering
	onlyFiles     []string // all that it has, if it is new and builds on plain files
	setsNamespace bool     // which it does after its patches have run

	// These wait for the next rendering, since the files may be long.
	unlisted  map[string][]*document.Node // what is to be added to its lists, by key
	keys      []string                    // of unlisted, in order
	resources []*resourceFile
}

func (p *planner) overlayAt(k kustomize.Kustomization) (*overlay, error) {
	file, err := p.read(cmp.Or(kustomize.FileIn(k.Dir), path.Join(k.Dir, "kustomization.yaml")))
	return &overlay{planner: p, Kustomization: k, file: file, unlisted: map[string][]*document.Node{}}, err
}

// start renders the overlay as it is.
func (o *overlay) start() (err error) {
	root, _ := o.changed().Parse(o.file.Path) // rendering reports a broken one
	if o.isComponent = root.Text("kind") == "Component"; o.isComponent {
		root, _ = o.changed().Parse(kustomize.FileIn(path.Dir(o.Dir)))
	}
	o.affixes = affixesIn(root, o.Overrides)
	o.setsNamespace = cmp.Or(o.Overrides.Text("namespace"), root.Text("namespace")) != ""
	o.now, err = o.render()
	o.onManifests = slices.ContainsFunc(kustomize.Replaces(o.Dir, o.changed()), source.IsManifest)
	return err
}

// editForOpenShift starts an overlay from newOverlay, and carries out choices whose workloads were read from somewhere else.
func (o *overlay) editForOpenShift(choices []*Choice) error {
	if !o.patchAsWritten(choices) {
		if err := o.start(); err != nil {
			return err
		}
		o.edit(choices)
	}
	for _, c := range choices {
		o.outcomes[c] = Outcome{Overlay: o.Dir}
	}
	o.editOwnScripts(choices)
	return nil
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

// list adds an item to one of the kustomization's lists, when it is next rendered.
func (o *overlay) list(key string, item *document.Node) {
	if len(o.unlisted[key]) == 0 {
		o.keys = append(o.keys, key)
	}
	o.unlisted[key] = append(o.unlisted[key], item)
}

// discard forgets what waits for the next rendering.
func (o *overlay) discard() {
	o.unlisted, o.keys, o.resources = map[string][]*document.Node{}, nil, nil
}

func (o *overlay) render() (rendering, error) {
	if err := o.save(); err != nil {
		return nil, err
	}
	return render(&o.Kustomization, o.changed())
}

// save drafts what waits for the next rendering.
func (o *overlay) save() error {
	defer o.discard()
	for _, file := range o.resources {
		if err := file.save(); err != nil {
			return err
		}
	}
	return editMapping(o.file, func(root *document.Node) {
		for _, key := range o.keys {
			items := root.All(key)
			for _, item := range o.unlisted[key] {
				if !slices.ContainsFunc(items, item.Equal) {
					items = append(items, item)
				}
			}
			root.Set(document.NewList(items...), key)
		}
	})
}

func render(k *kustomize.Kustomization, drafts document.Drafts) (rendering, error) {
	made, err := k.Objects(drafts)
	objects := rendering{}
	for _, object := range made {
		objects.add(object.Node)
	}
	return objects, err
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
