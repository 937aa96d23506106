package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/custom"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/spelling"
	"github.com/sccfit/sccfit/internal/workload"
)

const settleLive = "scan its project on a cluster, where the pods exist"

// addOther takes an object that is no workload. It is silent only if there is a reason to think that it makes no pod.
func (inv *Inventory) addOther(o object) {
	switch group := o.group(); {
	case o.is("HelmRelease", "helm.fluxcd.io"), o.is("HelmChart", "helm.cattle.io"):
		inv.notJudged(o, result.CheckUnrendered, "its chart was not rendered", "scan the chart with these values, or what `helm template` prints")
	case o.is("Rollout", argoGroup): // it has no template of its own
		inv.borrowers = append(inv.borrowers, o)
	case HasPlaceholder(o.apiVersion + o.kind):
		inv.notJudged(o, result.CheckUnrendered, "its kind is filled in only at deployment", "scan it once it is filled in")
	case isBuiltIn(o):
		inv.checkKind(o)
	case group == "skaffold" && hasKey(o.node, "remoteChart"):
		inv.notJudged(o, result.CheckUnrendered, "it deploys a chart from a repository", "scan what `skaffold render` prints")
	case o.key().Name == "" && custom.Knows(group, o.kind) && o.node.Get("spec") != nil:
		inv.problem(o, o.node, "metadata.name is missing")
	case o.key().Name == "", inGroups(group, toolGroups), o.kind == "CustomResourceDefinition": // nothing that a cluster would run
	case custom.Knows(group, o.kind):
		inv.addResource(o)
	default:
		inv.addUnknown(o)
	}
}

// addUnknown takes a custom resource whose operator is not known. It judges as much of its pods as is written, and names the rest.
func (inv *Inventory) addUnknown(o object) {
	group := o.group()
	podless := inGroups(group, podlessGroups)
	switch judged := !inGroups(group, patternGroups) && !changesPods(o) && inv.addResource(o); {
	case embedsPods(o.node):
		inv.notJudged(o, result.CheckUnrendered, "it holds a workload or a grant, which its controller applies", "scan that by itself")
	case changesPods(o):
		inv.notJudged(o, result.CheckOperatorPods, "it changes the security settings of other workloads' pods", settleLive)
	case judged:
		inv.notJudged(o, result.CheckOperatorPods, "only what it says of its pods was judged: its operator may add containers, volumes and defaults", settleLive)
	case o.is("Gateway", "gateway.networking.k8s.io"):
		inv.notJudged(o, result.CheckOperatorPods, "the controller of its class, "+o.node.Text("spec", "gatewayClassName")+", may run a proxy for it", settleLive)
	case slices.Contains(podMakers[group], o.kind), !podless && describesPods(o.node.Get("spec")):
		inv.notJudged(o, result.CheckOperatorPods, "its pods are made later, by an operator", settleLive)
	case !podless && !isNamedAsSetting(o.kind):
		inv.notJudged(o, result.CheckOperatorPods, "sccfit does not know this kind of "+group+", whose operator may make pods", settleLive)
	}
}

// mayMakePods judges by its names alone an object that could not be parsed.
func mayMakePods(group, kind string) bool {
	isKnown := !strings.Contains(group, ".") || inGroups(group, toolGroups) || inGroups(group, podlessGroups) || isNamedAsSetting(kind)
	return workload.KindNamed(kind).Name != "" || custom.Knows(group, kind) || slices.Contains(podMakers[group], kind) || !isKnown
}

// isBuiltIn reports whether only the API server could know the object's kind, and no operator.
func isBuiltIn(o object) bool {
	group := o.group()
	platforms := strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".openshift.io")
	return !strings.Contains(group, ".") && !inGroups(group, toolGroups) ||
		platforms && workload.KindNamed(o.kind).Name != "" && o.node.Get("spec", "template") != nil
}

// checkKind catches a slip in a workload's apiVersion or kind, which would hide it.
func (inv *Inventory) checkKind(o object) {
	var names []string
	for _, kind := range workload.Kinds {
		names = append(names, kind.Name)
	}
	if meant := spelling.Closest(o.kind, names); meant != "" {
		inv.problem(o, o.node, "%s has no kind %s: did you mean %s in %s?", o.apiVersion, o.kind, meant, workload.KindNamed(meant).APIVersion())
	} else if o.kind != "LimitRange" && hasKey(o.node.Get("spec"), "containers", "securityContext") {
		inv.problem(o, o.node, "%s has no kind %q that makes pods", o.apiVersion, o.kind)
	}
}

func describesPods(spec *document.Node) bool {
	return hasKey(spec, "image", "containers", "podTemplate", "securityContext", "podSecurityContext", "helm", "chart")
}

func hasKey(root *document.Node, keys ...string) (found bool) {
	root.Walk(func(node *document.Node) { found = found || !node.IsEmpty() && slices.Contains(keys, node.Key) })
	return found
}

// inGroups reports whether an API group is one of those, or below one.
func inGroups(group string, parents []string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return group == parent || strings.HasSuffix(group, "."+parent) })
}

func isNamedAsSetting(kind string) bool {
	return slices.ContainsFunc(settingNames, func(ending string) bool { return strings.HasSuffix(kind, ending) })
}

// checkBorrowers looks for the workload whose template each Rollout runs.
func (inv *Inventory) checkBorrowers() {
	for _, o := range inv.borrowers {
		kind, name := o.node.Text("spec", "workloadRef", "kind"), o.node.Text("spec", "workloadRef", "name")
		isOwner := func(w *workload.Workload) bool {
			return w.Kind == kind && w.Name == name && w.Namespace == o.key().Namespace
		}
		if !slices.ContainsFunc(inv.Workloads, isOwner) {
			inv.notJudged(o, result.CheckUnrendered, "it runs the pods of "+kind+"/"+name+", which is not in the scan", "add that to the targets")
		}
	}
}
