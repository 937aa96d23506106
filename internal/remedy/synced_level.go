package remedy

import (
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// keepSyncedLevel holds a namespace's Pod Security labels where the grant would loosen
// them. OpenShift sets them by the loosest SCC that any of its accounts may use.
func (p *plan) keepSyncedLevel() []result.Action {
	policy, namespace := p.before.Inputs.Policy, p.before.Workload.Namespace
	after := levelOf(p.grant.policy.SCC(p.grant.scc.Name))
	if after == api.LevelRestricted || p.before.Bare() || !synced(policy, namespace) {
		return nil
	}
	before := p.planner.levels.Get(inPolicy{policy, workload.Key{Namespace: namespace}}, func() api.Level { return p.planner.loosestLevel(policy, namespace) })
	if api.CompareLevels(after, before) >= 0 {
		return nil
	}
	label := func(labels ...string) string {
		return quote.Command(append([]string{"oc", "label", "namespace", p.before.Workload.CommandNamespace(), "--overwrite"}, labels...)...)
	}
	keep := label(syncLabel+"=false", api.WarnLevelLabel+"="+string(before), api.AuditLevelLabel+"="+string(before))
	return []result.Action{{
		Stage: result.GrantStage, Who: result.ClusterAdmin, Command: keep,
		Do:   fmt.Sprintf("keep the namespace's Pod Security warnings at %s, which OpenShift would lower to %s for all its pods: %s", before, after, keep),
		Undo: label(syncLabel + "=true"),
	}}
}

const syncLabel = "security.openshift.io/scc.podSecurityLabelSync"

func synced(policy *scc.Policy, name string) bool {
	var choice string
	if namespace := policy.Namespace(name); namespace != nil {
		choice = namespace.Labels[syncLabel]
	}
	return policy.Release().AtLeast(4, 11) && choice != "false" && (choice == "true" || !strings.HasPrefix(name, "openshift-"))
}

var (
	baselineCapabilities = []corev1.Capability{
		"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
	}
	restrictedVolumes = []securityv1.FSType{
		"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "none", "persistentVolumeClaim", "projected", "secret",
	}
)

// levelOf is the strictest Pod Security level that every pod of a stored SCC meets.
func levelOf(c *constraints) api.Level {
	capabilities := slices.Concat(c.AllowedCapabilities, c.DefaultAddCapabilities)
	label := c.SELinuxContext.SELinuxOptions
	oddLabel := label != nil && (label.User != "" || label.Role != "" ||
		!slices.Contains([]string{"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}, label.Type))
	oddProfile := slices.ContainsFunc(c.SeccompProfiles, func(name string) bool { return name == "*" || name == "unconfined" })
	if c.AllowPrivilegedContainer || c.AllowHostNetwork || c.AllowHostPorts || c.AllowHostPID || c.AllowHostIPC || c.AllowHostDirVolumePlugin ||
		beyond(capabilities, baselineCapabilities) || len(c.AllowedUnsafeSysctls) > 0 ||
		c.SELinuxContext.Type == securityv1.SELinuxStrategyRunAsAny || oddLabel || oddProfile {
		return api.LevelPrivileged
	}
	isZero := func(id *int64) bool { return id != nil && *id == 0 }
	if *c.AllowPrivilegeEscalation || c.RunAsUser.Type == securityv1.RunAsUserStrategyRunAsAny || isZero(c.RunAsUser.UID) || isZero(c.RunAsUser.UIDRangeMin) ||
		!slices.Contains(c.RequiredDropCapabilities, "ALL") || beyond(capabilities, []corev1.Capability{netBindService}) ||
		len(c.SeccompProfiles) == 0 || beyond(c.Volumes, restrictedVolumes) {
		return api.LevelBaseline
	}
	return api.LevelRestricted
}

func beyond[T comparable](list, allowed []T) bool {
	return slices.ContainsFunc(list, func(item T) bool { return !slices.Contains(allowed, item) })
}

// loosestLevel is that of the loosest SCC which an account of a namespace may use.
func (p *Planner) loosestLevel(policy *scc.Policy, namespace string) api.Level {
	accounts := []scc.Subject{scc.Account(namespace, "default")}
	for _, account := range policy.RBACIn(namespace).ServiceAccounts {
		accounts = append(accounts, scc.Account(namespace, account.Name))
	}
	for account := range p.byAccount {
		if account.Namespace == namespace {
			accounts = append(accounts, scc.Account(namespace, account.Name))
		}
	}
	loosest := api.LevelRestricted
	for _, held := range policy.Grants(namespace, accounts...) {
		if level := levelOf(policy.SCC(held.SCC)); api.CompareLevels(level, loosest) < 0 {
			loosest = level
		}
	}
	return loosest
}
