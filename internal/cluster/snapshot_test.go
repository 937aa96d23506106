package cluster

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// sampleV1 was saved from an API server by a project's admin. It is never regenerated.
const sampleV1 = "testdata/snapshot-v1.yaml"

func admit(p *Policy, account string, uid *int64) scc.Decision {
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		ServiceAccountName: account, Containers: []corev1.Container{{SecurityContext: &corev1.SecurityContext{RunAsUser: uid}}},
	}}
	return scc.NewPolicy(p.Release, scc.Allocation{}, p.Objects).Admit(scc.Request{Namespace: "shop", Template: template})
}

func TestVersion1IsRead(t *testing.T) {
	p, err := ReadSnapshot(sampleV1, scc.Release{})
	if err != nil {
		t.Fatal(err)
	}
	if p.Release.String() != "4.21" || p.ReleaseAssumed || !p.BuiltInSCCs || p.AllNamespaces || len(p.Assumptions) != 2 {
		t.Errorf("release %s, coverage %+v", p.Release, p.Coverage)
	}
	if got := admit(p, "default", nil); got.SCC != "restricted-v2" || *got.Containers[0].RunAsUser != 1000680000 {
		t.Errorf("default gets %+v", got)
	}
	if got := admit(p, "vendor", new(int64(500))); got.SCC != "nonroot-v2" {
		t.Errorf("vendor gets %+v", got)
	}
	if hidden := p.HiddenSCCs(); !slices.Equal(hidden, []string{"eager", "in-house"}) || len(p.Storage.Classes) != 1 {
		t.Errorf("hidden SCCs %q, storage %+v", hidden, p.Storage)
	}

	var written bytes.Buffer
	p.Source = "owner"
	if err := p.WriteSnapshot(&written); err != nil {
		t.Fatal(err)
	}
	if stored, _ := os.ReadFile(sampleV1); !bytes.Equal(written.Bytes(), stored) {
		t.Errorf("the format has changed; if it must, give it a new version and another sample:\n%s", &written)
	}
}

func readText(t *testing.T, text string) (*Policy, error) {
	path := filepath.Join(t.TempDir(), "snapshot.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadSnapshot(path, scc.Release{})
}

func TestAFaultySnapshotIsRefused(t *testing.T) {
	stored, err := os.ReadFile(sampleV1)
	if err != nil {
		t.Fatal(err)
	}
	sample := string(stored)
	for want, text := range map[string]string{
		"upgrade sccfit":           strings.Replace(sample, `formatVersion: "1"`, `formatVersion: "2"`, 1),
		"line ":                    strings.Replace(sample, "allowHostPID: false", "allowHostPID: [", 1),
		"no SCC and no Namespace":  "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}",
		"give it with --openshift": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}",
		"take the snapshot again":  sample[:strings.LastIndex(sample, "\n- apiVersion: rbac")+1],
	} {
		if _, err := readText(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// oldDump is what `oc get scc,ns -o yaml` gives before 4.11, where an SCC lists its own holders.
const oldDump = `
apiVersion: v1
kind: List
items:
- apiVersion: %s
  kind: SecurityContextConstraints
  metadata: {name: restricted, annotations: {%s}, selfLink: /x, resourceVersion: "7"}
  priority: null
  groups: [system:authenticated]
  runAsUser: {type: MustRunAsRange}
  seLinuxContext: {type: MustRunAs}
- apiVersion: %[1]s
  kind: SecurityContextConstraints
  metadata: {name: anyuid}
  priority: 10
  users: [system:serviceaccount:shop:vendor]
  runAsUser: {type: RunAsAny}
  seLinuxContext: {type: MustRunAs}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
    annotations: {openshift.io/sa.scc.uid-range: 1000090000/10000, openshift.io/sa.scc.mcs: "s0:c10,c0"}
  status: {phase: Active}
`

func TestTheOutputOfAnOldClusterIsRead(t *testing.T) {
	for _, tt := range []struct{ release, apiVersion, annotation string }{
		{"3.11", "v1", ""},
		{"3.11", "security.openshift.io/v1", ""},
		{"4.10", "security.openshift.io/v1", "release.openshift.io/create-only: 'true'"},
	} {
		p, err := readText(t, fmt.Sprintf(oldDump, tt.apiVersion, tt.annotation))
		if err != nil {
			t.Fatal(err)
		}
		if p.Release.String() != tt.release || !p.ReleaseAssumed || !strings.Contains(strings.Join(p.Assumptions, "\n"), "no RoleBindings") {
			t.Errorf("got %s with %q, want %s", p.Release, p.Assumptions, tt.release)
		}
		if got := admit(p, "default", nil); got.SCC != "restricted" || *got.Containers[0].RunAsUser != 1000090000 {
			t.Errorf("%s: default gets %+v", tt.release, got)
		}
		if got := admit(p, "vendor", nil); got.SCC != "anyuid" {
			t.Errorf("%s: vendor gets %+v", tt.release, got)
		}
	}
}

func TestAPodKeepsWhatItsAuthorFixed(t *testing.T) {
	p, err := ReadSnapshot(sampleV1, scc.Release{})
	if err != nil {
		t.Fatal(err)
	}
	for uid, kept := range map[int64]bool{1000680000: false, 1000680007: true} {
		pod := corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app", Annotations: map[string]string{"openshift.io/scc": "restricted-v2"}},
			Spec: corev1.PodSpec{
				SecurityContext: &corev1.PodSecurityContext{FSGroup: new(int64(1000680000)), SELinuxOptions: &corev1.SELinuxOptions{Level: "s0:c26,c15"}},
				Containers:      []corev1.Container{{SecurityContext: &corev1.SecurityContext{RunAsUser: &uid}}},
			},
		}
		found := newWorkloads()
		found.fold(nil, []corev1.Pod{pod})
		found.StripAdmissionDefaults(p)
		spec := found.Workloads[0].Template.Spec
		if spec.SecurityContext.FSGroup != nil || spec.SecurityContext.SELinuxOptions != nil || (spec.Containers[0].SecurityContext.RunAsUser != nil) != kept {
			t.Errorf("UID %d leaves %+v", uid, spec)
		}
	}
}
