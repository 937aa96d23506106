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
	namespace   string // for an object that names none
	named       bool   // the user named the file, so nothing in it is passed over
	terms       int
	valuesGiven bool // the user said which values count
	via         string
	params      []string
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

// entry is the file that the object is written in.
func (o object) entry() entry {
	file := o.place.source(o, o.node).File
	return entry{path: file, real: document.RealPath(file)}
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

// notJudged names an object that may make pods which the scan cannot see.
func (inv *Inventory) notJudged(o object, check, reason, settle string) {
	inv.Coverage.NotJudged = append(inv.Coverage.NotJudged, result.NotJudged{
		Check: check, Subject: o.String(), Namespace: o.key().Namespace, Source: o.place.source(o, o.node), Reason: reason, Settle: settle, Terms: o.terms,
	})
}

func (inv *Inventory) add(o object) {
	inv.addMentions(o)
	inv.addInstallation(o)
	switch {
	case strings.HasSuffix(o.kind, "List") && o.node.Get("items") != nil:
		inv.addList(o)
	case o.isWorkload():
		inv.addWorkload(o)
	case o.is("ConfigMap", ""):
		inv.define(o, (*Inventory).addConfigMap)
	case o.is("PersistentVolumeClaim", ""):
		inv.define(o, func(part *Inventory, o object) { addKeyed(part, o, &part.Claims) })
	case o.is("Secret", ""):
		inv.define(o, (*Inventory).addSecret)
	case o.is("Template", "template.openshift.io", ""):
		inv.addTemplate(o)
	case o.is("BuildConfig", "build.openshift.io", ""):
		inv.builders = append(inv.builders, o)
	case o.is("Config", "skaffold"):
		inv.builders = append(inv.builders, o)
		inv.addOther(o)
	case o.is("ImageStream", "image.openshift.io", ""):
		inv.addStream(o)
	case o.isForDeployers():
		inv.deployers = append(inv.deployers, o)
	case o.is("HorizontalPodAutoscaler", "autoscaling"), o.is("ScaledObject", "keda.sh"):
		inv.autoscalers = append(inv.autoscalers, o)
		inv.addOther(o)
	case o.is("Group", "user.openshift.io", ""):
		inv.addGroup(o)
	case isPolicy(o):
		inv.define(o, (*Inventory).addPolicy)
	case isStorage(o):
		inv.define(o, (*Inventory).addStorage)
	default:
		inv.addOther(o)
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
