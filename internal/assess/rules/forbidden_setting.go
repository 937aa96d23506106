package rules

import "github.com/sccfit/sccfit/scc"

var forbiddenSetting = Rule{
	ID:      "forbidden-setting",
	Summary: "A security setting is one that no usable SCC allows",
	Cause: "Each SCC limits privilege escalation, seccomp profiles, SELinux labels, sysctls, a writable root and user " +
		"namespaces. The older SCCs, anyuid among them, allow no seccomp profile at all, so anyuid refuses pods that " +
		"restricted-v2 accepts.",
	Fix: "Leave the field unset, and admission fills in a value that it allows. If the setting is needed, grant a " +
		"custom SCC for it. For a fixed UID with a seccomp profile, use nonroot-v2, not anyuid.",
	check: violationsOf(scc.AllowPrivilegeEscalation, scc.SeccompProfile, scc.SELinuxOptions, scc.Sysctls, scc.ReadOnlyRootFilesystem, scc.HostUsers),
}
