package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/source"
)

// ReadPod returns the settings of the one workload in a manifest, for Options.Pod.
func ReadPod(ctx context.Context, file string) (*corev1.PodSpec, error) {
	switch read := source.Load(ctx, []string{file}, source.Options{Namespace: "project"}); {
	case len(read.Problems) > 0:
		return nil, errors.New(read.Problems[0].Message)
	case len(read.Workloads) != 1:
		return nil, fmt.Errorf("it must hold one workload, and holds %d", len(read.Workloads))
	case len(read.Workloads[0].Template.Spec.Containers) != 1:
		return nil, errors.New("its pod must have one container, whose place each image takes")
	default:
		return &read.Workloads[0].Template.Spec, nil
	}
}

// podFor gives the pod that stands in for an image the settings that were asked for.
func (o Options) podFor(bare corev1.PodSpec) corev1.PodSpec {
	spec := cmp.Or(o.Pod, &bare).DeepCopy()
	spec.InitContainers, spec.Containers[0].Name, spec.Containers[0].Image = nil, bare.Containers[0].Name, bare.Containers[0].Image
	if len(o.Sysctls) > 0 {
		spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
		spec.SecurityContext.Sysctls = slices.Concat(spec.SecurityContext.Sysctls, o.Sysctls)
	}
	return *spec
}
