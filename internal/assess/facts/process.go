package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
)

// PortFloorSysctl sets the lowest port that needs no capability.
const PortFloorSysctl = "net.ipv4.ip_unprivileged_port_start"

// DefaultCapabilities are those that CRI-O gives a container that drops none.
var DefaultCapabilities = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE", "SETGID", "SETPCAP", "SETUID"}

// credentials returns the part of a container's process that its security contexts decide.
func (p *Pod) credentials(c *Container) model.Process {
	pod := &p.Decision.Pod
	process := model.Process{
		UID:             cmp.Or(c.Context.RunAsUser, pod.RunAsUser),
		GID:             cmp.Or(c.Context.RunAsGroup, pod.RunAsGroup),
		Groups:          pod.SupplementalGroups,
		StrictGroups:    pod.SupplementalGroupsPolicy != nil && *pod.SupplementalGroupsPolicy == corev1.SupplementalGroupsPolicyStrict,
		Capabilities:    boundingSet(&c.Context),
		NoNewPrivileges: IsFalse(c.Context.AllowPrivilegeEscalation),
		Privileged:      IsTrue(c.Context.Privileged),
		ReadOnlyRoot:    IsTrue(c.Context.ReadOnlyRootFilesystem),
		PortFloor:       1024,
	}
	if pod.FSGroup != nil {
		process.Groups = append(slices.Clone(process.Groups), *pod.FSGroup)
	}
	for _, sysctl := range pod.Sysctls {
		if floor, err := strconv.Atoi(sysctl.Value); err == nil && strings.ReplaceAll(sysctl.Name, "/", ".") == PortFloorSysctl && !p.Spec().HostNetwork {
			process.PortFloor = floor
		}
	}
	return process
}

// Runnable returns the container's process with every value that the scan holds,
// for really running it. Container.Process conceals those that look secret.
func (p *Pod) Runnable(c *Container) model.Process { return p.process(c, revealed) }

func (p *Pod) process(c *Container, secrets secrecy) model.Process {
	process := p.credentials(c)
	env := p.environment(c.Container, secrets)
	process.Env, process.MoreEnv = env.variables, len(env.outside) > 0
	process.Command, process.Args = env.expandAll(c.Command), env.expandAll(c.Args)
	process.Image, process.WorkingDir, process.NoToken = p.imageName(c), c.WorkingDir, !p.mountsToken()
	for _, mount := range c.VolumeMounts {
		process.Mounts = append(process.Mounts, model.Mount{
			Volume: mount.Name, Path: mount.MountPath, SubPath: cmp.Or(mount.SubPath, env.expand(mount.SubPathExpr).Value),
			ReadOnly: mount.ReadOnly || isReadOnly(p.volumeSource(mount.Name)),
		})
	}
	injected, _ := p.injectedMounts()
	process.Mounts = append(process.Mounts, injected...)
	return process
}

// boundingSet follows CRI-O: the defaults, then named adds, then named drops.
func boundingSet(context *corev1.SecurityContext) []string {
	if IsTrue(context.Privileged) {
		return model.Capabilities
	}
	if context.Capabilities == nil {
		return DefaultCapabilities
	}
	add, drop := CapabilityNames(context.Capabilities.Add), CapabilityNames(context.Capabilities.Drop)
	set := DefaultCapabilities
	switch {
	case slices.Contains(drop, "ALL"):
		set = nil
	case slices.Contains(add, "ALL"):
		set = model.Capabilities
	}
	set = slices.DeleteFunc(slices.Concat(set, add), func(name string) bool { return name == "ALL" || slices.Contains(drop, name) })
	slices.Sort(set)
	return slices.Compact(set)
}

// CapabilityNames spells capabilities as the runtime reads them: in capitals, without "CAP_".
func CapabilityNames(capabilities []corev1.Capability) []string {
	names := make([]string, len(capabilities))
	for i, capability := range capabilities {
		names[i] = strings.TrimPrefix(strings.ToUpper(string(capability)), "CAP_")
	}
	return names
}
