package custom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// templatesOf reads a kind that holds whole pod templates, somewhere, of which a controller makes pods as they are.
func templatesOf(controller string) func(*reader, part) {
	return func(r *reader, resource part) {
		for _, spec := range search(resource.get("spec"), hasContainers) {
			r.newPod(nameAt(spec.path), spec, workload.Controller{Name: controller}).takeTemplate(parentOf(spec))
		}
	}
}

func (p *Pod) takeTemplate(template part) {
	p.takeMetadata(template.get("metadata"))
	p.take(podSpec, template.get("spec"))
}

func parentOf(p part) part {
	above := p.path[:len(p.path)-1]
	return part{p.in, above, nodeAt(p.in.Node, above)}
}

func hasContainers(p part) bool {
	return slices.ContainsFunc(p.items("containers"), func(item part) bool { return item.node.Kind == document.Mapping })
}

// search returns the mappings that pass a test, at a part or below. It does not look among the containers of one that passed.
func search(at part, test func(part) bool) (found []part) {
	if at.node == nil || at.node.Kind != document.Mapping {
		return nil
	}
	if test(at) {
		found = append(found, at)
	}
	passed := len(found) > 0
	for _, member := range at.node.All() {
		if passed && slices.Contains(ownKeys, member.Key) {
			continue
		}
		for _, inner := range append(at.items(member.Key), at.get(member.Key)) {
			found = append(found, search(inner, test)...)
		}
	}
	return found
}

// ownKeys hold what belongs to the pod that they are found in.
var ownKeys = []string{"containers", "initContainers", "sidecars", "container", "securityContext", "podSecurityContext", "containerSecurityContext"}

// nameAt names a pod after the keys and items that tell its place from others.
func nameAt(at result.Path) string {
	var words []string
	for _, segment := range at {
		switch word := segment.Key; {
		case segment.Name != "" && !strings.HasPrefix(segment.Name, "#"):
			words = append(words, segment.Name)
		case segment.Name != "":
			words = append(words, word+"-"+segment.Name[1:])
		case !slices.Contains([]string{"spec", "template", "podTemplate", "podSpec", "pod", "jobTargetRef", "provider", "job", "leaderWorkerTemplate"}, word):
			words = append(words, word)
		}
	}
	return strings.Join(words, ".")
}

var knative = workload.Controller{Name: "Knative", Adds: "the container queue-proxy, which runs as any user"}

func (r *reader) knative(resource part) {
	template := resource.get("spec", "template")
	if r.head.Kind == "Revision" {
		template = resource
	}
	spec := template.get("spec")
	if !hasContainers(spec) {
		r.gap("it has no containers where Knative reads them, so there is no pod to judge", "scan the whole resource, or leave this one out")
		return
	}
	controller := knative
	if r.head.Kind != "ContainerSource" { // Serving's webhook checks each field, and never allows a sysctl
		controller.Closed = "spec.securityContext spec.initContainers spec.hostUsers"
	}
	p := r.newPod("", resource, controller)
	p.takeMetadata(template.get("metadata"))
	p.takeSpec(spec, "serviceAccountName", "securityContext", "volumes", "hostNetwork", "hostPID", "hostIPC", "nodeSelector", "automountServiceAccountToken")
	for i, own := range spec.items("initContainers") {
		p.addContainer("initContainers", own.nameOr("init-container-", i), own)
	}
	containers := spec.items("containers")
	for i, own := range containers {
		name := own.nameOr("user-container-", i)
		if len(containers) == 1 {
			name = cmp.Or(own.text("name"), "user-container")
		}
		field := p.addContainer("containers", name, own)
		if ports := own.node.All("ports"); len(ports) > 0 || len(containers) == 1 {
			port := cmp.Or(own.node.Get("ports").Named(document.IndexName(0)).Text("containerPort"), "8080")
			p.put(field.Child("env"), document.NewList(mapping("name", "PORT", "value", port)))
		}
	}
}

// unknown reads a kind whose operator is not known. It makes a pod of each pod template or security context that it finds.
func (r *reader) unknown(resource part) {
	controller := workload.Controller{
		Name: "its operator", Adds: "containers, volumes, defaults, and an account with a grant of its own", AdmissionOnly: true, Open: true,
	}
	setsSecurity := func(at part) bool {
		return hasContainers(at) || at.text("hostNetwork") == "true" || slices.ContainsFunc(ownKeys[4:], func(key string) bool { return isContext(at.get(key)) }) ||
			slices.ContainsFunc(slices.Concat(at.items("initContainers"), at.items("sidecars"), []part{at.get("container")}), func(c part) bool { return isContext(c.get("securityContext")) })
	}
	for _, spec := range search(resource.get("spec"), setsSecurity) {
		p := r.newPod(nameAt(spec.path), spec, controller)
		if len(spec.path) == 1 {
			p.At = nil
		}
		p.takeFragment(spec)
	}
}

var (
	podOnly       = strings.Fields(`fsGroup fsGroupChangePolicy supplementalGroups supplementalGroupsPolicy sysctls`)
	containerOnly = strings.Fields(`privileged capabilities allowPrivilegeEscalation readOnlyRootFilesystem procMount`)
	inBoth        = strings.Fields(`runAsUser runAsGroup runAsNonRoot seLinuxOptions seccompProfile appArmorProfile`)
)

func hasAny(context part, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return context.node.Get(key) != nil })
}

// isContext leaves out one that is switched off in the manner of a chart's values.
func isContext(at part) bool {
	return hasAny(at, slices.Concat(podOnly, containerOnly, inBoth)) && at.text("enabled") != "false"
}

// takeFragment takes as much of a pod's spec as is written. Nothing shows that the kind has any other field, so none can be added.
func (p *Pod) takeFragment(spec part) {
	takeWritten := func(field result.Path, from part, keys ...string) {
		for _, key := range keys {
			if from.get(key).written() {
				p.take(field.Child(key), from.get(key))
			}
		}
	}
	takeContext := func(owner result.Path, from part, own []string) {
		if isContext(from) {
			p.take(owner.Child("securityContext"), from, slices.Concat(own, inBoth)...)
		}
	}
	if parent := parentOf(spec); hasContainers(spec) && len(spec.path) > 1 && spec.path[len(spec.path)-1].Key == "spec" {
		p.takeMetadata(parent.get("metadata"))
	}
	takeWritten(podSpec, spec, "hostNetwork", "hostPID", "hostIPC", "hostUsers")
	if spec.text("serviceAccountName") != "" {
		p.takeSpec(spec, "serviceAccountName")
	} else {
		p.Controller.NoGrant = "its operator chooses the account, which the resource does not name"
	}
	if slices.ContainsFunc(spec.items("volumes"), func(volume part) bool { return volume.get("hostPath", "path").written() }) {
		p.takeSpec(spec, "volumes")
	}
	for list, owns := range map[string][]part{
		"initContainers": spec.items("initContainers"),
		"containers":     appendWritten(slices.Concat(spec.items("containers"), spec.items("sidecars")), spec.get("container")),
	} {
		for i, own := range owns {
			field := p.addContainer(list, cmp.Or(own.text("name"), strings.TrimSuffix(list, "s")+"-"+strconv.Itoa(i)))
			p.put(field, mapping("image", own.text("image")))
			takeWritten(field, own, "volumeMounts")
			takeContext(field, own.get("securityContext"), containerOnly)
		}
	}
	ofPod, ofContainer := spec.get("podSecurityContext"), spec.get("containerSecurityContext")
	switch plain := spec.get("securityContext"); {
	case ofPod.written() || hasAny(plain, containerOnly) && !hasAny(plain, podOnly):
		ofContainer = ofContainer.or(plain)
	case hasAny(plain, containerOnly):
		ofPod, ofContainer = plain, ofContainer.or(plain)
	default:
		ofPod = plain
	}
	takeContext(podSpec, ofPod, podOnly)
	if isContext(ofContainer) || len(p.Template.All("spec", "containers")) == 0 {
		field := p.addContainer("containers", strings.ToLower(p.Head.Kind))
		p.put(field, mapping("image", spec.text("image")))
		takeContext(field, ofContainer, containerOnly)
	}
}
