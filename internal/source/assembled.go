package source

import (
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/custom"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Assembled is the Origin of a pod that a controller puts together from the parts of one custom resource, or of several.
type Assembled struct {
	pod       *custom.Pod
	resources map[*document.Node]*resource // by their roots
}

func (a *Assembled) head() *resource { return a.resources[a.pod.Head.Node] }

// Locate implements Origin.
func (a *Assembled) Locate(field result.Path) result.Source {
	in, at := a.pod.Locate(field)
	holder := a.resources[in.Node].object
	node, _ := nearest(holder.node, nil, at)
	return holder.place.source(holder, node)
}

// Refuses implements workload.Restricted.
func (a *Assembled) Refuses(edit result.FieldEdit) error {
	_, err := a.pod.Translate(edit, a.pod.Template)
	return err
}

// origin and source make it the place of the pod's template.
func (a *Assembled) origin(object) workload.Origin { return a }

func (a *Assembled) source(_ object, at *document.Node) result.Source {
	field, _ := pathTo(a.pod.Template, at)
	return a.Locate(field)
}

// MayGoUnlisted reports whether a fix can leave a workload out of the next scan, with its resource still there. All that
// showed of an unknown operator's pod may be what was removed, and a run's pod may now only repeat that of its Task.
func MayGoUnlisted(w *workload.Workload) bool {
	a, ok := w.Origin.(*Assembled)
	return ok && (a.pod.Controller.Open || a.pod.Borrows)
}

// Permissions returns the list in the resource that takes a grant, if it has one.
func (a *Assembled) Permissions() result.Path { return a.pod.Permissions }

// ResourceEdit is what has to change in one resource. The paths of its Fields start at the resource.
type ResourceEdit struct {
	// Resource stands for it as a workload whose template is the whole object.
	Resource *workload.Workload
	Fields   []result.FieldEdit
}

// Edits returns those that make some edits to a workload's pod. The first is for the workload's own resource, and may have no Fields.
func (a *Assembled) Edits(w *workload.Workload, fields []result.FieldEdit) ([]ResourceEdit, error) {
	resources, edits := []*resource{a.head()}, []ResourceEdit{{Resource: a.head().standIn(w)}}
	for _, field := range fields {
		translated, err := a.pod.Translate(field, a.pod.Template)
		if err != nil {
			return nil, err
		}
		for _, edit := range translated {
			in := a.resources[edit.In.Node]
			i := slices.Index(resources, in)
			if i < 0 {
				i, resources, edits = len(edits), append(resources, in), append(edits, ResourceEdit{Resource: in.standIn(w)})
			}
			edits[i].Fields = append(edits[i].Fields, edit.FieldEdit)
		}
	}
	for i := 0; a.pod.Controller.Open && i < len(edits); i++ {
		edits[i].Fields = append(edits[i].Fields, keepHolders(resources[i].Node, edits[i].Fields)...)
	}
	return edits, nil
}

// keepHolders puts back each mapping that holds nothing but a security context which the edits take
// away. To an operator that is not known, that mapping may be what switches a component on.
func keepHolders(root *document.Node, edits []result.FieldEdit) (kept []result.FieldEdit) {
	removed := map[*document.Node]int{}
	for _, edit := range edits {
		last := len(edit.Path) - 1
		if edit.Op != result.RemoveField || last < 2 {
			continue
		}
		holder, _ := nearest(root, nil, edit.Path[:last-1])
		if removed[holder]++; len(holder.Children) == 1 && removed[holder] == len(holder.Children[0].Children) {
			kept = append(kept, result.FieldEdit{Op: result.SetField, Path: edit.Path[:last-1], Value: []byte("{}")})
		}
	}
	return kept
}

func (r *resource) standIn(w *workload.Workload) *workload.Workload {
	whole := r.object.workload()
	whole.Origin, whole.Template, whole.Controller = r.origin, w.Template, w.Controller
	return whole
}

// HolderOf returns the Origin of the object that a workload is, or is part of.
func HolderOf(w *workload.Workload) workload.Origin {
	if assembled, ok := w.Origin.(*Assembled); ok {
		return assembled.head().origin
	}
	return w.Origin
}
