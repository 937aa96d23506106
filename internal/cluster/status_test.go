package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

func statusOf(t *testing.T, server answers) workload.Status {
	t.Helper()
	client := connected(t, server)
	found, err := client.Workloads(t.Context(), In("shop"))
	if err != nil || len(found.Workloads) != 1 {
		t.Fatalf("got %+v, %v", found, err)
	}
	client.ReadStatus(t.Context(), found)
	return found.Workloads[0].Observed.Status
}

func item(name, owner, made, rest string) string {
	owners := ""
	if owner != "" {
		owners = fmt.Sprintf(`{"uid": %q, "controller": true}`, owner)
	}
	return fmt.Sprintf(`{"metadata": {"namespace": "shop", "name": %q, "uid": %[1]q, "creationTimestamp": "%s-01-01T00:00:00Z", "ownerReferences": [%s]}, %s}`, name, made, owners, rest)
}

func items(all ...string) string { return `{"items": [` + strings.Join(all, ",") + `]}` }

const (
	podSpec      = `"spec": {"containers": [{"name": "app", "image": "app:1"}]}`
	templateSpec = `"spec": {"template": {` + podSpec + `}}`
	failedPod    = podSpec + `, "status": {"phase": "Failed", "containerStatuses": [{"name": "app", "state": {"terminated": {"exitCode": 1}}}]}`
)

func TestOnlyTheLastRunOfACronJobCounts(t *testing.T) {
	for lastRun, want := range map[string]int{`{"succeeded": 1}`: 0, `{"failed": 1}`: 1} {
		status := statusOf(t, answers{
			"/apis/batch/v1/namespaces/shop/cronjobs": items(item("nightly", "", "2020", `"spec": {"jobTemplate": {`+templateSpec+`}}`)),
			"/apis/batch/v1/namespaces/shop/jobs":     items(item("old", "nightly", "2021", templateSpec), item("last", "nightly", "2022", templateSpec+`, "status": `+lastRun)),
			"/api/v1/namespaces/shop/pods":            items(item("old-1", "old", "2021", failedPod), item("last-1", "last", "2022", failedPod)),
			"/api/v1/namespaces/shop/pods/last-1/log": "why",
		})
		if len(status.Failures) != want || want == 1 && status.Failures[0].Logs[0] != "why" || status.NoEvents != "" {
			t.Errorf("%s: got %+v", lastRun, status)
		}
	}
}

func TestAnEventIsOverOnceAPodHasBeenMade(t *testing.T) {
	for year, refused := range map[string]bool{"2020": false, "2022": true} {
		status := statusOf(t, answers{
			"/apis/apps/v1/namespaces/shop/statefulsets": items(item("db", "", "2019", `"spec": {"replicas": 2, "template": {`+podSpec+`}}`)),
			"/api/v1/namespaces/shop/pods":               items(item("db-0", "db", "2021", podSpec)),
			"/api/v1/namespaces/shop/events":             items(item("e", "", year, `"reason": "FailedCreate", "involvedObject": {"kind": "StatefulSet", "name": "db"}`)),
		})
		if (status.Refusal != nil) != refused {
			t.Errorf("an event of %s: got %+v", year, status.Refusal)
		}
	}
}

func TestAPodOfAnEarlierTemplateIsMarked(t *testing.T) {
	earlier := strings.NewReplacer("app:1", "app:0").Replace
	restarted := fmt.Sprintf(`, "status": {"phase": "Running", "containerStatuses": [{"name": "app", "ready": true,
		"state": {"running": {"startedAt": %q}}, "lastState": {"terminated": {"exitCode": 1}}}]}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	status := statusOf(t, answers{
		"/apis/apps/v1/namespaces/shop/deployments": items(item("web", "", "2020", templateSpec)),
		"/apis/apps/v1/namespaces/shop/replicasets": items(item("web-0", "web", "2020", earlier(templateSpec))),
		"/api/v1/namespaces/shop/pods":              items(item("web-0-a", "web-0", "2020", earlier(podSpec)+restarted)),
	})
	if f := status.Failures; len(f) != 1 || !f[0].Outdated || !f[0].OtherProgram || !strings.Contains(f[0].NoLog, "may not") || status.Ready != nil || status.NoEvents == "" {
		t.Errorf("got %+v", status)
	}
}

func TestARefusalOfAnEarlierTemplateIsOver(t *testing.T) {
	const refused = `, "status": {"conditions": [{"type": "ReplicaFailure", "status": "True", "message": "no SCC"}]}`
	for image, want := range map[string]bool{"app:0": false, "app:1": true} {
		status := statusOf(t, answers{
			"/apis/apps/v1/namespaces/shop/deployments": items(item("web", "", "2020", templateSpec+refused)),
			"/apis/apps/v1/namespaces/shop/replicasets": items(item("web-0", "web", "2020", strings.ReplaceAll(templateSpec, "app:1", image)+refused)),
		})
		if (status.Refusal != nil) != want {
			t.Errorf("%s: got %+v", image, status.Refusal)
		}
	}
}

func TestWhenACrashIsOver(t *testing.T) {
	now := time.Now()
	crash := &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: metav1.NewTime(now.Add(-time.Hour)), FinishedAt: metav1.NewTime(now.Add(-58 * time.Minute))}
	for _, test := range []struct {
		upFor time.Duration
		ready bool
		want  string
	}{
		{90 * time.Second, true, "exit status 1"}, {4 * time.Minute, true, ""}, {4 * time.Minute, false, "exit status 1"}, {30 * time.Minute, false, "running"},
	} {
		f, failing := containerFailure(corev1.ContainerStatus{
			Ready: test.ready, LastTerminationState: corev1.ContainerState{Terminated: crash},
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now.Add(-test.upFor))}},
		}, now)
		if failing != (test.want != "") || failing && f.State != test.want {
			t.Errorf("%+v: got %+v, %t", test, f, failing)
		}
	}
}

func TestWhatManagesAnObject(t *testing.T) {
	type marks = map[string]string
	for want, meta := range map[string]metav1.ObjectMeta{
		"":                              {Labels: marks{"app.kubernetes.io/instance": "web", "app.kubernetes.io/managed-by": "Helm"}},
		"Argo CD's Application web":     {Annotations: marks{"argocd.argoproj.io/tracking-id": "web:apps/Deployment:shop/web"}},
		"Argo CD's Application old":     {Labels: marks{"app.kubernetes.io/instance": "old"}, ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "argocd-controller"}}},
		"Flux's Kustomization flux/all": {Labels: marks{"kustomize.toolkit.fluxcd.io/name": "all", "kustomize.toolkit.fluxcd.io/namespace": "flux"}},
		"Flux's HelmRelease shop/web":   {Labels: marks{"helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "shop"}, Annotations: marks{"meta.helm.sh/release-name": "web"}},
		"the Helm release web":          {Annotations: marks{"meta.helm.sh/release-name": "web"}},
		"ClusterServiceVersion/db.v1":   {OwnerReferences: []metav1.OwnerReference{{Kind: "ClusterServiceVersion", Name: "db.v1"}}},
	} {
		if got, _ := managerOf(&meta); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
