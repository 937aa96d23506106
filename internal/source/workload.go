package source

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
)

func (inv *Inventory) addWorkload(o object) {
	w := o.workload()
	for _, owner := range o.node.All("metadata", "ownerReferences") {
		if owner.Text("controller") == "true" {
			w.Observed.Owner = owner.Text("kind") + "/" + owner.Text("name")
		}
	}
	if reason := whyPatch(o); reason != "" {
		inv.addPatch(o, reason)
		return
	}
	if !inv.decodeTemplate(o, w) {
		return
	}
	switch {
	case w.Name == "":
		inv.problem(o, o.node, "metadata.name is missing")
	case len(w.Template.Spec.Containers) == 0:
		inv.problem(o, o.node, "%s is missing or empty, so there is no pod to judge",
			result.NewPath(w.TemplateKeys()...).Child("spec", "containers"))
	case slices.ContainsFunc(slices.Concat(w.Template.Spec.InitContainers, w.Template.Spec.Containers), func(c corev1.Container) bool { return c.Name == "" }):
		inv.problem(o, o.node, "a container has no name, so the API server would refuse the pod")
	default:
		followImageTriggers(o, w)
		inv.validate(o, w)
		if inv.Workloads = append(inv.Workloads, w); o.kind == "DeploymentConfig" {
			inv.addHooks(o, w)
		}
	}
}

// workload returns the object as one, with no template yet.
func (o object) workload() *workload.Workload {
	key := o.key()
	return &workload.Workload{
		APIVersion: o.apiVersion, Kind: o.kind, Namespace: key.Namespace, Name: key.Name,
		NamespaceAssumed: o.node.Text("metadata", "namespace") == "",
		Origin:           o.place.origin(o),
		Replicas:         replicasOf(o), Terms: o.terms,
	}
}

func replicasOf(o object) int32 {
	spec := cmp.Or(o.node.Get("spec", "jobTemplate", "spec"), o.node.Get("spec"))
	if count, err := strconv.ParseInt(cmp.Or(spec.Text("replicas"), spec.Text("parallelism")), 10, 32); err == nil {
		return int32(count)
	}
	return 1
}

// scaleWorkloads raises the replicas of each workload to the most that an autoscaler may give it.
func (inv *Inventory) scaleWorkloads() {
	const unstated = 100 // KEDA's default, which also stands in for a placeholder
	for _, o := range inv.autoscalers {
		spec := o.node.Get("spec")
		most, err := strconv.ParseInt(cmp.Or(spec.Text("maxReplicas"), spec.Text("maxReplicaCount")), 10, 32)
		if err != nil {
			most = unstated
		}
		kind, name := cmp.Or(spec.Text("scaleTargetRef", "kind"), "Deployment"), spec.Text("scaleTargetRef", "name")
		for _, w := range inv.Workloads {
			// An object that names no namespace may be applied to any.
			together := w.Namespace == o.key().Namespace || w.NamespaceAssumed || o.node.Text("metadata", "namespace") == ""
			if w.Kind == kind && w.Name == name && together {
				w.Replicas = max(w.Replicas, int32(most))
			}
		}
	}
}

// addPatch accounts for a part of a workload, which something outside the scan may apply.
func (inv *Inventory) addPatch(o object, sign string) {
	switch {
	case o.named:
		inv.problem(o, o.node, "is a patch and not a whole workload, since %s; scan the kustomization that applies it", sign)
	case shapesPods.Match(o.node.Get("spec").JSON()):
		inv.notJudged(o, result.CheckUnrendered, "it is a patch that changes pods, and no kustomization in the scan applies it", "scan the workload with the patch applied")
	default:
		inv.Coverage.PassOver(result.UnusedPatch, o.place.source(o, o.node).File)
	}
}

// whyPatch returns the sign that a workload in a file is only part of one, or "".
func whyPatch(o object) string {
	_, written := o.place.(inFile)
	triggered := o.node.Get("spec", "triggers") != nil || o.node.Get("metadata", "annotations", imagestream.TriggersAnnotation) != nil
	if !written || triggered || o.kind == "Pod" || o.node.Get("spec", "selector") != nil {
		return ""
	}
	spec := o.node.Get(workload.KindNamed(o.kind).Template...).Get("spec")
	if spec.Get("containers") == nil && o.group() != "batch" {
		return "it has no selector and no containers"
	}
	for _, container := range spec.All("containers") {
		if container.Get("image") == nil {
			return "it has no selector, and a container has no image"
		}
		for _, mount := range container.All("volumeMounts") {
			if name := mount.Text("name"); o.group() == "apps" && o.kind != "StatefulSet" && spec.Get("volumes").Named(name) == nil {
				return "it has no selector, and mounts a volume " + name + " that it lacks"
			}
		}
	}
	return ""
}

// decodeTemplate reports whether enough could be read to judge the workload.
func (inv *Inventory) decodeTemplate(o object, w *workload.Workload) bool {
	keys := w.TemplateKeys()
	inv.checkAboveTemplate(o, keys)
	template := o.node.Get(keys...)
	if o.kind == "Pod" {
		template = template.Only("metadata", "spec")
	}
	faults := document.Decode(template, &w.Template)
	faults = withoutPlaceholders(faults)
	w.Placeholders = placeholdersIn(o, template)
	usable := inv.reportFaults(o, keys, faults)
	if o.kind == "StatefulSet" {
		keys := []string{"spec", "volumeClaimTemplates"}
		inv.reportFaults(o, keys, withoutPlaceholders(document.Decode(o.node.Get(keys...), &w.ClaimTemplates)))
	}
	return usable
}
