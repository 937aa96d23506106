package scan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

var demoImages = []string{"nginx", "postgres", "python", "redis"}

// estate makes workloads and policy that are much alike, so that much is shared, and that differ now and then in what matters.
type estate struct{ *rand.Rand }

func (e estate) pick(choices ...string) string { return choices[e.IntN(len(choices))] }

func (e estate) namespace() string { return e.pick("shop", "bank") }

// pod is the shape of some workloads, which then differ in little but their variables.
type pod struct{ account, context, volume, image, mount, variable string }

func (e estate) pod() pod {
	return pod{
		e.pick("default", "web"), e.pick("{}", "{}", "{runAsUser: 999}"),
		e.pick("emptyDir: {}", "emptyDir: {}", "persistentVolumeClaim: {claimName: data}", "hostPath: {path: /var/log}"),
		e.pick(demoImages...), e.pick("/work", "/work", "/data"), e.pick("TEAM", "PGDATA", "PGDATA", "HOME"),
	}
}

func (e estate) workload(name string, p pod) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
  serviceAccountName: %s, securityContext: %s, volumes: [{name: work, %s}],
  containers: [{name: app, image: registry.example/%s, volumeMounts: [{name: work, mountPath: %s}],
    envFrom: [{configMapRef: {name: settings}}], env: [{name: SERVICE, value: %[1]s}, {name: %[8]s, value: %s}]}]}}}}
`, name, e.namespace(), p.account, p.context, p.volume, p.image, p.mount, p.variable, e.pick("work", "work", "work", "srv", "/work/a"))
}

func (e estate) object() string {
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1, "
	metadata := func(name string) string { return "metadata: {name: " + name + ", namespace: " + e.namespace() + "}" }
	return "---\n{" + e.pick(
		"apiVersion: v1, kind: ServiceAccount, "+metadata("web"),
		"apiVersion: v1, kind: ConfigMap, "+metadata("settings")+", data: {PGDATA: "+e.pick("/work/b", "/opt")+"}",
		rbac+"kind: Role, "+metadata("own")+", rules: [{apiGroups: [security.openshift.io], verbs: [use], resourceNames: [nonroot-v2], resources: ["+
			e.pick("securitycontextconstraints", "securitycontextconstraints, pods")+"]}]",
		rbac+"kind: RoleBinding, "+metadata(e.pick("one", "two"))+", subjects: [{kind: ServiceAccount, name: "+e.pick("default", "web")+", namespace: "+e.namespace()+"}], roleRef: "+
			e.pick("{kind: Role, name: own}", "{kind: ClusterRole, name: view}", "{kind: ClusterRole, name: 'system:openshift:scc:anyuid'}"),
		rbac+"kind: RoleBinding, "+metadata("all")+", subjects: [{kind: Group, name: 'system:serviceaccounts'}], "+
			"roleRef: {kind: ClusterRole, name: 'system:openshift:scc:"+e.pick("anyuid", "nonroot-v2", "hostmount-anyuid")+"'}",
		"apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {name: own}, priority: 5, runAsUser: {type: MustRunAsNonRoot}, "+
			"seLinuxContext: {type: MustRunAs}, "+e.pick("groups: ['system:serviceaccounts:shop']", "users: ['system:serviceaccount:bank:default']"),
	) + "}\n"
}

const overlays, perOverlay = 3, 5

func (e estate) write(t *testing.T) {
	files := map[string]string{"policy.yaml": e.object() + e.object() + e.object()}
	for i := range overlays {
		dir, shape := fmt.Sprint("apps/app", i), e.pod()
		files[dir+"/kustomization.yaml"] = "resources: [all.yaml]\n"
		files[dir+"/all.yaml"] = e.object()
		for j := range perOverlay {
			files[dir+"/all.yaml"] += e.workload(fmt.Sprintf("app-%d-%d", i, j), shape)
		}
	}
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// unshared returns a subject with a policy, objects, images and a planner of its own.
func (s *Scan) unshared(subject Subject) Subject {
	flat := &workload.Scope{Workloads: subject.scope.Workloads}
	for _, layer := range subject.Inputs.Scope.Layers() {
		flat.AddObjects(layer)
	}
	subject.Inputs.Scope, subject.Inputs.Policy = flat, s.Platform.policy().With(flat.Policy)
	subject.Inputs.Images = func(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
		img, err := s.Images.ofContainer(w, c)
		if err != nil {
			return nil, err
		}
		return img.WithProfiles(nil), nil // which remembers no start
	}
	subject.planner = remedy.NewPlanner(flat.Workloads, s.remedyOptions(0, s.Inventory.AllObjects()))
	return subject
}

// Property: each workload of an estate gets the result that it gets with nothing shared.
func TestSharingNeverChangesAResult(t *testing.T) {
	config := Config{Targets: []string{"."}, Reader: imagescan.Options{Offline: true}}
	for _, name := range demoImages {
		config.Sources = append(config.Sources, Link{Ref: "registry.example/" + name, To: "oci:" + checkout.Path("fixtures", "demo", "images", name), InFile: true})
	}
	edits, shared := map[*byte]bool{}, 0 // a shared remedy has the very edits of the first
	for seed := range uint64(12) {
		t.Chdir(t.TempDir())
		config.Release = []scc.Release{{}, {Major: 4, Minor: 12}}[seed%2] // the second has no pin
		estate{rand.New(rand.NewPCG(21, seed))}.write(t)
		s, err := Load(t.Context(), config)
		if err == nil {
			err = s.ReadImages(t.Context(), nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		results, err := s.Judge(t.Context())
		if err != nil || len(results) != overlays*perOverlay {
			t.Fatalf("seed %d: %d results, %v, %v", seed, len(results), err, s.Inventory.Problems)
		}
		for i, subject := range s.Subjects {
			got, _ := json.MarshalIndent(results[i], "", " ") // a result always marshals
			want, _ := json.MarshalIndent(s.unshared(subject).Judge(), "", " ")
			if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n")); diff != "" {
				t.Fatalf("seed %d, %s (-want +got):\n%s", seed, subject.Workload, diff)
			}
			shared += countSeen(results[i].Remedies, edits)
		}
	}
	if shared < 5 {
		t.Errorf("only %d edits were shared between workloads", shared)
	}
}

// countSeen counts the edits that were seen before, and adds the others.
func countSeen(remedies []result.Remedy, seen map[*byte]bool) (count int) {
	for _, found := range remedies {
		for _, edit := range found.Fields {
			if len(edit.Value) > 0 && seen[&edit.Value[0]] {
				count++
			} else if len(edit.Value) > 0 {
				seen[&edit.Value[0]] = true
			}
		}
	}
	return count
}
