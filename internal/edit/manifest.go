package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

func (c *Choice) written() *source.Written { return c.Workload.Origin.(*source.Written) }

// manifestWriter is for workloads that stand in plain files.
type manifestWriter struct{}

func (manifestWriter) directory(c *Choice) string {
	if origin, ok := c.origin().(*source.Written); ok {
		return path.Dir(origin.File.Path)
	}
	return ""
}

func (manifestWriter) write(p *planner, choices []*Choice) {
	var apart [][]*Choice
	for _, group := range groupBy(choices, (*Choice).directory) {
		shared := sync.OnceValue(func() bool { return !p.manifestsServeOpenShift(group[0].directory()) })
		own, inPlace := divide(group, func(c *Choice) bool { return p.leavesManifestAlone(c, shared) })
		for _, inFile := range groupBy(inPlace, func(c *Choice) *draft { return p.open(c.written().File) }) {
			p.editManifest(inFile)
		}
		if p.editScripts(inPlace...); len(own) > 0 {
			apart = append(apart, own)
		}
	}
	for _, group := range apart {
		p.editOverManifests(group)
	}
}

// leavesManifestAlone reports whether a choice must go to an overlay. What came on standard input is only printed.
func (p *planner) leavesManifestAlone(c *Choice, shared func() bool) bool {
	origin := c.written()
	if origin.File.Path == source.Stdin || p.opts.Overlay != "" {
		return p.opts.Overlay != ""
	}
	return c.suitsOnlyOpenShift() && !p.opts.InPlace && !p.tree.deploysToOpenShift(origin.Unit) && !p.tree.grantsTo(c.Workload) &&
		shared() && !p.tree.fileNeedsOpenShift(origin.File.Path, origin.File.Content)
}

func (p *planner) editOverManifests(choices []*Choice) {
	for _, c := range choices {
		switch origin := c.written(); {
		case origin.File.Path == source.Stdin, origin.Parameters != nil:
			p.fail(errors.New("an overlay cannot build on standard input, or on a Template; leave out --overlay"), c)
		case origin.Unit != nil && origin.Unit.Application != nil && p.opts.Overlay == "":
			p.fail(errSharedDeployer(origin.Unit.Deployer), c)
		}
	}
	for _, inFile := range groupBy(choices, func(c *Choice) *source.File { return c.written().File }) {
		p.fail(checkNotEncrypted(p.open(inFile[0].written().File).FileChange), inFile...)
	}
	if !p.anyFailed(choices) {
		p.layOverManifests(choices)
	}
}

// editManifest carries out the choices for the workloads of one file.
func (p *planner) editManifest(choices []*Choice) {
	file := choices[0].written().File
	m := openManifest(p.open(file))
	present := m.objects()
	for _, group := range groupBy(choices, func(c *Choice) int { return c.written().Address.Document }) {
		d := m.documents[group[0].written().Address.Document]
		for _, c := range group {
			p.fail(p.editWorkload(c, d, present), c)
		}
		p.fail(m.commit(d), group...)
	}
	p.fail(m.save(), choices...)
	if file.Path == source.Stdin {
		p.note(result.Source{File: source.Stdin},
			"standard input cannot be changed in place: use the changed manifests as printed, or run fix on the files or chart that they come from")
	}
}

func (p *planner) editWorkload(c *Choice, d *editedDocument, present *objectSet) error {
	origin := c.written()
	object := d.root()
	var templateObjects *document.Node
	for _, item := range origin.Address.Items {
		list := object.Get(item.Key)
		if object = &list.Children[item.Index]; item.Key == "objects" {
			templateObjects = list
		}
	}
	template := podTemplate{object.Get(c.Workload.TemplateKeys()...), origin.Parameters}
	uses := parameterUsesIn(object, origin.Parameters)
	if err := template.apply(uses.restoreIn(c.Remedy.Fields)); err != nil {
		return err
	}
	additions, err := p.additions(c, object, origin.File.Path)
	for _, added := range additions {
		for _, object := range added.objects {
			uses.restore(object, false)
		}
		if err == nil {
			added.objects, err = present.addAll(added.objects)
		}
		if err == nil && len(added.objects) > 0 {
			err = p.addBeside(c, added, d, templateObjects)
		}
	}
	return err
}

func (p *planner) addBeside(c *Choice, added addition, d *editedDocument, templateObjects *document.Node) error {
	switch {
	case templateObjects != nil:
		// They are made wherever the Template is. Items take no comment, so an annotation justifies them.
		added.annotate()
		for _, object := range added.objects {
			templateObjects.Append(object)
		}
	case d.JSON && c.written().File.Path != source.Stdin:
		name, err := p.create(c.directory(), added.fileStem(c.Workload.Name), ".yaml", added.yaml())
		p.note(c.source(), "%s needs what is in %s: deploy the two together", c, name)
		return err
	case c.Workload.Kind == "Pod":
		// No controller tries again for a bare Pod, so its account must be there first.
		d.above = append(d.above, added.documents(d.JSON)...)
	default:
		d.below = append(d.below, added.documents(d.JSON)...)
	}
	return nil
}

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9_]+`)

func safeName(name string) string { return strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-") }

// objectSet knows the objects of a manifest, so that none is added twice.
type objectSet struct {
	manifest *manifest
	byName   map[objectName]*document.Node
}

type objectName struct{ kind, namespace, name string }

func nameOf(object *document.Node) objectName {
	return objectName{object.Text("kind"), object.Text("metadata", "namespace"), cmp.Or(object.Text("metadata", "name"), object.Text("metadata", "generateName"))}
}

func (m *manifest) objects() *objectSet { return &objectSet{manifest: m} }

// addAll returns those of the objects that are new.
func (s *objectSet) addAll(objects []*document.Node) ([]*document.Node, error) {
	if s.byName == nil {
		s.byName = map[objectName]*document.Node{}
		for _, d := range s.manifest.documents {
			root, _ := d.Parse() // a broken document has no objects
			for _, object := range slices.Concat([]*document.Node{root}, root.All("items"), root.All("objects")) {
				s.byName[nameOf(object)] = object
			}
		}
	}
	var added []*document.Node
	for _, object := range objects {
		name := nameOf(object)
		switch there := s.byName[name]; {
		case there == nil:
			s.byName[name], added = object, append(added, object)
		case name.kind != "ServiceAccount" && !there.Only(definingFields...).Equal(object.Only(definingFields...)):
			return nil, fmt.Errorf("%s has a different %s/%s already; rename or remove that one", s.manifest.draft.Path, name.kind, name.name)
		}
	}
	return added, nil
}

var definingFields = []string{"rules", "roleRef", "subjects", "spec"}
