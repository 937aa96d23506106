package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// DryRuns asks the server to admit each workload's pod, and to store none. It
// records each answer in its workload, and returns why there is none for the others.
func (c *Client) DryRuns(ctx context.Context, workloads []*workload.Workload) []error {
	failures := make([]error, len(workloads))
	parallel.Limited(requestsAtOnce, len(workloads), func(i int) { workloads[i].Observed.DryRun, failures[i] = c.dryRun(ctx, workloads[i]) })
	return failures
}

// podCreator makes a Deployment's pods, and holds no SCC but everyone's.
var podCreator = scc.Account("kube-system", "replicaset-controller")

// dryRun creates the pod as its service account, since a creator's SCCs count
// too. Most accounts may not create pods. A cluster admin, whose own SCCs would
// take any pod, can then ask as a controller does; anyone else asks as themselves.
func (c *Client) dryRun(ctx context.Context, w *workload.Workload) (*workload.DryRun, error) {
	create := func(ctx context.Context) (*corev1.Pod, error) {
		return c.kube.CoreV1().Pods(w.Namespace).Create(ctx, podOf(w), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
	run := &workload.DryRun{}
	admitted, err := create(as(ctx, scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec)).Name))
	if refuserOf(err) == otherRefuser {
		admitted, err = create(as(ctx, podCreator.Name))
	}
	if run.AsUser = refuserOf(err) == otherRefuser; run.AsUser {
		admitted, err = create(ctx)
	}
	switch by := refuserOf(err); {
	case by == sccAdmission, by == podSecurity:
		run.Refusal, run.BySCC = refusalReason(err), by == sccAdmission
	case err != nil:
		return nil, err
	default:
		run.Pod = observe(admitted)
	}
	return run, nil
}

// podOf returns the pod that a workload's controller would ask for.
func podOf(w *workload.Workload) *corev1.Pod {
	template := w.Template.DeepCopy()
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: "sccfit-dry-run-", Namespace: w.Namespace, Labels: template.Labels, Annotations: template.Annotations,
	}}
	pod.Spec.EphemeralContainers = nil
	for _, claim := range w.ClaimTemplates {
		pod.Spec.Volumes = append(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }), corev1.Volume{
			Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + w.Name + "-0"}},
		})
	}
	return pod
}
