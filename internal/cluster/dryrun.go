package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// DryRuns asks the server to admit each workload's pod, and to store none. It
// records each answer in its workload, and returns why there is none for the others.
func (c *Client) DryRuns(ctx context.Context, workloads []*workload.Workload) []error {
	failures := make([]error, len(workloads))
	_ = each(len(workloads), func(i int) error { // each workload keeps its own error
		workloads[i].Observed.DryRun, failures[i] = c.dryRun(ctx, workloads[i])
		return nil
	})
	return failures
}

// podCreator makes a Deployment's pods, and holds no SCC but everyone's.
var podCreator = scc.Account("kube-system", "replicaset-controller")

// dryRun creates the pod as its service account, since a creator's SCCs count
// too. Most accounts may not create pods. A cluster admin, whose own SCCs would
// take any pod, can then ask as a controller does; anyone else asks as themselves.
func (c *Client) dryRun(ctx context.Context, w *workload.Workload) (*workload.DryRun, error) {
	var admitted corev1.Pod
	create := func(as string) error {
		return c.ask(ctx, c.rest.Post().AbsPath(pods.path(w.Namespace)).Param("dryRun", metav1.DryRunAll), as, podOf(w), &admitted)
	}
	run := &workload.DryRun{}
	err := create(scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec)).Name)
	if mayNotAsk(err) {
		err = create(podCreator.Name)
	}
	if mayNotAsk(err) {
		run.AsUser, err = true, create("")
	}
	switch {
	case byPodAdmission(err):
		whole, reason, _ := strings.Cut(err.Error(), "is forbidden: ") // what comes before names a generated pod
		run.Refusal, run.BySCC = cmp.Or(reason, whole), !strings.Contains(err.Error(), "violates PodSecurity")
	case err != nil:
		return nil, err
	default:
		run.Pod = observe(&admitted)
	}
	return run, nil
}

func mayNotAsk(err error) bool { return apierrors.IsForbidden(err) && !byPodAdmission(err) }

// byPodAdmission tells a refusal by an SCC or by Pod Security from one by RBAC, a quota or a webhook.
func byPodAdmission(err error) bool {
	return apierrors.IsForbidden(err) && slices.ContainsFunc([]string{"security context constraint", "required scc", "violates podsecurity"},
		func(text string) bool { return strings.Contains(strings.ToLower(err.Error()), text) })
}

// podOf returns the pod that a workload's controller would ask for.
func podOf(w *workload.Workload) *corev1.Pod {
	template := w.Template.DeepCopy()
	pod := &corev1.Pod{TypeMeta: pods.typeMeta(), Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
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
