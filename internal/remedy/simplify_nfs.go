package remedy

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// The class is the volume's own, so that no other claim is given it. NFS ignores the size.
const (
	nfsVolume = `apiVersion: v1
kind: PersistentVolume
metadata:
  name: %[1]s
spec:
  accessModes: [%[2]s]
  capacity:
    storage: 1Gi
  persistentVolumeReclaimPolicy: Retain
  storageClassName: %[1]s
  nfs:
    server: %[3]q
    path: %[4]q
`
	nfsClaim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: %[3]s
%[4]sspec:
  accessModes: [%[2]s]
  resources:
    requests:
      storage: 1Gi
  storageClassName: %[1]s
  volumeName: %[1]s
`
)

// claimExports mounts each NFS export through a claim, which every SCC allows.
func claimExports(pod *facts.Pod) []step {
	var steps []step
	for _, volume := range pod.Spec().Volumes {
		// A PersistentVolume is applied apart, where nothing would fill a placeholder in.
		if export := volume.NFS; export != nil && !strings.ContainsAny(export.Server+export.Path, "$<{") {
			steps = append(steps, claimExport(pod, volume.Name, export))
		}
	}
	return steps
}

func claimExport(pod *facts.Pod, volume string, export *corev1.NFSVolumeSource) step {
	w := pod.Workload
	claim := unusedName(dnsLabel(w.Name+"-"+volume)+"-nfs", func(name string) bool {
		return pod.Inputs.Scope.Claims[workload.Key{Namespace: w.Namespace, Name: name}] != nil
	})
	if slices.ContainsFunc(pod.Inputs.Scope.Workloads, func(other *workload.Workload) bool {
		return other.Namespace == w.Namespace && other.Name == w.Name && other.Kind != w.Kind
	}) {
		claim += "-" + strings.ToLower(w.Kind)
	}
	name := "nfs-" + dnsLabel(claim) + "-" + digest(w.Namespace, claim, export.Server, export.Path)
	mode := corev1.ReadWriteMany
	if export.ReadOnly {
		mode = corev1.ReadOnlyMany
	}
	text := fmt.Sprintf(nfsVolume, name, mode, export.Server, export.Path)
	if export.ReadOnly {
		text += "    readOnly: true\n"
	}
	// An overlay or a chart may rename the claim, so only a plain manifest's can be reserved.
	if !w.NamespaceAssumed && w.Origin.Locate(nil).Via == "" && len(validation.IsDNS1123Label(w.Namespace)) == 0 {
		text += fmt.Sprintf("  claimRef:\n    namespace: %s\n    name: %s\n", scalar(w.Namespace), scalar(claim))
	}
	return step{
		words: fmt.Sprintf("mount volume %s through a claim, with a PersistentVolume for the same NFS export", volume),
		fields: []result.FieldEdit{
			fieldAt[*corev1.NFSVolumeSource](spec.Item("volumes", volume), "nfs").remove(),
			fieldAt[corev1.PersistentVolumeClaimVolumeSource](spec.Item("volumes", volume), "persistentVolumeClaim").
				set(corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim, ReadOnly: export.ReadOnly}),
		},
		objects: []result.Object{
			{Kind: "PersistentVolume", Name: name, YAML: text, ClusterScoped: true},
			{Kind: "PersistentVolumeClaim", Name: claim, YAML: fmt.Sprintf(nfsClaim, name, mode, scalar(claim), namespaceLine(w, "  "))},
		},
		storage: &workload.Scope{
			Claims: map[workload.Key]*corev1.PersistentVolumeClaim{{Namespace: w.Namespace, Name: claim}: {
				Spec: corev1.PersistentVolumeClaimSpec{VolumeName: name, AccessModes: []corev1.PersistentVolumeAccessMode{mode}},
			}},
			Storage: workload.Storage{Volumes: []corev1.PersistentVolume{{
				ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{PersistentVolumeSource: corev1.PersistentVolumeSource{NFS: export}},
			}}},
		},
		actions: []result.Action{{
			Stage: result.DataStage, Who: result.ClusterAdmin,
			Do:   fmt.Sprintf("create PersistentVolume %s, on each cluster that runs %s; it serves one project", name, w),
			Undo: quote.Command("oc", "delete", "persistentvolume", name) + ", which leaves the export's files",
		}},
	}
}
