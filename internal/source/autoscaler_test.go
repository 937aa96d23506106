package source

import "testing"

func TestAnAutoscalerRaisesTheReplicas(t *testing.T) {
	const (
		web  = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {template: {spec: {containers: [{name: app, image: app}]}}}}"
		hpa  = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\n"
		keda = "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\n"
		shop = "metadata: {name: a, namespace: shop}\n"
	)
	for autoscaler, want := range map[string]int32{
		hpa + shop + "spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 5}":                                5,
		hpa + shop + "spec: {scaleTargetRef: {kind: StatefulSet, name: web}, maxReplicas: 5}":                               1,
		hpa + "metadata: {name: a, namespace: blog}\nspec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 5}": 1,
		keda + shop + "spec: {scaleTargetRef: {name: web}}":                                                                 100,
		keda + shop + "spec: {scaleTargetRef: {name: web}, maxReplicaCount: 1}":                                             1,
		keda + shop + "spec: {scaleTargetRef: {name: api}}":                                                                 1,
	} {
		if got := loadText(autoscaler + "\n---\n" + web).Workloads[0].Replicas; got != want {
			t.Errorf("%d replicas, want %d, with\n%s", got, want, autoscaler)
		}
	}
}
