package source

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/custom"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// resource is an object that describes pods in its own way.
type resource struct {
	custom.Resource
	object object
	origin workload.Origin
	unit   *Unit // set once all are known
	// waits is true for one that names others, and is read once all are known.
	waits bool
	pods  []*workload.Workload
}

func newResource(o object) *resource {
	key := o.key()
	return &resource{object: o, origin: o.place.origin(o), Resource: custom.Resource{Node: o.node, Group: o.group(), Kind: o.kind, Namespace: key.Namespace, Name: key.Name}}
}

func (r *resource) alone() map[*document.Node]*resource {
	return map[*document.Node]*resource{r.Node: r}
}

// addResource adds the pods of a custom resource, and reports whether it has any.
func (inv *Inventory) addResource(o object) bool {
	r := newResource(o)
	if r.waits = custom.Knows(r.Group, r.Kind) && r.Refers(); !r.waits {
		inv.addReading(r, custom.Read(&r.Resource, func(*custom.Resource, custom.Reference) []*custom.Resource { return nil }), r.alone())
	}
	if len(r.pods) > 0 || custom.Knows(r.Group, r.Kind) {
		inv.resources = append(inv.resources, r)
	}
	if o.kind == custom.OperatorKind {
		for _, grant := range custom.Grants(&r.Resource) {
			inv.define(newObject(grant, o.setting, partOf{o}), (*Inventory).addPolicy)
		}
	}
	return len(r.pods) > 0
}

// partOf is the place of an object that a controller makes from a part of another.
type partOf struct{ holder object }

func (p partOf) origin(object) workload.Origin { return p.holder.place.origin(p.holder) }

func (p partOf) source(_ object, at *document.Node) result.Source {
	return p.holder.place.source(p.holder, at)
}

// addHooks adds the pods that a DeploymentConfig runs during a rollout.
func (inv *Inventory) addHooks(o object, config *workload.Workload) {
	r := newResource(o)
	inv.addReading(r, custom.Hooks(&r.Resource), r.alone())
	for _, hook := range r.pods {
		own := &hook.Template.Spec.Containers[0]
		for _, container := range config.Template.Spec.Containers {
			if container.Name == own.Name {
				own.Image = container.Image // a trigger may have set it
			}
		}
	}
	if len(r.pods) > 0 {
		inv.resources = append(inv.resources, r)
	}
}

func (inv *Inventory) addReading(r *resource, reading custom.Reading, all map[*document.Node]*resource) {
	for _, gap := range reading.Gaps {
		inv.notJudged(r.object, result.CheckUnrendered, gap.Reason, gap.Settle)
	}
	if slices.ContainsFunc(reading.Manifests, templatesPods) {
		inv.notJudged(r.object, result.CheckUnrendered, "it creates an object that may make pods, or grant an SCC", "scan that object by itself")
	}
	for _, pod := range reading.Pods {
		origin, o := &Assembled{pod, all}, r.object
		o.place = origin
		w := o.workload()
		w.Name, w.Controller, w.Replicas = strings.TrimSuffix(w.Name+"/"+pod.Name, "/"), pod.Controller, 0
		faults := withoutPlaceholders(document.Decode(pod.Template, &w.Template))
		if w.Placeholders = placeholdersIn(o, pod.Template); w.Controller.Open { // its fields may mean something else
			faults = nil
		}
		if !inv.reportFaults(o, nil, faults) {
			continue
		}
		if len(w.Template.Spec.Containers) == 0 {
			inv.problem(o, pod.Template, "%s has no containers, so there is no pod to judge", path.Join("its pod", pod.Name))
			continue
		}
		if !w.Controller.Open && !o.isWorkload() {
			inv.validate(o, w)
		}
		inv.Workloads, r.pods = append(inv.Workloads, w), append(r.pods, w)
	}
}

// readWaitingResources reads those that name others. A pod that only repeats one that is judged already is left out.
func (l *loader) readWaitingResources(inv *Inventory) {
	index := newResourceIndex(inv.units)
	find := func(from *custom.Resource, wanted custom.Reference) []*custom.Resource {
		if wanted.URL == "" {
			return index.find(from, wanted.Kind, wanted.Name)
		}
		return index.inFile(l.fileAtHand(index.byRoot[from.Node].object.entry().path, wanted.URL, wanted.Revision, wanted.File), wanted.Kind)
	}
	type pod struct {
		runs     *document.Node
		settings string
		by       *resource // set where the settings may be its own: another with the same needs a fix of its own
	}
	judged, accounts := map[pod]bool{}, map[*document.Node][]string{}
	isRepeat := func(r *resource, p *custom.Pod) bool {
		if isRun(r.Kind) && p.Borrows {
			accounts[p.Runs] = append(accounts[p.Runs], p.Template.Text("spec", "serviceAccountName"))
		}
		shared, own := pod{p.Runs, p.Settings(), nil}, pod{p.Runs, p.Settings(), r}
		again := judged[shared] || judged[own]
		if judged[own] = true; !p.Borrows || r.Kind == "Pipeline" { // which gives its Tasks no account and no podTemplate
			judged[shared] = true
		}
		return again && p.Borrows
	}
	for _, r := range index.all {
		for _, w := range r.pods {
			isRepeat(r, w.Origin.(*Assembled).pod)
		}
		if !r.waits {
			continue
		}
		reading, part := custom.Read(&r.Resource, find), &Inventory{}
		reading.Pods = slices.DeleteFunc(reading.Pods, func(p *custom.Pod) bool { return isRepeat(r, p) })
		if part.addReading(r, reading, index.byRoot); len(reading.Pods)+len(reading.Gaps) == 0 {
			part.Coverage.PassOver(result.SamePods, r.object.entry().path)
		}
		part.setTerms(r.object.terms)
		r.unit.objects.Workloads = append(r.unit.objects.Workloads, part.Workloads...)
		inv.Merge(part)
	}
	index.setRunAccounts(accounts)
}

// setRunAccounts takes the accounts that runs give to each Task or template.
func (index resourceIndex) setRunAccounts(accounts map[*document.Node][]string) {
	for _, r := range index.all {
		for _, w := range r.pods {
			given := accounts[w.Origin.(*Assembled).pod.Runs]
			if !isRun(r.Kind) && len(given) > 0 && !slices.Contains(given, "") && !slices.Contains(given, scc.AccountName(&w.Template.Spec)) {
				w.Controller.RunAccount = slices.Min(given)
			}
		}
	}
}

// isRun tells the kinds that start pods from those that only describe them.
func isRun(kind string) bool {
	return !slices.Contains([]string{"Task", "ClusterTask", "StepAction", "Pipeline", "WorkflowTemplate", "ClusterWorkflowTemplate"}, kind)
}

// resourceIndex finds the resources that others name.
type resourceIndex struct {
	all    []*resource // each after those that it may run
	byRoot map[*document.Node]*resource
	byName map[ID][]*resource
}

func newResourceIndex(units []*Unit) resourceIndex {
	index := resourceIndex{byRoot: map[*document.Node]*resource{}, byName: map[ID][]*resource{}}
	for _, unit := range units {
		for _, r := range unit.objects.resources {
			if written, ok := r.origin.(*Written); ok && !unit.plain {
				written.Unit = unit
			}
			if id := (ID{Kind: r.Kind, Name: r.Name}); r.unit == nil {
				r.unit, index.byRoot[r.Node], index.byName[id], index.all = unit, r, append(index.byName[id], r), append(index.all, r)
			}
		}
	}
	rank := func(r *resource) int {
		switch {
		case isRun(r.Kind):
			return 2
		case r.Kind == "Pipeline":
			return 1
		}
		return 0
	}
	slices.SortStableFunc(index.all, func(a, b *resource) int { return rank(a) - rank(b) })
	return index
}

// inFile returns the first resource of a kind that is written at a real path.
func (index resourceIndex) inFile(name, kind string) []*custom.Resource {
	for _, r := range index.all {
		if _, written := r.object.place.(inFile); written && r.Kind == kind && name != "" && r.object.entry().real == name {
			return []*custom.Resource{&r.Resource}
		}
	}
	return nil
}

// find returns those of a name that are nearest to the one that asks: in its own file or unit, or else in the closest directory.
func (index resourceIndex) find(from *custom.Resource, kind, name string) (nearest []*custom.Resource) {
	asker, best := index.byRoot[from.Node], 0
	own := strings.Split(asker.object.entry().real, "/")
	for _, r := range index.byName[ID{Kind: kind, Name: name}] {
		assumed := r.Namespace == workload.DefaultNamespace || from.Namespace == workload.DefaultNamespace
		if r.Namespace != from.Namespace && !assumed && !strings.HasPrefix(kind, "Cluster") {
			continue
		}
		theirs, closeness := strings.Split(r.object.entry().real, "/"), 0
		for closeness < min(len(own), len(theirs)) && own[closeness] == theirs[closeness] {
			closeness++
		}
		if r.unit == asker.unit {
			closeness += len(own)
		}
		if closeness > best {
			best, nearest = closeness, nil
		}
		if closeness == best {
			nearest = append(nearest, &r.Resource)
		}
	}
	return nearest
}
