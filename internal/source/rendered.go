package source

import (
	"cmp"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Rendered is the Origin of a workload that a kustomization or a chart made.
type Rendered struct {
	Unit   *Unit
	Object *document.Node // as it was rendered

	template []string
	locate   locator
}

// locator returns the file and line that a field of a rendered object comes
// from. Its path starts at the object.
type locator func(field result.Path) (file string, line int)

// Locate implements Origin.
func (r *Rendered) Locate(field result.Path) result.Source {
	if len(field) > 0 {
		field = append(result.NewPath(r.template...), field...)
	}
	file, line := r.locate(field)
	return result.Source{File: file, Line: line, Via: r.Unit.Name}
}

// inUnit is the place of a rendered object.
type inUnit struct {
	unit   *Unit
	locate locator
}

func (u inUnit) origin(o object) workload.Origin {
	return &Rendered{Unit: u.unit, Object: o.node, template: workload.KindNamed(o.kind).Template, locate: u.locate}
}

func (u inUnit) source(o object, at *document.Node) result.Source {
	field, _ := pathTo(o.node, at)
	file, line := u.locate(field)
	return result.Source{File: file, Line: line, Via: u.unit.Name}
}

// pathTo returns the path from one node to another, as far as keys and names can say it.
func pathTo(from, to *document.Node) (result.Path, bool) {
	for _, member := range from.All() {
		if member.Kind != document.List {
			if rest, ok := pathTo(member, to); ok {
				return append(result.NewPath(member.Key), rest...), true
			}
			continue
		}
		for _, item := range append(member.All(), member) {
			if rest, ok := pathTo(item, to); ok && item.Text("name") != "" {
				return append(result.NewPath().Item(member.Key, item.Text("name")), rest...), true
			} else if ok {
				return result.NewPath(member.Key), true
			}
		}
	}
	return nil, from == to
}

func (p piece) report(file string, gaps []string, err error) {
	if err != nil {
		gaps = append(gaps, "cannot be rendered, so nothing in it is judged: "+err.Error())
	}
	for _, gap := range gaps {
		p.objects.Problems = append(p.objects.Problems, result.Problem{
			Source:  result.Source{File: file, Via: p.unit.Name},
			Message: p.unit.Name + " " + gap,
		})
	}
}

// omit names the parts of a unit that are missing. The file is for those that name none.
func (p piece) omit(file string, omitted []result.NotJudged) {
	for _, part := range omitted {
		part.Check, part.Source = result.CheckUnrendered, result.Source{File: cmp.Or(part.Source.File, file), Via: p.unit.Name}
		p.objects.Coverage.NotJudged = append(p.objects.Coverage.NotJudged, part)
	}
}

func (p piece) note(file, message string) {
	p.objects.Notes = append(p.objects.Notes, result.Note{Source: result.Source{File: file}, Message: message})
}

// use records files that the piece was rendered from.
func (p *piece) use(names ...string) {
	for _, name := range names {
		p.uses = append(p.uses, document.RealPath(name))
	}
}

// with returns the piece once it has the objects too.
func (p piece) with(objects []object) piece {
	for _, o := range objects {
		p.objects.addDocument(o)
	}
	return p
}
