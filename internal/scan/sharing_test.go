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
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/workload"
)

var demoImages = []string{"nginx", "postgres", "python", "redis"}

// estate makes workloads and policy that are much alike, so that much is shared, and that differ now and then in what matters.
type estate struct{ *rand.Rand }

func (e estate) pick(choices ...string) string { return choices[e.IntN(len(choices))] }

func (e estate) namespace() string { return e.pick("shop", "bank") }

func (e estate) workload(name string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
  serviceAccountName: %s, securityContext: %s, volumes: [{name: work, %s}],
  containers: [{name: app, image: registry.example/%s, volumeMounts: [{name: work, mountPath: %s}],
    envFrom: [{configMapRef: {name: settings}}], env: [{name: SERVICE, value: %[1]s}, {name: %[8]s, value: %s}]}]}}}}
`, name, e.namespace(), e.pick("default", "web"), e.pick("{}", "{}", "{runAsUser: 999}"),
		e.pick("emptyDir: {}", "emptyDir: {}", "persistentVolumeClaim: {claimName: "+name+"}", "hostPath: {path: /var/log}"),
		e.pick(demoImages...), e.pick("/work", "/work", "/data"), e.pick("TEAM", "TEAM", "PGDATA", "HOME"), e.pick("red", "/work/a", "/srv"))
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
	) + "}\n"
}

func (e estate) write(t *testing.T) {
	files := map[string]string{"policy.yaml": e.object() + e.object() + e.object()}
	for i := range 4 {
		dir := fmt.Sprint("apps/app", i)
		files[dir+"/kustomization.yaml"] = "resources: [all.yaml]\n"
		files[dir+"/all.yaml"] = e.object() + e.workload(fmt.Sprint("a", i)) + e.workload(fmt.Sprint("b", i))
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
	remedied := 0
	for seed := range uint64(8) {
		t.Chdir(t.TempDir())
		estate{rand.New(rand.NewPCG(21, seed))}.write(t)
		s, err := Load(t.Context(), config)
		if err == nil {
			err = s.ReadImages(t.Context(), nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		results, err := s.Judge(t.Context())
		if err != nil || len(results) != 8 {
			t.Fatalf("seed %d: %d results, %v, %v", seed, len(results), err, s.Inventory.Problems)
		}
		for i, subject := range s.Subjects {
			got, _ := json.MarshalIndent(results[i], "", " ") // a result always marshals
			want, _ := json.MarshalIndent(s.unshared(subject).Judge(), "", " ")
			if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n")); diff != "" {
				t.Fatalf("seed %d, %s (-want +got):\n%s", seed, subject.Workload, diff)
			}
			if len(results[i].Remedies) > 0 && results[i].Containers[0].ImageUser != nil {
				remedied++
			}
		}
	}
	if remedied < 20 {
		t.Errorf("only %d workloads had an image and a remedy", remedied)
	}
}
