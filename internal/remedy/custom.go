package remedy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/scc"
)

type constraints = securityv1.SecurityContextConstraints

// allowance is one thing that a generated SCC allows beyond the default one.
type allowance struct {
	words string // "hostPID"
	why   string // what in the pod asks for it
	add   func(*constraints)

	capability corev1.Capability // if that is what it allows
}

// needs gathers exactly what a pod asks for that base refuses.
type needs struct {
	base       *constraints
	template   *corev1.PodTemplateSpec
	contexts   scc.Contexts
	containers []*corev1.Container
	release    scc.Release
	allocation scc.Allocation

	allowances []allowance
}

func allowancesFor(base *constraints, template *corev1.PodTemplateSpec, release scc.Release, allocation scc.Allocation) []allowance {
	n := &needs{
		base: base, template: template, contexts: scc.Written(&template.Spec), containers: facts.Containers(&template.Spec),
		release: release, allocation: allocation,
	}
	n.users()
	n.groups()
	n.seLinux()
	n.host()
	n.volumes()
	n.seccomp()
	for i, c := range n.containers {
		n.container(c, &n.contexts.Containers[i])
	}
	for _, sysctl := range n.contexts.Pod.Sysctls {
		if !release.SafeSysctl(sysctl.Name) {
			n.allow("the sysctl "+sysctl.Name, "the pod sets it", func(c *constraints) { c.AllowedUnsafeSysctls = append(c.AllowedUnsafeSysctls, sysctl.Name) })
		}
	}
	return n.allowances
}

func (n *needs) allow(words, why string, add func(*constraints)) {
	if !slices.ContainsFunc(n.allowances, func(a allowance) bool { return a.words == words }) {
		n.allowances = append(n.allowances, allowance{words: words, why: why, add: add})
	}
}

// users allows one UID as a range of one. MustRunAs would sort before
// restricted-v2, and take the account's other pods.
func (n *needs) users() {
	var uids []int64
	leftOpen := false
	for _, context := range n.contexts.Containers {
		if uid := cmp.Or(context.RunAsUser, n.contexts.Pod.RunAsUser); uid != nil {
			uids = append(uids, *uid)
		} else {
			leftOpen = true
		}
	}
	usual := n.allocation.UIDs
	if own := n.base.RunAsUser; own.UIDRangeMin != nil {
		usual = scc.Range{Min: *own.UIDRangeMin, Max: *own.UIDRangeMax}
	}
	if !slices.ContainsFunc(uids, func(uid int64) bool { return !usual.Contains(uid) }) {
		return
	}
	lowest, highest := slices.Min(uids), slices.Max(uids)
	if lowest == 0 && leftOpen { // a range would make root of the containers that name no UID
		n.allow("any UID", "one container runs as root, and another as its image's user", func(c *constraints) {
			c.RunAsUser = securityv1.RunAsUserStrategyOptions{Type: securityv1.RunAsUserStrategyRunAsAny}
		})
		return
	}
	words := fmt.Sprintf("UIDs %d-%d", lowest, highest)
	if lowest == highest {
		words = fmt.Sprintf("UID %d", lowest)
	}
	n.allow(words, "runAsUser says so", func(c *constraints) { c.RunAsUser.UIDRangeMin, c.RunAsUser.UIDRangeMax = &lowest, &highest })
}

func (n *needs) groups() {
	usual := n.allocation.UIDs.Min
	if len(n.allocation.Groups) > 0 {
		usual = n.allocation.Groups[0].Min
	}
	allows := func(ranges []securityv1.IDRange, group int64) bool {
		return slices.ContainsFunc(ranges, func(r securityv1.IDRange) bool { return r.Min <= group && group <= r.Max })
	}
	ranges := n.base.FSGroup.Ranges
	if len(ranges) == 0 {
		ranges = []securityv1.IDRange{{Min: usual, Max: usual}}
	}
	for _, group := range n.contexts.Pod.SupplementalGroups {
		if own := n.base.SupplementalGroups.Ranges; len(own) > 0 && !allows(own, group) {
			n.allow(fmt.Sprintf("the supplemental group %d", group), "the pod sets it", func(c *constraints) {
				c.SupplementalGroups.Ranges = append(c.SupplementalGroups.Ranges, securityv1.IDRange{Min: group, Max: group})
			})
		}
	}
	if group := n.contexts.Pod.FSGroup; group != nil && !allows(ranges, *group) {
		n.allow(fmt.Sprintf("fsGroup %d", *group), "the pod sets it", func(c *constraints) {
			c.FSGroup.Ranges = []securityv1.IDRange{{Min: *group, Max: *group}}
		})
	}
}

// seLinux allows the pod's label if the whole pod has that one. An SCC can name no more than one.
func (n *needs) seLinux() {
	usual := corev1.SELinuxOptions{Level: n.allocation.Level}
	label := *cmp.Or(n.contexts.Pod.SELinuxOptions, &usual)
	alike := func(a, b corev1.SELinuxOptions) bool {
		a.Level, b.Level = scc.SortedLevel(a.Level), scc.SortedLevel(b.Level)
		return a == b
	}
	differs := func(c corev1.SecurityContext) bool {
		return c.SELinuxOptions != nil && !alike(*c.SELinuxOptions, label)
	}
	switch {
	case label.Level == "" || slices.ContainsFunc(n.contexts.Containers, differs):
		n.allow("any SELinux label", "the pod's labels have no level, or differ", func(c *constraints) {
			c.SELinuxContext.Type = securityv1.SELinuxStrategyRunAsAny
		})
	case !alike(label, usual):
		words := strings.Trim(strings.Join([]string{label.User, label.Role, label.Type, label.Level}, ":"), ":")
		n.allow("the SELinux label "+words, "the pod sets it", func(c *constraints) { c.SELinuxContext.SELinuxOptions = &label })
	case n.contexts.Pod.SELinuxOptions == nil && n.readsNodeLogs():
		// Admission gives the pod this type, with the project's level.
		n.allow("the SELinux type container_logreader_t", "the pod reads the node's logs, which container_t may not", func(c *constraints) {
			c.SELinuxContext.SELinuxOptions = &corev1.SELinuxOptions{Type: "container_logreader_t"}
		})
	}
}

// readsNodeLogs reports whether a container that takes the pod's SELinux label mounts them.
func (n *needs) readsNodeLogs() bool {
	labelled := func(c corev1.SecurityContext) bool { return c.SELinuxOptions != nil }
	return !slices.ContainsFunc(n.contexts.Containers, labelled) && slices.ContainsFunc(n.containers, func(c *corev1.Container) bool {
		return (c.SecurityContext == nil || !facts.IsTrue(c.SecurityContext.Privileged)) &&
			slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return belowAny(hostPathOf(&n.template.Spec, mount), nodeLogs) })
	})
}

func (n *needs) host() {
	spec := &n.template.Spec
	if spec.HostNetwork {
		n.allow("hostNetwork", "the pod sets it", func(c *constraints) { c.AllowHostNetwork = true })
	}
	if spec.HostPID {
		n.allow("hostPID", "the pod sets it", func(c *constraints) { c.AllowHostPID = true })
	}
	if spec.HostIPC {
		n.allow("hostIPC", "the pod sets it", func(c *constraints) { c.AllowHostIPC = true })
	}
}

func (n *needs) volumes() {
	for _, volume := range n.template.Spec.Volumes {
		kind := scc.VolumeType(volume.VolumeSource)
		if slices.Contains(n.base.Volumes, kind) {
			continue
		}
		words := string(kind) + " volumes"
		if volume.FlexVolume != nil {
			words += " of the driver " + volume.FlexVolume.Driver
		}
		n.allow(words, "volume "+volume.Name+" is one", func(c *constraints) {
			c.Volumes = distinct.Append(c.Volumes, kind)
			c.AllowHostDirVolumePlugin = c.AllowHostDirVolumePlugin || volume.HostPath != nil
			if volume.FlexVolume != nil {
				c.AllowedFlexVolumes = append(c.AllowedFlexVolumes, securityv1.AllowedFlexVolume{Driver: volume.FlexVolume.Driver})
			}
		})
	}
}

func (n *needs) seccomp() {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(n.template.Annotations)) {
		container, _ := strings.CutPrefix(key, corev1.SeccompContainerAnnotationKeyPrefix)
		if key == corev1.SeccompPodAnnotationKey || slices.ContainsFunc(n.containers, func(c *corev1.Container) bool { return key != container && c.Name == container }) {
			names = append(names, strings.Replace(n.template.Annotations[key], "docker/default", "runtime/default", 1))
		}
	}
	if profile := n.contexts.Pod.SeccompProfile; profile != nil {
		names = append(names, scc.ProfileName(profile))
	}
	for _, context := range n.contexts.Containers {
		if context.SeccompProfile != nil {
			names = append(names, scc.ProfileName(context.SeccompProfile))
		}
	}
	for _, name := range names {
		if !slices.Contains(n.base.SeccompProfiles, name) {
			n.allow("the seccomp profile "+name, "the pod sets it", func(c *constraints) { c.SeccompProfiles = append(c.SeccompProfiles, name) })
		}
	}
}

func (n *needs) container(c *corev1.Container, context *corev1.SecurityContext) {
	who := "container " + c.Name
	if facts.IsTrue(context.Privileged) {
		n.allow("privileged containers", who+" is one", func(c *constraints) { c.AllowPrivilegedContainer = true })
	}
	if facts.IsTrue(context.AllowPrivilegeEscalation) && facts.IsFalse(n.base.AllowPrivilegeEscalation) {
		n.allow("privilege escalation", who+" allows it", func(c *constraints) {
			c.AllowPrivilegeEscalation, c.DefaultAllowPrivilegeEscalation = new(true), new(false)
		})
	}
	for _, port := range c.Ports {
		if port.HostPort > 0 || n.template.Spec.HostNetwork {
			n.allow("host ports", fmt.Sprintf("%s takes port %d", who, cmp.Or(port.HostPort, port.ContainerPort)), func(c *constraints) { c.AllowHostPorts = true })
		}
	}
	if context.Capabilities == nil {
		return
	}
	for _, name := range context.Capabilities.Add {
		if !slices.Contains(n.base.AllowedCapabilities, name) && !slices.ContainsFunc(n.allowances, func(a allowance) bool { return a.capability == name }) {
			n.allowances = append(n.allowances, allowance{
				words: "the capability " + string(name), why: who + " is to have it", capability: name,
				add: func(c *constraints) { c.AllowedCapabilities = append(c.AllowedCapabilities, name) },
			})
		}
	}
}
