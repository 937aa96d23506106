package remedy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// manifests writes the grant's objects as a person would: keys in their usual
// order, and no namespace where the workload names none.
func (g *grant) manifests(w *workload.Workload) (beside []result.Object, custom *result.Object) {
	add := func(apiVersion, kind, name, body string) {
		head := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s", apiVersion, kind, scalar(name), namespaceLine(w, "  "))
		beside = append(beside, result.Object{Kind: kind, Name: name, YAML: head + body})
	}
	const rbac = "rbac.authorization.k8s.io"
	for _, account := range g.objects.ServiceAccounts {
		add("v1", "ServiceAccount", account.Name, accountBody(account))
	}
	for _, role := range g.objects.Roles {
		add(rbac+"/v1", "Role", role.Name, fmt.Sprintf(
			"rules:\n- apiGroups: [%s]\n  resources: [securitycontextconstraints]\n  resourceNames: [%s]\n  verbs: [use]\n", securityv1.GroupName, g.scc.Name))
	}
	for _, binding := range g.objects.RoleBindings {
		add(rbac+"/v1", "RoleBinding", binding.Name, fmt.Sprintf(
			"roleRef:\n  apiGroup: %s\n  kind: %s\n  name: %s\nsubjects:\n- kind: ServiceAccount\n  name: %s\n%s",
			rbac, binding.RoleRef.Kind, scalar(binding.RoleRef.Name), scalar(g.account), namespaceLine(w, "  ")))
	}
	if len(g.objects.SCCs) > 0 {
		custom = &result.Object{Kind: "SecurityContextConstraints", Name: g.scc.Name, YAML: g.sccManifest(), ClusterScoped: true}
	}
	return beside, custom
}

// namespaceLine is empty where the workload names no namespace.
func namespaceLine(w *workload.Workload, indent string) string {
	if w.NamespaceAssumed {
		return ""
	}
	return indent + "namespace: " + scalar(w.Namespace) + "\n"
}

func accountBody(account corev1.ServiceAccount) string {
	var body strings.Builder
	if automount := account.AutomountServiceAccountToken; automount != nil {
		fmt.Fprintf(&body, "automountServiceAccountToken: %t\n", *automount)
	}
	for i, secret := range account.ImagePullSecrets {
		if i == 0 {
			body.WriteString("imagePullSecrets:\n")
		}
		fmt.Fprintf(&body, "- name: %s\n", scalar(secret.Name))
	}
	return body.String()
}

// sccManifest says nothing of one workload, since all that need the same SCC share it.
func (g *grant) sccManifest() string {
	description := fmt.Sprintf("%s plus %s. Each binding to it says why.", g.base, g.allowed())
	return fmt.Sprintf("apiVersion: %s\nkind: SecurityContextConstraints\nmetadata:\n  name: %s\n  annotations:\n    kubernetes.io/description: %s\n%s",
		securityv1.GroupVersion, g.scc.Name, strconv.Quote(description), sccBody(g.scc))
}

func sccBody(of *constraints) string {
	c := *of
	c.TypeMeta, c.ObjectMeta = metav1.TypeMeta{}, metav1.ObjectMeta{}
	c.Users, c.Groups = []string{}, []string{}
	// The SCC's schema requires these, and `oc apply` strips a null. No priority counts as 0.
	c.Priority = cmp.Or(c.Priority, new(int32))
	for _, list := range []*[]corev1.Capability{&c.AllowedCapabilities, &c.DefaultAddCapabilities, &c.RequiredDropCapabilities} {
		*list = append([]corev1.Capability{}, *list...)
	}
	data, _ := json.Marshal(c) // the API's own types always marshal
	return sccBodies.Get(string(data), func() string {
		body, _ := yaml.JSONToYAML(data)
		return strings.Replace(string(body), "metadata: {}\n", "", 1)
	})
}

// sccBodies has the YAML for each SCC's JSON. Writing it is slow, and many workloads need the same.
var sccBodies memo.Map[string, string]

// scalar quotes a name that YAML would read as a number, a boolean or null.
func scalar(name string) string {
	switch strings.ToLower(name) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return strconv.Quote(name)
	}
	if name == "" || name[0] < 'a' || name[0] > 'z' || strings.ContainsAny(name, " #\n") {
		return strconv.Quote(name)
	}
	return name
}
