package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"

	"github.com/sccfit/sccfit/internal/workload"
)

var podKind = workload.KindNamed("Pod")

// controller is a workload of any other kind.
type controller struct {
	controllerFields
	stored       string    // see workload.Live
	lastProgress time.Time // when its newest pod was made, or its spec was last edited
}

// controllerFields say what its pods are. The converter that fills them in can have no unexported one.
type controllerFields struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas       *int32                                    `json:"replicas"`
		Template       corev1.PodTemplateSpec                    `json:"template"`
		JobTemplate    *batchv1.JobTemplateSpec                  `json:"jobTemplate"`
		ClaimTemplates []corev1.PersistentVolumeClaim            `json:"volumeClaimTemplates"`
		Triggers       []openshiftappsv1.DeploymentTriggerPolicy `json:"triggers"`
		Suspend        bool                                      `json:"suspend"`
	} `json:"spec"`
	Status struct {
		Conditions     []condition        `json:"conditions"`
		Observed       intstr.IntOrString `json:"observedGeneration"` // a Rollout's is a string
		UpdateRevision string             `json:"updateRevision"`
		Desired        *int32             `json:"desiredNumberScheduled"`
		Succeeded      int32              `json:"succeeded"`
	} `json:"status"`
	Kind string `json:"kind"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (c *controller) template() *corev1.PodTemplateSpec {
	if c.Spec.JobTemplate != nil {
		return &c.Spec.JobTemplate.Spec.Template
	}
	return &c.Spec.Template
}

// keep records an object as the server has it, and leaves of its managed fields only who the managers are.
func (c *controller) keep(kind workload.Kind, object map[string]any) {
	c.Kind = kind.Name
	for i, entry := range c.ManagedFields {
		if fields, _ := json.Marshal(entry.FieldsV1); c.Generation > 1 && entry.Time != nil && entry.Time.After(c.lastProgress) && bytes.Contains(fields, []byte(`"f:template"`)) {
			c.lastProgress = entry.Time.Time
		}
		c.ManagedFields[i].FieldsV1 = nil
	}
	if !c.retired() {
		c.stored = storedForm(kind, object)
	}
}

// storedForm is an object in JSON, without its status and managed fields.
func storedForm(kind workload.Kind, object map[string]any) string {
	object["apiVersion"], object["kind"] = kind.APIVersion(), kind.Name
	delete(object, "status")
	unstructured.RemoveNestedField(object, "metadata", "managedFields")
	text, _ := json.Marshal(object) // it came from JSON
	return string(text)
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
	items, denied, err := listIn(ctx, c, resourceOf(kind), c.ofKind(kind), scope, func(item *unstructured.Unstructured) bool {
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
		err = cmp.Or(err, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &found[i].controllerFields))
		found[i].keep(kind, item.Object)
	}
	return found, denied, err
}
