package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

func (c *Choice) rendered() *source.Rendered { return c.Workload.Origin.(*source.Rendered) }

func (c *Choice) objectName() objectName {
	if c.Workload.NamespaceAssumed {
		return objectName{c.Workload.Kind, "", c.Workload.Name}
	}
	return objectName{c.Workload.Kind, c.Workload.Namespace, c.Workload.Name}
}

// rendering is the objects that a kustomization or a chart makes, or should make.
type rendering map[objectName]*document.Node

func (r rendering) add(object *document.Node) {
	if object.Get("items") == nil {
		r[nameOf(object)] = object
	}
	for _, item := range object.All("items") {
		r.add(item)
	}
}

// with returns the rendering as the choices want it.
func (r rendering) with(choices ...*Choice) (rendering, error) {
	wanted := maps.Clone(r)
	for _, c := range choices {
		object := wanted[c.objectName()].Clone()
		if object == nil {
			return nil, errors.New("it is no longer rendered as an object of its own")
		}
		wanted[c.objectName()] = object
		if err := (podTemplate{root: object.Get(c.Workload.TemplateKeys()...)}).apply(c.Remedy.Fields); err != nil {
			return nil, err
		}
	}
	return wanted, nil
}

// names returns the names of its objects in a stable order.
func (r rendering) names() []objectName {
	return slices.SortedFunc(maps.Keys(r), func(a, b objectName) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
}

// check is the proof of an edit: every object must be as wanted.
func (r rendering) check(wanted rendering) error {
	for _, name := range wanted.names() {
		if found := differences(nil, r[name], wanted[name]); len(found) > 0 {
			return fmt.Errorf("when it is rendered again, %s of %s/%s is not as it should be", found[0].path, name.kind, name.name)
		}
	}
	return nil
}

// has reports whether there is an object of a kind and name in a workload's namespace.
func (r rendering) has(kind, name string, w *workload.Workload) bool {
	_, found := r.find(kind, name, w)
	return found
}

func (r rendering) find(kind, name string, w *workload.Workload) (objectName, bool) {
	full := objectName{kind, w.Namespace, name}
	if r[full] == nil {
		full.namespace = ""
	}
	return full, r[full] != nil
}

// checkGrant makes sure that some binding that is new names the workload's account.
func (r rendering) checkGrant(c *Choice, before rendering) error {
	account := r[c.objectName()].Get(c.Workload.TemplateKeys()...).Text("spec", "serviceAccountName")
	for name, object := range r {
		if before[name] == nil && object.Get("subjects").Named(cmp.Or(account, c.Remedy.Grant.ServiceAccount)) != nil {
			return nil
		}
	}
	return fmt.Errorf("when it is rendered again, no new binding names its account %s", account)
}
