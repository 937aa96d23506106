package cluster

import (
	"cmp"
	"context"
	"slices"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/sccfit/sccfit/internal/workload"
)

var podKind = workload.KindNamed("Pod")

// controller is the part of any other kind of workload that says what its pods are.
type controller struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas       *int32                                    `json:"replicas"`
		Template       corev1.PodTemplateSpec                    `json:"template"`
		JobTemplate    *batchv1.JobTemplateSpec                  `json:"jobTemplate"`
		ClaimTemplates []corev1.PersistentVolumeClaim            `json:"volumeClaimTemplates"`
		Triggers       []openshiftappsv1.DeploymentTriggerPolicy `json:"triggers"`
	} `json:"spec"`
	Kind string `json:"kind"`
}

// kindLister lists any kind of workload. The dynamic client would too, but it quotes in its error the whole of an answer that it cannot decode.
type kindLister struct {
	server    rest.Interface
	kind      workload.Kind
	namespace string
}

func (c *Client) ofKind(kind workload.Kind) func(namespace string) kindLister {
	return func(namespace string) kindLister { return kindLister{c.kube.Discovery().RESTClient(), kind, namespace} }
}

func (l kindLister) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	root := "/apis"
	if l.kind.Groups[0] == "" {
		root = "/api"
	}
	request := l.server.Get().AbsPath(root, l.kind.APIVersion()).Namespace(l.namespace).Resource(l.kind.Resource())
	var page unstructured.UnstructuredList
	err := decode(request.SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Do(ctx), &page.Object)
	page.SetUnstructuredContent(page.Object)
	return &page, err
}

// controllers lists one kind in a scope, as listIn does.
func (c *Client) controllers(ctx context.Context, kind workload.Kind, scope Scope) ([]controller, []string, error) {
	if kind.Name == "DeploymentConfig" {
		configs, denied, err := listIn[openshiftappsv1.DeploymentConfig](ctx, c, resourceOf(kind), c.apps.DeploymentConfigs, scope, nil)
		found := make([]controller, len(configs))
		for i, config := range configs {
			found[i] = controller{ObjectMeta: config.ObjectMeta, Kind: kind.Name}
			spec := &found[i].Spec
			spec.Replicas, spec.Triggers, spec.Template = new(config.Spec.Replicas), config.Spec.Triggers, *cmp.Or(config.Spec.Template, &spec.Template)
		}
		return found, denied, err
	}
	items, denied, err := listIn(ctx, c, resourceOf(kind), c.ofKind(kind), scope, func(item *unstructured.Unstructured) bool {
		item.SetManagedFields(nil)
		containers, _, _ := unstructured.NestedFieldNoCopy(item.Object, append(slices.Clip(kind.Template), "spec", "containers")...)
		return containers != nil // a Rollout may refer to a Deployment's template
	})
	// Most clusters have no Rollouts, and where one is not read its ReplicaSets are judged in its place.
	if kind.Name == "Rollout" {
		if denied = nil; apierrors.IsNotFound(err) {
			err = nil
		}
	}
	found := make([]controller, len(items))
	for i, item := range items {
		err = cmp.Or(err, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &found[i]))
		found[i].Kind = kind.Name
	}
	return found, denied, err
}
