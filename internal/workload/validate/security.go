package validate

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
)

var sysctlName = lazy.Regexp(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)

func (c *checker) podSecurity() {
	ownUsers := isFalse(c.spec.HostUsers)
	c.refuse(ownUsers && (c.spec.HostNetwork || c.spec.HostPID || c.spec.HostIPC), podSpec.Child("hostUsers"), "is false, which rules out hostNetwork, hostPID and hostIPC")
	c.refuse(c.spec.HostPID && isTrue(c.spec.ShareProcessNamespace), podSpec.Child("shareProcessNamespace"), "cannot be true with hostPID")
	context, at := c.spec.SecurityContext, podSpec.Child("securityContext")
	if context == nil {
		return
	}
	c.id(at.Child("runAsUser"), context.RunAsUser)
	c.id(at.Child("runAsGroup"), context.RunAsGroup)
	c.id(at.Child("fsGroup"), context.FSGroup)
	for _, group := range context.SupplementalGroups {
		c.id(at.Child("supplementalGroups"), &group)
	}
	oneOf(c, at.Child("fsGroupChangePolicy"), context.FSGroupChangePolicy, "OnRootMismatch", "Always")
	oneOf(c, at.Child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, "Merge", "Strict")
	oneOf(c, at.Child("seLinuxChangePolicy"), context.SELinuxChangePolicy, "Recursive", "MountOption")
	c.profiles(at, context.SeccompProfile, context.AppArmorProfile)
	names := map[string]bool{}
	for _, sysctl := range context.Sysctls {
		c.refuse(names[sysctl.Name], at.Item("sysctls", sysctl.Name), "is set twice")
		c.refuse(!c.unfilled(sysctl.Name) && !sysctlName.MatchString(sysctl.Name), at.Item("sysctls", sysctl.Name), "is not the name of a sysctl")
		names[sysctl.Name] = true
	}
}

func (c *checker) containerSecurity(at result.Path, context *corev1.SecurityContext) {
	if context == nil {
		return
	}
	c.id(at.Child("runAsUser"), context.RunAsUser)
	c.id(at.Child("runAsGroup"), context.RunAsGroup)
	c.profiles(at, context.SeccompProfile, context.AppArmorProfile)
	oneOf(c, at.Child("procMount"), context.ProcMount, "Default", "Unmasked")
	c.refuse(context.ProcMount != nil && *context.ProcMount == corev1.UnmaskedProcMount && !isFalse(c.spec.HostUsers), at.Child("procMount"),
		"is Unmasked, which needs hostUsers: false")
	if isFalse(context.AllowPrivilegeEscalation) {
		c.refuse(isTrue(context.Privileged), at.Child("allowPrivilegeEscalation"), "cannot be false in a privileged container")
		c.refuse(context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN"), at.Child("allowPrivilegeEscalation"),
			"cannot be false in a container that adds CAP_SYS_ADMIN")
	}
}

func (c *checker) id(at result.Path, id *int64) {
	if id != nil {
		c.refuse(*id < 0 || *id > math.MaxInt32, at, "has %d, and an ID is from 0 to %d", *id, math.MaxInt32)
	}
}

func (c *checker) profiles(at result.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		c.profile(at.Child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
	}
	if appArmor != nil {
		c.profile(at.Child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func (c *checker) profile(at result.Path, kind string, file *string) {
	oneOf(c, at.Child("type"), &kind, "RuntimeDefault", "Localhost", "Unconfined")
	c.refuse(!c.unfilled(kind) && (kind == "Localhost") != (file != nil), at, "needs a localhostProfile if its type is Localhost, and takes none otherwise")
}
