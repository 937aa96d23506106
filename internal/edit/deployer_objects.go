package edit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// newObjects returns those of a choice that go beside its workload.
func (c *Choice) newObjects() (objects []*document.Node) {
	generated := slices.DeleteFunc(slices.Clone(c.Remedy.Objects), func(object result.Object) bool { return object.ClusterScoped })
	if c.Remedy.Grant != nil {
		generated = append(generated, c.Remedy.Grant.Objects...)
	}
	parsed, _ := parseGrant(&result.Grant{Objects: generated}) // additions reports a broken one
	return parsed.objects
}

// adds reports whether a rendered object is one of a choice's new ones, where its workload needs it. Only a binding's name is free.
func (c *Choice) adds(object *document.Node) bool {
	return slices.ContainsFunc(c.newObjects(), func(own *document.Node) bool { return c.isRenderedAs(own, object) })
}

func (c *Choice) isRenderedAs(own, object *document.Node) bool {
	name := nameOf(object)
	if name.kind != own.Text("kind") || name.namespace != "" && name.namespace != c.Workload.Namespace {
		return false
	}
	if subjects := own.All("subjects"); len(subjects) > 0 {
		subject := object.Get("subjects").Named(subjects[0].Text("name"))
		return subject != nil && cmp.Or(subject.Text("namespace"), c.Workload.Namespace) == c.Workload.Namespace &&
			object.Text("roleRef", "name") == own.Text("roleRef", "name")
	}
	return name.name == own.Text("metadata", "name")
}

// missing returns those of the objects that none of the units renders.
func (all *deployed) missing(c *Choice, objects []*document.Node, units ...*source.Unit) []*document.Node {
	scan := source.NewRerendering(all.changed())
	return slices.DeleteFunc(slices.Clone(objects), func(own *document.Node) bool {
		return slices.ContainsFunc(units, func(unit *source.Unit) bool {
			if unit == nil {
				return false
			}
			again, _ := scan.Of(unit) // the proof reports that
			return slices.ContainsFunc(again.Objects, func(object *document.Node) bool { return c.isRenderedAs(own, object) })
		})
	})
}

// addObjects writes what goes beside a workload: beside the workload itself, or else beside the deployer of its chart.
func (all *deployed) addObjects(c *Choice) error {
	unit, d := c.unit(), c.unit().Deployer
	if c.Remedy.Grant == nil && len(c.Remedy.Objects) == 0 {
		return nil
	}
	if unit.Application != nil && all.hasOwnChart(unit) {
		return all.prove(unit, func() error { return all.addToChart(c) }, c.newObjects()...)
	}
	holder, file, neighbour := unit, c.source().File, c.rendered().Object
	if unit.Release != nil || unit.Application != nil {
		holder, file, neighbour = d.Parent, d.File, d.Object
		if set := applicationSetOf(d); set != nil {
			holder, neighbour = set.Parent, set.Object
		}
		if err := all.checkBesideDeployer(c); err != nil {
			return err
		}
	}
	additions, err := all.additions(c, neighbour, besideEntry(d))
	for _, added := range additions {
		if added.objects = all.missing(c, added.objects, unit, holder); err != nil || len(added.objects) == 0 {
			continue
		}
		var attempts []func() error
		for _, write := range []func() error{
			func() error { return all.addBelow(c, holder, file, neighbour, added) },
			func() error { return all.addResource(c, holder, added) },
		} {
			attempts = append(attempts, func() error {
				return all.prove(unit, func() error { return cmp.Or(write(), all.checkAdded(c, holder, added)) }, added.objects...)
			})
		}
		if err = first(attempts...); err != nil {
			err = fmt.Errorf("its new %s has no place beside %s: %w", added.objects[0].Text("kind"), d, err)
		}
	}
	return err
}

// besideEntry returns a name in the directory that is a cluster's own.
func besideEntry(d *source.Deployer) string {
	if info, err := os.Stat(d.Entry); err == nil && info.IsDir() {
		return path.Join(d.Entry, "kustomization.yaml")
	}
	return d.Entry
}

// checkBesideDeployer refuses where objects that are applied with a deployer's own would not reach its workloads.
func (all *deployed) checkBesideDeployer(c *Choice) error {
	unit := c.unit()
	spec := unit.Deployer.Object.Get("spec")
	const byHand = "; apply the objects that `oc sccfit explain` shows to that cluster yourself"
	switch {
	case spec.Get("kubeConfig") != nil, unit.Application != nil && !unit.Application.InCluster():
		return errors.New(unit.Deployer.String() + " deploys a chart to another cluster than its own" + byHand)
	case unit.Application != nil:
		all.noteOn(unit.Deployer.File, "what %s needs is beside %s, and can be applied only once the namespace %s exists", c, unit.Deployer, c.Workload.Namespace)
	case spec.Text("install", "createNamespace") == "true" && c.Workload.Namespace != unit.Deployer.Object.Text("metadata", "namespace"):
		all.noteOn(unit.Deployer.File, "%s makes the namespace %s only as it installs, and what %s needs is applied before that: on a new cluster, make the namespace first",
			unit.Deployer, c.Workload.Namespace, c)
	}
	return nil
}

func (all *deployed) checkAdded(c *Choice, holder *source.Unit, added addition) error {
	if left := all.missing(c, added.objects, holder); holder != nil && len(left) > 0 {
		return fmt.Errorf("when it is rendered again, there is no such %s in the namespace %s", left[0].Text("kind"), c.Workload.Namespace)
	}
	return nil
}

// asWritten returns the objects as a unit's files must have them. follows says that those leave the namespace to the unit.
func (a addition) asWritten(c *Choice, holder *source.Unit, follows bool) addition {
	written := addition{grant{justification: a.justification}, a.isGrant}
	for _, object := range a.objects {
		written.objects = append(written.objects, escaperFor(holder)(object))
	}
	for _, object := range a.objects {
		written.rename(object.Text("kind"), object.Text("metadata", "name"), affixesOf(holder).unaffixed(object.Text("metadata", "name")))
	}
	spec := c.unit().Deployer.Object.Get("spec")
	named := cmp.Or(spec.Text("targetNamespace"), spec.Text("destination", "namespace"))
	if c.unit().Deployer.Kind == source.HelmRelease {
		named = cmp.Or(named, c.unit().Deployer.Object.Text("metadata", "namespace"))
	}
	if follows || c.Workload.NamespaceAssumed && named == "" {
		written.followNamespace(c.Workload.Namespace)
		return written
	}
	for _, object := range written.objects {
		for _, holder := range append(object.All("subjects"), object.Get("metadata")) {
			if holder.Text("namespace") == "" && cmp.Or(holder.Text("kind"), "ServiceAccount") == "ServiceAccount" {
				holder.Set(document.NewString(c.Workload.Namespace), "namespace")
			}
		}
	}
	return written
}

// addBelow adds objects to the file that a neighbour is written in.
func (all *deployed) addBelow(c *Choice, holder *source.Unit, file string, neighbour *document.Node, added addition) error {
	var follows bool
	err := all.editWritten(c.unit(), file, neighbour, func(object *document.Node) error {
		follows = holder != nil && neighbour.Text("metadata", "namespace") == c.Workload.Namespace && object.Text("metadata", "namespace") != c.Workload.Namespace
		return nil
	})
	if err != nil {
		return err
	}
	m := openManifest(all.drafts[document.RealPath(file)])
	added = added.asWritten(c, holder, follows)
	if added.objects, err = m.objects().addAll(added.objects); err != nil {
		return err
	}
	last := m.documents[len(m.documents)-1]
	last.below = added.documents(last.JSON)
	return m.save()
}

// addResource adds objects in a file of their own, which a unit's kustomization lists.
func (all *deployed) addResource(c *Choice, holder *source.Unit, added addition) error {
	if holder == nil || holder.Kustomization == nil {
		return errNotWrittenOut
	}
	dir := holder.Kustomization.Dir
	if !all.mayEdit(c.unit(), dir) {
		return errOthersRead(dir)
	}
	name, err := all.create(dir, added.fileStem(affixesOf(holder).unaffixed(c.Workload.Name)), ".yaml", added.asWritten(c, holder, false).yaml())
	if err != nil || kustomize.FileIn(dir) == "" {
		return cmp.Or(err, errNotWrittenOut)
	}
	return all.addToKustomization(c.unit(), kustomize.FileIn(dir), "resources", document.NewString(path.Base(name)))
}

// addToChart adds templates that render only for a choice's release.
func (all *deployed) addToChart(c *Choice) error {
	again, err := source.NewRerendering(all.changed()).Of(c.unit())
	if err != nil {
		return err
	}
	r := (&chart{planner: all.planner, templates: map[*draft]template{}}).newRelease(c.unit(), *again.Unit.Release)
	if err := r.render(); err != nil {
		return err
	}
	return r.addObjects(c)
}
