package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// object is a Kubernetes object on its way into an inventory.
type object struct {
	node             *document.Node
	apiVersion, kind string
	address          Address
	place            place
	setting
}

// setting is the circumstances in which objects are read.
type setting struct {
	namespace string // for an object that names none
	named     bool   // the user named the file, so nothing in it is passed over
	live      bool
	via       string
	params    []string
}

// place is where a set of objects came from.
type place interface {
	// origin returns the Origin of a workload.
	origin(o object) workload.Origin
	// source returns the position of a node of an object.
	source(o object, at *document.Node) result.Source
}

func newObject(node *document.Node, in setting, from place) object {
	return object{node: node, apiVersion: node.Text("apiVersion"), kind: node.Text("kind"), setting: in, place: from}
}

func (o object) group() string {
	group, _, _ := strings.Cut(o.apiVersion, "/")
	if group == o.apiVersion {
		return ""
	}
	return group
}

func (o object) is(kind string, groups ...string) bool {
	return o.kind == kind && slices.Contains(groups, o.group())
}

func (o object) isWorkload() bool {
	borrowsTemplate := o.kind == "Rollout" && o.node.Get("spec", "template", "spec") == nil // from a Deployment, by workloadRef
	return o.is(o.kind, workload.KindNamed(o.kind).Groups...) && !borrowsTemplate
}

func (o object) key() workload.Key {
	return workload.Key{
		Namespace: cmp.Or(o.node.Text("metadata", "namespace"), o.namespace),
		Name:      cmp.Or(o.node.Text("metadata", "name"), o.node.Text("metadata", "generateName")),
	}
}

func (o object) String() string { return strings.TrimSuffix(o.kind+"/"+o.key().Name, "/") }

func (inv *Inventory) problem(o object, at *document.Node, format string, args ...any) {
	message := o.String() + ": " + fmt.Sprintf(format, args...)
	inv.Problems = append(inv.Problems, result.Problem{Source: o.place.source(o, at), Message: message})
}

// mistake is a problem that does not keep the object from being judged.
func (inv *Inventory) mistake(o object, at *document.Node, format string, args ...any) {
	inv.problem(o, at, format, args...)
	inv.Problems[len(inv.Problems)-1].Mistake = true
}

func (inv *Inventory) note(o object, at *document.Node, format string, args ...any) {
	message := o.String() + ": " + fmt.Sprintf(format, args...)
	inv.Notes = append(inv.Notes, result.Note{Source: o.place.source(o, at), Message: message})
}

// AddJSON adds an object, or a list of them, as the API server returns it. Each
// workload gets origin. An object that is not in a typed list must have its
// apiVersion and kind, which client-go's typed clients leave empty.
func (inv *Inventory) AddJSON(data []byte, origin workload.Origin) error {
	root, err := document.Parse(string(data))
	if err != nil {
		return err
	}
	o := newObject(root, setting{namespace: defaultNamespace, live: true}, elsewhere{origin})
	if o.apiVersion == "" || o.kind == "" {
		return fmt.Errorf("the object %q has no apiVersion and kind", o.key().Name)
	}
	inv.add(o)
	return nil
}

// elsewhere is the place of objects that the caller fetched.
type elsewhere struct{ from workload.Origin }

func (e elsewhere) origin(object) workload.Origin               { return e.from }
func (e elsewhere) source(object, *document.Node) result.Source { return e.from.Locate(nil) }

func (inv *Inventory) add(o object) {
	switch {
	case strings.HasSuffix(o.kind, "List") && o.node.Get("items") != nil:
		inv.addList(o)
	case o.isWorkload():
		inv.addWorkload(o)
	case o.is("ConfigMap", ""):
		inv.addConfigMap(o)
	case o.is("PersistentVolumeClaim", ""):
		addKeyed(inv, o, &inv.Claims)
	case o.is("Secret", ""):
		inv.addSecret(o)
	case o.is("Template", "template.openshift.io", ""):
		inv.addTemplate(o)
	case o.is("BuildConfig", "build.openshift.io", ""):
		inv.builders = append(inv.builders, o)
	case o.is("Application", argoGroup), o.is("AppProject", argoGroup):
		inv.argo = append(inv.argo, o)
	default:
		inv.addPolicy(o)
		inv.addStorage(o)
		inv.noteUnjudged(o)
	}
}

// addList adds the items of a List. Those of a typed list, such as a
// DeploymentList, need not say what they are.
func (inv *Inventory) addList(list object) {
	items := list.node.All("items")
	inv.addEach(len(items), func(part *Inventory, i int) {
		item := newObject(items[i], list.setting, list.place)
		item.address = list.address.item("items", i)
		if item.kind == "" {
			item.apiVersion, item.kind = list.apiVersion, strings.TrimSuffix(list.kind, "List")
		}
		if item.kind == "" || item.apiVersion == "" {
			part.problem(list, items[i], "item %d needs both apiVersion and kind", i+1)
			return
		}
		part.add(item)
	})
}

func (inv *Inventory) addWorkload(o object) {
	key := o.key()
	w := &workload.Workload{
		APIVersion: o.apiVersion, Kind: o.kind, Namespace: key.Namespace, Name: key.Name,
		NamespaceAssumed: o.node.Text("metadata", "namespace") == "",
		Origin:           o.place.origin(o),
	}
	if reason := whyPatch(o); reason != "" {
		report := inv.note
		if o.named {
			report = inv.problem
		}
		report(o, o.node, "is a patch and not a whole workload, since %s; scan the kustomization that applies it", reason)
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
	default:
		if !o.live {
			followImageTriggers(o, w)
		}
		inv.noteInjection(o, o.node.Get(w.TemplateKeys()...))
		inv.Workloads = append(inv.Workloads, w)
	}
}

// whyPatch returns the sign that a workload in a file is only part of one, or "".
func whyPatch(o object) string {
	_, written := o.place.(inFile)
	if !written || o.kind == "Pod" || o.node.Get("spec", "selector") != nil || o.node.Get("spec", "triggers") != nil {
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
	if !o.live {
		w.Placeholders = placeholdersIn(o, template)
	}
	usable := inv.reportFaults(o, keys, faults)
	if o.kind == "StatefulSet" {
		keys := []string{"spec", "volumeClaimTemplates"}
		inv.reportFaults(o, keys, withoutPlaceholders(document.Decode(o.node.Get(keys...), &w.ClaimTemplates)))
	}
	return usable
}

// apiObject is a pointer to a Kubernetes type.
type apiObject[T any] interface {
	*T
	metav1.Object
}

// decode returns an object as its Go type, or nil if it is too broken to use.
func decode[T any, P apiObject[T]](inv *Inventory, o object, namespace string) *T {
	typed := new(T)
	faults := document.Decode(o.node, typed)
	if o.kind != "SecurityContextConstraints" { // all of which bears on admission
		faults = withoutPlaceholders(faults)
	}
	if !inv.reportFaults(o, nil, faults) {
		return nil
	}
	P(typed).SetNamespace(namespace)
	return typed
}

func addKeyed[T any, P apiObject[T]](inv *Inventory, o object, to *map[workload.Key]*T) {
	if typed := decode[T, P](inv, o, o.key().Namespace); typed != nil {
		*to = workload.Insert(*to, map[workload.Key]*T{o.key(): typed})
	}
}

func (inv *Inventory) addConfigMap(o object) {
	if typed := decode[corev1.ConfigMap](inv, o, o.key().Namespace); typed != nil {
		inv.ConfigMaps = workload.Insert(inv.ConfigMaps, map[workload.Key]*workload.ConfigMap{o.key(): {ConfigMap: typed, Origin: o.place.origin(o)}})
	}
}

func (inv *Inventory) addSecret(o object) {
	keys := []string{}
	for _, member := range append(o.node.All("data"), o.node.All("stringData")...) {
		keys = append(keys, member.Key)
	}
	slices.Sort(keys)
	inv.SecretKeys = workload.Insert(inv.SecretKeys, map[workload.Key][]string{o.key(): slices.Compact(keys)})
}
