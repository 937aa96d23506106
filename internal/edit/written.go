package edit

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

func (c *Choice) written() *source.Written { return c.Workload.Origin.(*source.Written) }

// editManifest carries out the choices for the workloads of one file.
func (p *planner) editManifest(choices []*Choice) {
	file := choices[0].written().File
	m, err := openManifest(p.open(file))
	if p.opts.Overlay != "" {
		err = errors.New("an overlay needs a base, and no kustomization lists " + file.Path + "; add one, or fix the file in place")
	}
	if err != nil {
		p.fail(err, choices...)
		return
	}
	present := m.objects()
	for _, group := range groupBy(choices, func(c *Choice) int { return c.written().Address.Document }) {
		pt := m.parts[group[0].written().Address.Document]
		for _, c := range group {
			p.fail(p.editWorkload(c, pt, present), c)
		}
		p.fail(m.commit(pt), group...)
	}
	p.fail(m.save(), choices...)
	if file.Path == source.Stdin {
		p.note(result.Source{File: source.Stdin},
			"standard input cannot be changed in place: use the changed manifests as printed, or run fix on the files or chart that they come from")
	}
}

func (p *planner) editWorkload(c *Choice, pt *part, present *objectSet) error {
	origin := c.written()
	object := pt.root()
	var templateObjects *document.Node
	for _, item := range origin.Address.Items {
		list := object.Get(item.Key)
		if object = &list.Children[item.Index]; item.Key == "objects" {
			templateObjects = list
		}
	}
	template := podTemplate{object.Get(c.Workload.TemplateKeys()...), origin.Parameters}
	if err := template.apply(c.Remedy.Fields); err != nil || c.Remedy.Grant == nil {
		return err
	}
	grant, err := p.prepareGrant(c, object, origin.File.Path)
	if err != nil {
		return err
	}
	if grant.objects, err = present.addAll(grant.objects); err != nil || len(grant.objects) == 0 {
		return err
	}
	switch {
	case templateObjects != nil:
		// They are made wherever the Template is. Items take no comment, so an annotation justifies them.
		grant.annotate()
		for _, object := range grant.objects {
			templateObjects.Append(object)
		}
	case pt.JSON && origin.File.Path != source.Stdin:
		return p.grantInSibling(c, grant)
	case c.Workload.Kind == "Pod":
		// No controller tries again for a bare Pod, so its account must be there first.
		pt.above = append(pt.above, grant.documents(pt.JSON)...)
	default:
		pt.below = append(pt.below, grant.documents(pt.JSON)...)
	}
	return nil
}

func (p *planner) grantInSibling(c *Choice, grant grant) error {
	name, err := p.create(path.Dir(c.written().File.Path), fileStem(c.Workload)+"-grant", ".yaml", grant.yaml())
	p.note(c.source(), "%s needs the grant in %s: deploy the two together", c, name)
	return err
}

// fileStem starts the name of a file that is made for a workload.
func fileStem(w *workload.Workload) string { return safeName(w.Name) }

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func safeName(name string) string { return strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-") }

// objectSet knows the objects of a manifest, so that none is added twice.
type objectSet struct {
	manifest *manifest
	byName   map[objectName]*document.Node
}

type objectName struct{ kind, namespace, name string }

func nameOf(object *document.Node) objectName {
	return objectName{object.Text("kind"), object.Text("metadata", "namespace"), object.Text("metadata", "name")}
}

func (m *manifest) objects() *objectSet { return &objectSet{manifest: m} }

// addAll returns those of the objects that are new.
func (s *objectSet) addAll(objects []*document.Node) ([]*document.Node, error) {
	if s.byName == nil {
		s.byName = map[objectName]*document.Node{}
		for _, pt := range s.manifest.parts {
			root, _ := pt.Parse() // a broken document has no objects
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
		case name.kind != "ServiceAccount" && !there.Only(grantFields...).Equal(object.Only(grantFields...)):
			return nil, fmt.Errorf("%s has a different %s/%s already; rename or remove that one", s.manifest.draft.Path, name.kind, name.name)
		}
	}
	return added, nil
}

var grantFields = []string{"rules", "roleRef", "subjects"}
