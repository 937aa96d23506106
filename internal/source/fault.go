package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/custom"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/spelling"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/validate"
)

// Where each field that bears on admission belongs.
const (
	inEither    = "a pod's or a container's securityContext"
	inPod       = "the pod's securityContext"
	inContainer = "a container's securityContext"
	inSpec      = "the pod's spec"
)

var securityFields = map[string]string{
	"runAsUser": inEither, "runAsGroup": inEither, "runAsNonRoot": inEither, "seLinuxOptions": inEither,
	"seccompProfile": inEither, "appArmorProfile": inEither,

	"fsGroup": inPod, "fsGroupChangePolicy": inPod, "supplementalGroups": inPod,
	"supplementalGroupsPolicy": inPod, "sysctls": inPod,

	"privileged": inContainer, "capabilities": inContainer, "allowPrivilegeEscalation": inContainer,
	"readOnlyRootFilesystem": inContainer, "procMount": inContainer,

	"hostNetwork": inSpec, "hostPID": inSpec, "hostIPC": inSpec, "hostUsers": inSpec, "volumes": inSpec,
	"serviceAccountName": inSpec, "serviceAccount": inSpec, "initContainers": inSpec, "containers": inSpec,

	"securityContext": "the pod's spec, or a container",
	"volumeMounts":    "a container",
	"hostPort":        "an item of a container's ports",
	"hostPath":        "an item of the pod's volumes",
}

// reportFaults explains the faults in the part of an object at keys. It reports
// whether the object can still be judged.
func (inv *Inventory) reportFaults(o object, keys []string, faults []document.Fault) (usable bool) {
	usable = true
	for _, fault := range faults {
		node, field := fault.Node(), fieldName(keys, fault.Path)
		switch fault.Flaw {
		case document.UnknownField:
			inv.reportUnknown(o, field, fault)
		case document.RepeatedKey:
			inv.reportRepeated(o, field, node)
		case document.Misquoted:
			advice := "remove the quotes"
			if node.Kind != document.String {
				advice = "put it in quotes"
			}
			inv.mistake(o, node, "%s is %s, and the API server takes only %s there: %s", field, node.Kind, fault.Wanted, advice)
		case document.WrongType:
			inv.problem(o, node, "%s must be %s, so this %s was not read", field, fault.Wanted, o.kind)
			usable = false
		}
	}
	return usable
}

// validate reports the fields for which the API server refuses a workload's pod.
func (inv *Inventory) validate(o object, w *workload.Workload) {
	w.Invalid = validate.Pod(w, HasPlaceholder)
	if selector := o.node.Get("spec", "selector", "matchLabels"); o.group() == "apps" {
		for _, label := range selector.All() {
			if value, ok := w.Template.Labels[label.Key]; value != label.Value && !HasPlaceholder(label.Key+label.Value+value) || !ok && label.Value == "" {
				w.Invalid = append(w.Invalid, workload.Invalid{Field: result.NewPath("metadata", "labels"), Message: "metadata.labels does not match the selector's " + label.Key})
			}
		}
	}
	for _, invalid := range w.Invalid {
		inv.Problems = append(inv.Problems, result.Problem{
			Source: w.Origin.Locate(invalid.Field), Message: fmt.Sprintf("%s: the API server refuses it: %s", w, invalid.Message), Mistake: true,
		})
	}
}

func (inv *Inventory) reportRepeated(o object, field string, node *document.Node) {
	if node.Repeated == document.OtherValue {
		inv.mistake(o, node, "%s is a duplicate key, and only this last value counts: keep one", field)
	} else {
		inv.note(o, node, "%s is a duplicate key, with the same value each time", field)
	}
}

// judgedFields are the other fields that a verdict rests on.
var judgedFields = strings.Fields(`spec template metadata annotations labels nodeSelector image command args workingDir env envFrom value valueFrom ports
	containerPort mountPath subPath readOnly defaultMode configMap secret emptyDir persistentVolumeClaim lifecycle
	subjects roleRef rules resourceNames verbs apiGroups namespace`)

// reportUnknown makes a Problem of a field that its author may be counting on, and that would change
// the verdict. Any other is dropped by the API server as it is here, so the pod that runs is the one judged.
func (inv *Inventory) reportUnknown(o object, field string, fault document.Fault) {
	node := fault.Node()
	meant, isSCC := spelling.Closest(node.Key, fault.Fields), o.kind == "SecurityContextConstraints"
	switch home := securityFields[node.Key]; {
	case node.IsEmpty():
		// It asks for nothing. Old Templates have "capabilities: {}" on every container.
	case home != "" && (o.isWorkload() || custom.Knows(o.group(), o.kind)):
		inv.mistake(o, node, "%s has no effect there: %s belongs in %s", field, node.Key, home)
	case meant != "" && (securityFields[meant] != "" || inSecurityContext(fault.Path) || isSCC || slices.Contains(judgedFields, meant)):
		inv.mistake(o, node, "%s is not a field, and has no effect: did you mean %s?", field, meant)
	case isSCC && len(fault.Path) == 1 && node.Key != "status", o.isWorkload() && slices.Contains([]string{"command", "args", "env", "image"}, node.Key):
		inv.mistake(o, node, "%s is not a field, and has no effect", field)
	case inSecurityContext(fault.Path):
		inv.problem(o, node, "%s is not a field that sccfit knows, and was not judged", field)
	case meant != "":
		inv.note(o, node, "%s is not a field, and was ignored: did you mean %s?", field, meant)
	case o.isWorkload():
		inv.note(o, node, "%s is not a field that sccfit knows, and was ignored", field)
	}
}

func inSecurityContext(path []*document.Node) bool {
	return slices.ContainsFunc(path, func(node *document.Node) bool { return node.Key == "securityContext" })
}

// checkAboveTemplate looks for fields that were indented too little, and for
// repeated keys, on the way from a workload to its pod template.
func (inv *Inventory) checkAboveTemplate(o object, keys []string) {
	for depth := range max(len(keys), 1) {
		for _, member := range o.node.All(keys[:depth]...) {
			if home := securityFields[member.Key]; home != "" && !member.IsEmpty() {
				field := fieldName(keys[:depth], []*document.Node{member})
				inv.mistake(o, member, "%s has no effect there: %s belongs in %s", field, member.Key, home)
			} else if member.Repeated != document.Once && (o.kind != "Pod" || member.Key != "spec" && member.Key != "metadata") {
				inv.reportRepeated(o, fieldName(keys[:depth], []*document.Node{member}), member)
			}
		}
	}
}

// fieldName gives "spec.template.spec.containers[web].securityContext".
func fieldName(keys []string, path []*document.Node) string {
	var name strings.Builder
	name.WriteString(strings.Join(keys, "."))
	for i, node := range path {
		switch {
		case node.Key != "":
			name.WriteString("." + node.Key)
		case node.Text("name") != "" || i == 0:
			fmt.Fprintf(&name, "[%s]", node.Text("name"))
		default:
			fmt.Fprintf(&name, "[%d]", slices.Index(path[i-1].All(), node))
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}
