package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
)

// nodeLimits are the limits that every worker node has raised at least this far.
// They are those of TuneD's profiles openshift and openshift-node, but for
// fs.file-max, which the kernel sets to a tenth of the memory in KiB or systemd to the maximum.
var nodeLimits = map[string]int64{
	"vm.max_map_count":              262144,
	"kernel.pid_max":                4194304,
	"fs.inotify.max_user_watches":   65536,
	"fs.inotify.max_user_instances": 8192,
	"fs.file-max":                   524288,
}

func setOnNodes(sysctl corev1.Sysctl) bool {
	value, err := strconv.ParseInt(sysctl.Value, 10, 64)
	limit, known := nodeLimits[sysctl.Name]
	return known && err == nil && value <= limit
}

// removeTuningContainers removes each init container that does nothing but set sysctls. Node tuning
// takes over the node's. It does not reach those that each pod has for itself, so the pod sets these where it may.
func (r *strategy) removeTuningContainers(pod *facts.Pod) []step {
	var ofNodes, ofPod []corev1.Sysctl
	var removal step
	var names []string
	for _, c := range pod.Containers {
		if !c.Init || c.RestartPolicy != nil {
			continue
		}
		set := sysctlsSetBy(c.Container)
		own := slices.DeleteFunc(slices.Clone(set), func(s corev1.Sysctl) bool { return !pod.HasOwn(s.Name) })
		lost := slices.DeleteFunc(slices.Clone(own), func(s corev1.Sysctl) bool { return r.maySet(pod, s, slices.Concat(ofPod, own)) })
		if len(set) == 0 || len(own) > 0 && !isPrivileged(c) || len(lost) > 0 && r.custom() {
			continue
		}
		if len(lost) > 0 {
			removal.harms = append(removal.harms, harm(result.BehaviourChanges,
				"with the init container %s turned off, nothing sets %s; each pod has its own value, which node tuning does not reach", c.Name, list(assignments(lost)))...)
		}
		ofNodes, ofPod, names = distinct.Append(ofNodes, without(set, own)...), distinct.Append(ofPod, without(own, lost)...), append(names, c.Name)
		removal.fields = append(removal.fields, fieldAt[corev1.Container](c.Path()).remove())
	}
	if len(names) == 0 {
		return nil
	}
	removal.words = "remove the init container " + list(names)
	if len(ofPod) > 0 {
		removal = setInPod(pod, removal, ofPod)
	}
	if len(ofNodes) > 0 {
		removal.openShiftOnly = fmt.Sprintf("on plain Kubernetes, nothing would set %s on the nodes", list(assignments(ofNodes)))
		removal = leaveToNodes(removal, ofNodes)
	}
	return []step{removal}
}

// unsafeInPod matches the unsafe sysctls that a pod is known to be able to set. Some others under net
// exist only in the node's namespace: a script may get past that, but a pod that lists one does not start.
var unsafeInPod = lazy.Regexp(`^(net\.core\.somaxconn|net\.ipv4\.(ip_forward|tcp_max_syn_backlog|tcp_retries2|tcp_tw_reuse)|kernel\.(shm|msg|sem).*|fs\.mqueue\..*)$`)

// maySet reports whether a sysctl can go in the pod's securityContext, beside some others. That holds one value for each name.
func (r *strategy) maySet(pod *facts.Pod, sysctl corev1.Sysctl, others []corev1.Sysctl) bool {
	differs := func(other corev1.Sysctl) bool { return other.Name == sysctl.Name && other != sysctl }
	return !slices.ContainsFunc(slices.Concat(others, writtenSysctls(pod)), differs) &&
		(pod.Inputs.Policy.Release().SafeSysctl(sysctl.Name) || r.custom() && unsafeInPod.MatchString(sysctl.Name))
}

func writtenSysctls(pod *facts.Pod) []corev1.Sysctl {
	return cmp.Or(pod.Spec().SecurityContext, &corev1.PodSecurityContext{}).Sysctls
}

// setInPod completes a step that stops a container from setting the pod's own sysctls, by listing them in its securityContext.
func setInPod(pod *facts.Pod, removal step, own []corev1.Sysctl) step {
	removal.words += fmt.Sprintf(", and set %s in the pod's securityContext", list(assignments(own)))
	for _, sysctl := range without(own, writtenSysctls(pod)) {
		removal.fields = append(removal.fields, appendTo(sysctls, sysctl))
		if !pod.Inputs.Policy.Release().SafeSysctl(sysctl.Name) {
			removal.openShiftOnly = "on plain Kubernetes, the kubelet may refuse the sysctl " + sysctl.Name
		}
		if !pod.KubeletAllows(sysctl.Name) {
			removal.actions = append(removal.actions, allowOnKubelet(sysctl.Name))
		}
	}
	return removal
}

// removeRefusedSysctls removes the pod's sysctls that no kubelet accepts.
func removeRefusedSysctls(pod *facts.Pod) []step {
	var ofNodes []corev1.Sysctl
	var steps []step
	removal := step{words: "remove the sysctls that a pod cannot set", essential: true}
	for _, refused := range pod.RefusedSysctls() {
		remove := fieldAt[corev1.Sysctl](podSecurity.Item("sysctls", refused.Name)).remove()
		switch refused.Cause {
		case facts.NotNamespaced:
			ofNodes, removal.fields = append(ofNodes, refused.Sysctl), append(removal.fields, remove)
		case facts.SharedWithNode:
			steps = append(steps, step{
				words: "remove the sysctl " + refused.Name, fields: []result.FieldEdit{remove}, essential: true,
				harms: []result.Harm{{Kind: result.BehaviourChanges, Message: "the pod gets the node's own value of " + refused.Name}},
			})
		case facts.NotAllowed:
			steps = append(steps, step{
				words: "have the kubelet allow the sysctl " + refused.Name, actions: []result.Action{allowOnKubelet(refused.Name)}, essential: true,
			})
		}
	}
	if len(ofNodes) > 0 {
		steps = append(steps, leaveToNodes(removal, ofNodes))
	}
	return steps
}

func allowOnKubelet(name string) result.Action {
	return result.Action{
		Stage: result.GrantStage, Who: result.ClusterAdmin,
		Do: fmt.Sprintf("list %s under spec.kubeletConfig.allowedUnsafeSysctls in a KubeletConfig for the nodes' pool, which restarts those nodes; "+
			"until then the kubelet refuses the pod", name),
		Undo: "take it off that list",
	}
}

func assignments(sysctls []corev1.Sysctl) []string {
	var all []string
	for _, sysctl := range sysctls {
		all = append(all, strings.Join(strings.Fields(sysctl.Name+"="+sysctl.Value), " "))
	}
	return all
}

const tunedNamespace = "openshift-cluster-node-tuning-operator"

// A lower priority wins. This one beats the stock profile of a worker, 40, and
// yields to the control plane's, 30, and to those that administrators write.
const tunedProfile = `apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  profile:
  - name: %[1]s
    data: |
      [main]
      include=openshift-node
      [sysctl]
      %[3]s
  recommend:
  - profile: %[1]s
    priority: 35
    match:
    - label: node-role.kubernetes.io/worker
`

// leaveToNodes completes a step that stops a pod from setting the node's sysctls,
// with node tuning for those that are not set already.
func leaveToNodes(removal step, sysctls []corev1.Sysctl) step {
	missing := assignments(slices.DeleteFunc(slices.Clone(sysctls), setOnNodes))
	if len(missing) == 0 {
		removal.words += fmt.Sprintf(", since OpenShift's nodes already have at least %s", list(assignments(sysctls)))
		return removal
	}
	slices.Sort(missing)
	name := "sysctl-" + digest(missing...)
	removal.words += fmt.Sprintf(", and have node tuning set %s", list(missing))
	removal.objects = []result.Object{{
		Kind: "Tuned", Name: name, ClusterScoped: true,
		YAML: fmt.Sprintf(tunedProfile, name, tunedNamespace, strings.Join(missing, "\n      ")),
	}}
	removal.actions = append(removal.actions, result.Action{
		Stage: result.GrantStage, Who: result.ClusterAdmin,
		Do: fmt.Sprintf("apply the Tuned %s, which sets that on every worker; a node takes one profile, so where it has a custom one, add the setting to that instead",
			name),
		Undo: quote.Command("oc", "delete", "tuned", name, "-n", tunedNamespace),
	})
	return removal
}
