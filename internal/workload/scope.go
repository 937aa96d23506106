package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/sccfit/sccfit/scc"
)

// Scope is a set of workloads that are deployed together, with the objects that their pods depend on.
type Scope struct {
	Workloads []*Workload
	Policy    scc.Objects

	ConfigMaps map[Key]*ConfigMap
	SecretKeys map[Key][]string // a Secret's values are never kept
	Claims     map[Key]*corev1.PersistentVolumeClaim
	Storage    Storage

	KubeletSysctls []string // the unsafe ones that KubeletConfigs allow, as patterns
	Mentions       []Mention

	// Beneath has the objects that it shares with other scopes, if LayOver was called.
	// Policy and Mentions then hold only its own: read them through Layers or Policies.
	Beneath *Scope
}

// LayOver puts shared objects beneath the scope's own, which replace those of the same name. It
// copies as little as it can, so the scope must not be added to afterwards, other than its Storage.
func (s *Scope) LayOver(beneath *Scope) {
	s.Beneath = beneath
	s.ConfigMaps = laidOver(beneath.ConfigMaps, s.ConfigMaps, func(a, b *ConfigMap) bool { return a == b })
	s.SecretKeys = laidOver(beneath.SecretKeys, s.SecretKeys, slices.Equal)
	s.Claims = laidOver(beneath.Claims, s.Claims, func(a, b *corev1.PersistentVolumeClaim) bool { return a == b })
	s.KubeletSysctls = append(slices.Clip(beneath.KubeletSysctls), s.KubeletSysctls...)
	own := s.Storage
	s.Storage = Storage{slices.Clip(beneath.Storage.Classes), slices.Clip(beneath.Storage.Drivers), slices.Clip(beneath.Storage.Volumes)}
	s.Storage.Append(own)
}

func laidOver[V any](beneath, own map[Key]V, same func(a, b V) bool) map[Key]V {
	for key, value := range own {
		if other, there := beneath[key]; !there || !same(value, other) {
			return Insert(maps.Clone(beneath), own)
		}
	}
	return beneath
}

// Layers returns what is beneath the scope, lowest first, and then the scope. That may be nil.
func (s *Scope) Layers() []*Scope {
	if s == nil {
		return nil
	}
	return append(s.Beneath.Layers(), s)
}

// Policies returns the Policy of each layer.
func (s *Scope) Policies() (all []scc.Objects) {
	for _, layer := range s.Layers() {
		all = append(all, layer.Policy)
	}
	return all
}

// WholePolicy returns a copy of all its Policies, one after the other.
func (s *Scope) WholePolicy() (whole scc.Objects) {
	for _, policy := range s.Policies() {
		whole.Append(policy)
	}
	return whole
}

// Mention is a service account that an object names, as a mesh's policy names a client.
type Mention struct {
	Account Key    // with no Namespace if it may be in any
	By      string // "AuthorizationPolicy/api"
}

// AddObjects adds all but the workloads of more, which replace the objects of the same name.
func (s *Scope) AddObjects(more *Scope) {
	s.Policy.Append(more.Policy)
	s.Storage.Append(more.Storage)
	s.KubeletSysctls = append(s.KubeletSysctls, more.KubeletSysctls...)
	s.Mentions = append(s.Mentions, more.Mentions...)
	s.ConfigMaps = Insert(s.ConfigMaps, more.ConfigMaps)
	s.SecretKeys = Insert(s.SecretKeys, more.SecretKeys)
	s.Claims = Insert(s.Claims, more.Claims)
}

// Insert copies more into a map that may still be nil, and returns that map.
func Insert[V any](into, more map[Key]V) map[Key]V {
	if into == nil {
		return maps.Clone(more)
	}
	maps.Copy(into, more)
	return into
}

// Key names an object in a namespace.
type Key struct{ Namespace, Name string }

// ConfigMap is one, with where it came from: a remedy may edit a script that it holds.
type ConfigMap struct {
	*corev1.ConfigMap
	Origin Origin
}

// DefaultClassAnnotation marks the StorageClass of the claims that name none.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// CSIProfileLabel gives the Pod Security level at which a CSIDriver's inline volumes are safe.
const CSIProfileLabel = "security.openshift.io/csi-ephemeral-volume-profile"

// Storage is the objects that decide whether a claim's volume obeys fsGroup.
// Where two have the same kind and name, the later one counts.
type Storage struct {
	Classes []storagev1.StorageClass
	Drivers []storagev1.CSIDriver
	Volumes []corev1.PersistentVolume
}

// Append adds more objects after those that s has.
func (s *Storage) Append(more Storage) {
	s.Classes = append(s.Classes, more.Classes...)
	s.Drivers = append(s.Drivers, more.Drivers...)
	s.Volumes = append(s.Volumes, more.Volumes...)
}
