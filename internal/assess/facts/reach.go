package facts

import (
	"slices"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/result"
)

// Reach returns the highest privilege that a pod can have under an SCC, on the scale of Pod.Privilege.
func Reach(s *securityv1.SecurityContextConstraints) result.Privilege {
	return result.Highest(Allowances(s)).Privilege
}

// Allowances lists what an SCC allows beyond restricted-v2. Each reason completes "it allows ...".
func Allowances(s *securityv1.SecurityContextConstraints) []result.Demand {
	var all demands
	allow := func(allowed bool, code result.DemandCode, what string) {
		if allowed {
			all.add(code, "%s", what)
		}
	}
	allow(s.AllowPrivilegedContainer, result.DemandPrivileged, "privileged containers")
	allow(s.AllowHostNetwork, result.DemandHostNetwork, "the node's network")
	allow(s.AllowHostPID, result.DemandHostPID, "the node's processes")
	allow(s.AllowHostIPC, result.DemandHostIPC, "the node's IPC")
	allow(s.AllowHostPorts, result.DemandHostPort, "ports on the node")
	allow(slices.Contains(s.Volumes, securityv1.FSTypeHostPath) || slices.Contains(s.Volumes, securityv1.FSTypeAll) && s.AllowHostDirVolumePlugin,
		result.DemandHostWrite.For("/"), "any path on the node")
	allow(s.SELinuxContext.Type == securityv1.SELinuxStrategyRunAsAny, result.DemandSELinuxType.For("*"), "any SELinux type")
	if label := s.SELinuxContext.SELinuxOptions; label != nil {
		allow(!slices.Contains(confinedTypes, label.Type), result.DemandSELinuxType.For(label.Type), "the SELinux type "+label.Type)
	}

	user := s.RunAsUser
	isRoot := func(uid *int64) bool { return uid != nil && *uid == 0 }
	allow(user.Type == securityv1.RunAsUserStrategyRunAsAny || isRoot(user.UID) || isRoot(user.UIDRangeMin), result.DemandRoot, "UID 0")
	ownUIDs := user.Type != securityv1.RunAsUserStrategyMustRunAsRange || user.UIDRangeMin != nil
	allow(ownUIDs && s.UserNamespaceLevel != securityv1.NamespaceLevelRequirePod, result.DemandOwnUID, "UIDs outside the project's range")
	allow(s.FSGroup.Type == securityv1.FSGroupStrategyRunAsAny, result.DemandOwnGroup, "any fsGroup")
	// The platform's own nonroot SCC allows this, so it counts as root's only where a pod asks for it, or everyone gets it.
	if !IsFalse(s.AllowPrivilegeEscalation) {
		all = append(all, result.Demand{Code: result.DemandEscalation, Privilege: result.NonRoot, Reason: "privilege escalation, as by a setuid program"})
	}

	for _, name := range CapabilityNames(slices.Concat(s.AllowedCapabilities, s.DefaultAddCapabilities)) {
		allow(true, result.DemandCapability.For(name), "the capability "+name)
	}
	for _, kind := range s.Volumes {
		isUsual := slices.Contains(restrictedVolumes, string(kind)) || kind == securityv1.FSTypeHostPath || kind == securityv1.FSTypeNone
		allow(!isUsual, result.DemandVolume.For(string(kind)), "volumes of type "+string(kind))
	}
	for _, name := range s.AllowedUnsafeSysctls {
		allow(true, result.DemandSysctl.For(name), "the unsafe sysctl "+name)
	}
	for _, name := range s.SeccompProfiles {
		allow(name != "runtime/default" && name != "docker/default", result.DemandSeccomp.For(name), "the seccomp profile "+name)
	}
	return all
}
