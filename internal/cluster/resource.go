package cluster

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

// resource names a kind of object, for messages and snapshots. The kinds of workload are in workload.Kinds.
type resource struct{ group, plural, kind string }

const rbacGroup = "rbac.authorization.k8s.io"

var (
	namespaces          = resource{"", "namespaces", "Namespace"}
	projects            = resource{"project.openshift.io", "projects", "Project"}
	serviceAccounts     = resource{"", "serviceaccounts", "ServiceAccount"}
	sccs                = resource{"security.openshift.io", "securitycontextconstraints", "SecurityContextConstraints"}
	clusterRoles        = resource{rbacGroup, "clusterroles", "ClusterRole"}
	clusterRoleBindings = resource{rbacGroup, "clusterrolebindings", "ClusterRoleBinding"}
	roles               = resource{rbacGroup, "roles", "Role"}
	roleBindings        = resource{rbacGroup, "rolebindings", "RoleBinding"}
	clusterVersions     = resource{"config.openshift.io", "clusterversions", "ClusterVersion"}
	storageClasses      = resource{"storage.k8s.io", "storageclasses", "StorageClass"}
	csiDrivers          = resource{"storage.k8s.io", "csidrivers", "CSIDriver"}
	volumes             = resource{"", "persistentvolumes", "PersistentVolume"}
	claims              = resource{"", "persistentvolumeclaims", "PersistentVolumeClaim"}
	configMaps          = resource{"", "configmaps", "ConfigMap"}
	events              = resource{"", "events", "Event"}
	imageStreams        = resource{"image.openshift.io", "imagestreams", "ImageStream"}
	routes              = resource{"route.openshift.io", "routes", "Route"}
)

func resourceOf(kind workload.Kind) resource {
	return resource{kind.Groups[0], kind.Resource(), kind.Name}
}

// typeMeta is for a resource at v1.
func (r resource) typeMeta() metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: path.Join(r.group, "v1"), Kind: r.kind}
}
