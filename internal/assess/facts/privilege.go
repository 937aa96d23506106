package facts

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Privilege returns what the pod gets, or asks for if it is rejected, with the
// first thing that puts it at that level. It goes by the pod, not by the name of
// its SCC, so that a grant shipped beside a workload hides nothing.
func (p *Pod) Privilege() (result.Privilege, string) {
	highest := result.Highest(p.Demands())
	return highest.Privilege, highest.Reason
}

// Demands lists everything that takes the pod above restricted.
func (p *Pod) Demands() []result.Demand {
	var all demands
	spec := p.Spec()
	for _, shared := range HostNamespaces(spec) {
		all.add(result.DemandCode(shared), "it uses %s", shared)
	}
	for _, volume := range p.AllVolumes() {
		switch kind := string(scc.VolumeType(volume.VolumeSource)); {
		case volume.HostPath != nil:
			all.add(p.hostAccess(volume.Name).For(path.Clean(volume.HostPath.Path)), "it mounts %s from the node", volume.HostPath.Path)
		case !slices.Contains(restrictedVolumes, kind):
			all.add(result.DemandVolume.For(kind), "it has a volume of type %s", kind)
		}
	}
	for _, sysctl := range p.Decision.Pod.Sysctls {
		if !p.Inputs.Policy.Release().SafeSysctl(sysctl.Name) {
			all.add(result.DemandSysctl.For(sysctl.Name), "it sets the unsafe sysctl %s", sysctl.Name)
		}
	}
	for _, c := range slices.Concat(p.Containers, p.Injected()) {
		earlier := len(all)
		if p.addUser(&all, c); len(all) > earlier && c.Process.UID == nil && p.UnderPipelineSCC() {
			all[earlier].ByDefault = true
		}
		p.addContext(&all, c)
	}
	if group := p.Decision.Pod.FSGroup; group != nil && !p.Allocation.UIDs.Contains(*group) && !p.InUserNamespace() &&
		!slices.ContainsFunc(p.Allocation.Groups, func(block scc.Range) bool { return block.Contains(*group) }) {
		all.add(result.DemandOwnGroup, "its fsGroup, %d, is outside the project's range", *group)
	}
	return all
}

// UnderPipelineSCC reports whether the pod is Tekton's, and has the SCC that OpenShift Pipelines gives every run.
func (p *Pod) UnderPipelineSCC() bool {
	return p.Workload.Controller.Name == workload.Tekton && p.Decision.SCC == workload.PipelineSCC
}

var restrictedVolumes = []string{"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret"}

type demands []result.Demand

func (all *demands) add(code result.DemandCode, format string, args ...any) {
	demand := result.Demand{Code: code, Privilege: code.Level(), Reason: fmt.Sprintf(format, args...)}
	if demand.Privilege != result.Restricted && !slices.Contains(*all, demand) {
		*all = append(*all, demand)
	}
}

func (p *Pod) hostAccess(volume string) result.DemandCode {
	if slices.ContainsFunc(p.Workload.Observed.Status.Volumes, func(v corev1.Volume) bool { return v.Name == volume }) {
		return result.DemandHostWrite // how a webhook mounts it is not known
	}
	for _, c := range p.Containers {
		if slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume && !mount.ReadOnly }) {
			return result.DemandHostWrite
		}
	}
	return result.DemandHostRead
}

func (p *Pod) addUser(all *demands, c *Container) {
	uid := c.UID()
	switch {
	case c.Process.UID == nil && !p.Decision.Admitted: // it asks for no UID, and gets none
	case c.Process.UID == nil && p.MustBeNonRoot(c):
		all.add(result.DemandOwnUID, "container %s runs as its image's user", c.Name)
	case uid == nil:
		all.add(result.DemandRoot, "container %s runs as its image's user, who may be root", c.Name)
	case *uid == 0:
		all.add(result.DemandRoot, "container %s runs as root", c.Name)
	case !p.Allocation.UIDs.Contains(*uid) && (!p.InUserNamespace() || *uid < 1000):
		all.add(result.DemandOwnUID, "container %s runs as %d, outside the project's range", c.Name, *uid)
	}
}

// confinedTypes are the SELinux types that keep a container from the node.
var confinedTypes = []string{"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}

func (p *Pod) addContext(all *demands, c *Container) {
	if IsTrue(c.Context.Privileged) {
		all.add(result.DemandPrivileged, "container %s is privileged", c.Name)
	}
	if windows := cmp.Or(c.Context.WindowsOptions, p.Decision.Pod.WindowsOptions); windows != nil && IsTrue(windows.HostProcess) {
		all.add(result.DemandHostProcess, "container %s is a Windows host process", c.Name)
	}
	switch label := cmp.Or(c.Context.SELinuxOptions, p.Decision.Pod.SELinuxOptions); {
	case label == nil:
	case !slices.Contains(confinedTypes, label.Type):
		all.add(result.DemandSELinuxType.For(label.Type), "container %s has the SELinux type %s", c.Name, label.Type)
	case label.Level != p.Allocation.Level && !p.Allocation.Assumed:
		all.add(result.DemandSELinuxLevel, "container %s sets its own SELinux level", c.Name)
	}
	if slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort > 0 }) {
		all.add(result.DemandHostPort, "container %s takes a port on the node", c.Name)
	}
	if c.Context.Capabilities != nil {
		for _, name := range CapabilityNames(c.Context.Capabilities.Add) {
			all.add(result.DemandCapability.For(name), "container %s adds the capability %s", c.Name, name)
		}
	}
	if IsTrue(c.Context.AllowPrivilegeEscalation) {
		all.add(result.DemandEscalation, "container %s allows privilege escalation", c.Name)
	}
	if profile := cmp.Or(c.Context.SeccompProfile, p.Decision.Pod.SeccompProfile); profile != nil && profile.Type != corev1.SeccompProfileTypeRuntimeDefault {
		all.add(result.DemandSeccomp.For(scc.ProfileName(profile)), "container %s has the seccomp profile %s", c.Name, scc.ProfileName(profile))
	}
}

// MostAllowedBy is the most that an SCC would allow the pod. Where there is no such SCC, nothing limits it.
func (p *Pod) MostAllowedBy(name string) result.Privilege {
	if limits := p.Inputs.Policy.SCC(name); limits != nil {
		return result.Highest(Allowances(limits)).Privilege
	}
	return result.Privileged
}
