//go:build e2e

package cluster_test

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/workload/validate/validatetest"
)

// TestValidation holds the examples that sccfit's own checks are tested with against the real server.
func TestValidation(t *testing.T) {
	s := startAPI(t)
	s.putAll(s.namespace("shop", 1000190000))
	s.putAll(s.account("shop", "default"))
	for _, example := range validatetest.Pods() {
		pod := s.parse("{apiVersion: v1, kind: Pod, metadata: {name: example}, spec: %s}", example.Spec)
		_, err := s.collection("v1", "Pod", "shop").Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if apierrors.IsInvalid(err) != example.Refused || err != nil && !example.Refused {
			t.Errorf("%s: the server says %v", example.Spec, err)
		}
	}
}
