package scc

import (
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type constraints = securityv1.SecurityContextConstraints

// RoleName is the name of the ClusterRole, and by convention of the binding,
// that grants an SCC.
func RoleName(scc string) string { return "system:openshift:scc:" + scc }

// UseRule is the RBAC rule that grants an SCC.
func UseRule(scc string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups: []string{securityv1.GroupName}, Resources: []string{sccResource},
		ResourceNames: []string{scc}, Verbs: []string{"use"},
	}
}

// Defaults returns the SCCs, roles and grants of a new cluster of that release.
func Defaults(release Release) Objects {
	objects := Objects{SCCs: defaultSCCs(release)}
	for _, c := range objects.SCCs {
		name := c.Name
		if name == "hostmount-anyuid" && !release.AtLeast(4, 15) {
			name = "hostmount" // misnamed in those releases, so that it grants nothing
		}
		objects.ClusterRoles = append(objects.ClusterRoles, clusterRole(RoleName(name), UseRule(name)))
		if name == "restricted-v2" || name == "restricted-v3" {
			objects.ClusterRoleBindings = append(objects.ClusterRoleBindings, groupBinding(RoleName(name), RoleName(name), authenticated))
		}
	}
	all := []string{"*"}
	objects.ClusterRoles = append(objects.ClusterRoles, clusterRole("cluster-admin", rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all}))
	objects.ClusterRoleBindings = append(objects.ClusterRoleBindings,
		groupBinding("cluster-admin", "cluster-admin", "system:masters"),
		groupBinding("cluster-admins", "cluster-admin", clusterAdmins))
	return objects
}

// aggregatedRoles are the roles that every cluster fills with the rules of others.
// They count wherever the policy has no role of their name.
func aggregatedRoles() []*rbacv1.ClusterRole {
	const into = "rbac.authorization.k8s.io/aggregate-to-"
	role := func(name string, labels map[string]string, takes ...string) *rbacv1.ClusterRole {
		var rule rbacv1.AggregationRule
		for _, label := range takes {
			rule.ClusterRoleSelectors = append(rule.ClusterRoleSelectors, metav1.LabelSelector{MatchLabels: map[string]string{label: "true"}})
		}
		return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, AggregationRule: &rule}
	}
	return []*rbacv1.ClusterRole{
		role("admin", nil, into+"admin"),
		role("edit", map[string]string{into + "admin": "true"}, into+"edit"),
		role("view", map[string]string{into + "edit": "true"}, into+"view"),
		role("cluster-reader", nil, into+"cluster-reader", into+"view"),
		role("storage-admin", nil, "storage.openshift.io/aggregate-to-storage-admin"),
	}
}

func clusterRole(name string, rule rbacv1.PolicyRule) rbacv1.ClusterRole {
	return rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{rule}}
}

func groupBinding(name, role, group string) rbacv1.ClusterRoleBinding {
	return rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: group}},
	}
}

const clusterAdmins = "system:cluster-admins"

// A trait is one way in which a default SCC differs from the legacy restricted.
type trait func(*constraints)

func defaultSCCs(release Release) []constraints {
	var sccs []constraints
	since := func(minor int, name string, traits ...trait) {
		if minor == 0 || release.AtLeast(4, minor) {
			c := legacyRestricted(name, release)
			for _, apply := range traits {
				apply(&c)
			}
			slices.Sort(c.Volumes)
			sccs = append(sccs, c)
		}
	}
	since(0, "restricted", func(c *constraints) {
		if !release.AtLeast(4, 11) {
			c.Groups = []string{authenticated}
		}
	})
	since(11, "restricted-v2", v2)
	since(20, "restricted-v3", v2, userNamespace(1000))
	since(0, "nonroot", nonRoot)
	since(11, "nonroot-v2", nonRoot, v2)
	since(0, "anyuid", anyUID, func(c *constraints) {
		c.Priority = new(int32(10))
		c.Groups = []string{clusterAdmins}
	})
	since(20, "nested-container", userNamespace(0), nestedContainer)
	since(0, "hostmount-anyuid", anyUID, hostMount, func(c *constraints) {
		c.Users = []string{"system:serviceaccount:openshift-infra:pv-recycler-controller"}
	})
	since(17, "hostmount-anyuid-v2", anyUID, hostMount, anySELinux)
	since(0, "hostnetwork", hostNetwork)
	since(11, "hostnetwork-v2", hostNetwork, v2)
	since(0, "hostaccess", hostAccess)
	since(0, "privileged", anyUID, hostAccess, anySELinux, privileged)
	return sccs
}

func legacyRestricted(name string, release Release) constraints {
	volumes := []securityv1.FSType{"configMap", "downwardAPI", "emptyDir", "persistentVolumeClaim", "projected", "secret"}
	for volume, minor := range map[securityv1.FSType]int{"ephemeral": 12, "csi": 13, "image": 20} {
		if release.AtLeast(4, minor) {
			volumes = append(volumes, volume)
		}
	}
	return constraints{
		TypeMeta:                 metav1.TypeMeta{APIVersion: securityv1.GroupVersion.String(), Kind: "SecurityContextConstraints"},
		ObjectMeta:               metav1.ObjectMeta{Name: name},
		AllowPrivilegeEscalation: new(true),
		RequiredDropCapabilities: []corev1.Capability{"KILL", "MKNOD", "SETUID", "SETGID"},
		RunAsUser:                securityv1.RunAsUserStrategyOptions{Type: securityv1.RunAsUserStrategyMustRunAsRange},
		SELinuxContext:           securityv1.SELinuxContextStrategyOptions{Type: securityv1.SELinuxStrategyMustRunAs},
		FSGroup:                  securityv1.FSGroupStrategyOptions{Type: securityv1.FSGroupStrategyMustRunAs},
		SupplementalGroups:       securityv1.SupplementalGroupsStrategyOptions{Type: securityv1.SupplementalGroupsStrategyRunAsAny},
		Volumes:                  volumes,
	}
}

func v2(c *constraints) {
	c.AllowPrivilegeEscalation = new(false)
	c.RequiredDropCapabilities = []corev1.Capability{"ALL"}
	c.AllowedCapabilities = []corev1.Capability{"NET_BIND_SERVICE"}
	c.SeccompProfiles = []string{runtimeDefault}
}

func userNamespace(lowest int64) trait {
	const highest = 65534
	return func(c *constraints) {
		c.UserNamespaceLevel = securityv1.NamespaceLevelRequirePod
		c.RunAsUser.UIDRangeMin, c.RunAsUser.UIDRangeMax = &lowest, new(int64(highest))
		c.FSGroup.Ranges = []securityv1.IDRange{{Min: lowest, Max: highest}}
		c.SupplementalGroups.Type = securityv1.SupplementalGroupsStrategyMustRunAs
		c.SupplementalGroups.Ranges = []securityv1.IDRange{{Min: lowest, Max: highest}}
	}
}

func nonRoot(c *constraints) {
	c.RunAsUser.Type = securityv1.RunAsUserStrategyMustRunAsNonRoot
	c.FSGroup.Type = securityv1.FSGroupStrategyRunAsAny
}

func anyUID(c *constraints) {
	c.RunAsUser.Type = securityv1.RunAsUserStrategyRunAsAny
	c.FSGroup.Type = securityv1.FSGroupStrategyRunAsAny
	c.RequiredDropCapabilities = []corev1.Capability{"MKNOD"}
}

func anySELinux(c *constraints) { c.SELinuxContext.Type = securityv1.SELinuxStrategyRunAsAny }

func nestedContainer(c *constraints) {
	c.SELinuxContext.SELinuxOptions = &corev1.SELinuxOptions{Type: "container_engine_t"}
	c.AllowedCapabilities = []corev1.Capability{"SETUID", "SETGID"}
	c.RequiredDropCapabilities = nil
	c.SeccompProfiles = []string{"*"}
}

func hostMount(c *constraints) {
	c.AllowHostDirVolumePlugin = true
	c.Volumes = append(c.Volumes, securityv1.FSTypeHostPath, securityv1.FSTypeNFS)
}

func hostNetwork(c *constraints) {
	c.AllowHostNetwork, c.AllowHostPorts = true, true
	c.SupplementalGroups.Type = securityv1.SupplementalGroupsStrategyMustRunAs
}

func hostAccess(c *constraints) {
	c.AllowHostNetwork, c.AllowHostPorts, c.AllowHostPID, c.AllowHostIPC = true, true, true, true
	c.AllowHostDirVolumePlugin = true
	c.Volumes = append(c.Volumes, securityv1.FSTypeHostPath)
}

func privileged(c *constraints) {
	c.AllowPrivilegedContainer = true
	c.AllowedCapabilities, c.RequiredDropCapabilities = []corev1.Capability{"*"}, nil
	c.SeccompProfiles, c.AllowedUnsafeSysctls = []string{"*"}, []string{"*"}
	c.Volumes = []securityv1.FSType{securityv1.FSTypeAll}
	c.Users = []string{"system:admin", "system:serviceaccount:openshift-infra:build-controller"}
	c.Groups = []string{clusterAdmins, "system:nodes", "system:masters"}
}
