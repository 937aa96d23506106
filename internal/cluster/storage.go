package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// readDrivers reads what decides whether a volume obeys fsGroup. What the user
// may not read stays unknown, and the advice on a claim says so.
func (c *Client) readDrivers(ctx context.Context, storage *workload.Storage) error {
	classes, err := list[storagev1.StorageClass](ctx, c, storageClasses, c.kube.StorageV1().StorageClasses(), nil)
	if err := unlessForbidden(err, new(bool)); err != nil {
		return err
	}
	for _, class := range classes {
		// The other parameters can hold credentials.
		kept := storagev1.StorageClass{ObjectMeta: identity(class.ObjectMeta), Provisioner: class.Provisioner}
		kept.Annotations = withPrefix(class.Annotations, workload.DefaultClassAnnotation)
		kept.Parameters = withPrefix(class.Parameters, "csi.storage.k8s.io/fstype", "fsType", "fstype")
		storage.Classes = append(storage.Classes, kept)
	}
	drivers, err := list[storagev1.CSIDriver](ctx, c, csiDrivers, c.kube.StorageV1().CSIDrivers(), nil)
	for _, driver := range drivers {
		kept := storagev1.CSIDriver{ObjectMeta: identity(driver.ObjectMeta), Spec: storagev1.CSIDriverSpec{FSGroupPolicy: driver.Spec.FSGroupPolicy}}
		kept.Labels = withPrefix(driver.Labels, workload.CSIProfileLabel)
		storage.Drivers = append(storage.Drivers, kept)
	}
	if apierrors.IsNotFound(err) { // before Kubernetes 1.18
		return nil
	}
	return unlessForbidden(err, new(bool))
}

// readClaims adds the scope's claims, and the volumes and drivers behind them.
func (c *Client) readClaims(ctx context.Context, scope Scope, inv *source.Inventory) error {
	found, _, err := listIn[corev1.PersistentVolumeClaim](ctx, c, claims, c.kube.CoreV1().PersistentVolumeClaims, scope, nil)
	if err != nil || len(found) == 0 {
		return err
	}
	bound := map[string]bool{}
	for i, claim := range found {
		inv.Claims[workload.Key{Namespace: claim.Namespace, Name: claim.Name}], bound[claim.Spec.VolumeName] = &found[i], true
	}
	inv.Storage.Volumes, err = list(ctx, c, volumes, c.kube.CoreV1().PersistentVolumes(), func(volume *corev1.PersistentVolume) bool { return bound[volume.Name] })
	if err := unlessForbidden(err, new(bool)); err != nil {
		return err
	}
	return c.readDrivers(ctx, &inv.Storage)
}
