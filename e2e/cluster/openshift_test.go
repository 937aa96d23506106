//go:build e2e

package cluster_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/scc"
)

type object = unstructured.Unstructured

const (
	rbacV1 = "rbac.authorization.k8s.io/v1"
	sccV1  = "security.openshift.io/v1"
)

// parse reads one object from YAML, after filling it in as Sprintf does.
func (s *server) parse(format string, arguments ...any) *object {
	s.t.Helper()
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, arguments...))
	check(s.t, err)
	parsed := &object{}
	check(s.t, parsed.UnmarshalJSON(text))
	return parsed
}

// convert keeps a typed object's nulls, which the SCC's schema requires and `oc apply` strips.
func convert[T any](s *server, apiVersion, kind string, typed ...T) []*object {
	objects := make([]*object, len(typed))
	for i := range typed {
		text, err := json.Marshal(&typed[i])
		check(s.t, err)
		objects[i] = &object{}
		check(s.t, json.Unmarshal(text, &objects[i].Object))
		objects[i].SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	}
	return objects
}

func plural(kind string) string { return strings.TrimSuffix(strings.ToLower(kind), "s") + "s" }

func (s *server) collection(apiVersion, kind, namespace string) dynamic.ResourceInterface {
	return s.objects.Resource(schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(plural(kind))).Namespace(namespace)
}

// put creates an object, or replaces the one of that name.
func (s *server) put(o *object) error {
	collection := s.collection(o.GetAPIVersion(), o.GetKind(), o.GetNamespace())
	_, err := collection.Create(s.t.Context(), o, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	old, err := collection.Get(s.t.Context(), o.GetName(), metav1.GetOptions{})
	if err == nil {
		o.SetResourceVersion(old.GetResourceVersion())
		_, err = collection.Update(s.t.Context(), o, metav1.UpdateOptions{})
	}
	return err
}

func (s *server) putAll(objects ...*object) {
	s.t.Helper()
	var group errgroup.Group
	group.SetLimit(16)
	for _, o := range objects {
		group.Go(func() error { return s.put(o) })
	}
	check(s.t, group.Wait())
}

// aggregateRoles fills in admin, edit and view, as the controller manager would.
func (s *server) aggregateRoles() {
	var rules []any
	for _, name := range []string{"view", "edit", "admin"} {
		part, err := s.collection(rbacV1, "ClusterRole", "").Get(s.t.Context(), "system:aggregate-to-"+name, metav1.GetOptions{})
		check(s.t, err)
		more, _, _ := unstructured.NestedSlice(part.Object, "rules")
		rules = append(rules, more...)
		role := s.parse(`{apiVersion: %s, kind: ClusterRole, metadata: {name: %s}}`, rbacV1, name)
		role.Object["rules"] = append(slices.Clone(rules), map[string]any{
			"apiGroups": []any{"apps.openshift.io", "image.openshift.io"}, "resources": []any{"*"}, "verbs": []any{"get", "list"},
		})
		s.putAll(role)
	}
}

// looseDefinition stands in for a kind that OpenShift's own API server has.
const looseDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[2]s, plural: %[3]s}
  scope: %[4]s
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// define adds kinds, each given by its group, its name and its scope.
func (s *server) define(kinds ...[3]string) {
	var definitions []*object
	for _, loose := range kinds {
		definitions = append(definitions, s.parse(looseDefinition, loose[0], loose[1], plural(loose[1]), loose[2]))
	}
	s.serve(definitions...)
}

func (s *server) serve(definitions ...*object) {
	s.putAll(definitions...)
	for _, definition := range definitions {
		name, group, _ := strings.Cut(definition.GetName(), ".")
		s.await(name+" to be served", func() error {
			_, err := s.collection(group+"/v1", name, "").List(s.t.Context(), metav1.ListOptions{})
			return err
		})
	}
}

// becomeOpenShift adds the SCC API, and the policy that a release ships with.
func (s *server) becomeOpenShift(release scc.Release) {
	s.serve(s.sccDefinition())
	s.define(
		[3]string{"config.openshift.io", "ClusterVersion", "Cluster"}, [3]string{"apps.openshift.io", "DeploymentConfig", "Namespaced"},
		[3]string{"image.openshift.io", "ImageStream", "Namespaced"},
	)
	defaults := scc.Defaults(release)
	s.putAll(slices.Concat(
		convert(s, sccV1, "SecurityContextConstraints", defaults.SCCs...),
		convert(s, rbacV1, "ClusterRole", defaults.ClusterRoles...),
		convert(s, rbacV1, "ClusterRoleBinding", defaults.ClusterRoleBindings...),
	)...)
	s.putAll(
		s.parse(`{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: %s.99}}}`, release),
		s.parse(`{apiVersion: %s, kind: ClusterRole, metadata: {name: basic-user}, rules: [
			{apiGroups: [rbac.authorization.k8s.io, storage.k8s.io], resources: [clusterroles, storageclasses], verbs: [get, list]}]}`, rbacV1),
		s.parse(`{apiVersion: %s, kind: ClusterRoleBinding, metadata: {name: basic-users},
			roleRef: {kind: ClusterRole, name: basic-user}, subjects: [{kind: Group, name: "system:authenticated"}]}`, rbacV1),
	)
}

// sccDefinition is OpenShift's own, with the short name that its API server adds.
func (s *server) sccDefinition() *object {
	module := strings.TrimSpace(rig.Must(s.t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/openshift/api")))
	text, err := os.ReadFile(filepath.Join(module, "security/v1/zz_generated.crd-manifests/0000_03_config-operator_01_securitycontextconstraints.crd.yaml"))
	check(s.t, err)
	definition := s.parse("%s", text)
	check(s.t, unstructured.SetNestedStringSlice(definition.Object, []string{"scc"}, "spec", "names", "shortNames"))
	return definition
}

// namespace has the range of 10,000 UIDs from first, or none if that is 0.
func (s *server) namespace(name string, first int) *object {
	namespace := s.parse(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name)
	if block := fmt.Sprintf("%d/10000", first); first != 0 {
		namespace.SetAnnotations(map[string]string{
			"openshift.io/sa.scc.uid-range": block, "openshift.io/sa.scc.supplemental-groups": block, "openshift.io/sa.scc.mcs": "s0:c26,c15",
		})
	}
	return namespace
}

func (s *server) account(namespace, name string) *object {
	return s.parse(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %s, name: %s}}`, namespace, name)
}

// members gives owner, editor and viewer their roles in a namespace.
func (s *server) members(namespace string) []*object {
	var bindings []*object
	for user, role := range map[string]string{"owner": "admin", "editor": "edit", "viewer": "view"} {
		bindings = append(bindings, s.parse(`{apiVersion: %s, kind: RoleBinding, metadata: {namespace: %s, name: %s},
			roleRef: {kind: ClusterRole, name: %[3]s}, subjects: [{kind: User, name: %s}]}`, rbacV1, namespace, role, user))
	}
	return bindings
}
