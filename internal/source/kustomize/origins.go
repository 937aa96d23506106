package kustomize

import (
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/sccfit/sccfit/internal/source/document"
)

// tracking says whether the library is to note the file that each object starts in. If so, it also appends a
// note to every object for every patch, and parses all the earlier ones to do so: 100 patches take half a minute.
type tracking int

const (
	noOrigins        tracking = iota
	originsUnpatched          // long lists of patches are left out
	originsPatched
)

// fewPatches cost less to track than a second build does.
const fewPatches = 3

func (d *disk) leaveOutPatches(root *document.Node) {
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		if d.tracking == originsUnpatched && len(root.All(key)) > fewPatches {
			root.Delete(root.Get(key))
			d.unpatched = true
		}
	}
}

// build takes the objects from one run of the library and, where there are many patches, their origins from another.
func (j rendering) build(takes map[step]bool) (*disk, resmap.ResMap, error) {
	if j.NoOrigins {
		return j.buildOnce(takes, noOrigins)
	}
	d, unpatched, unpatchedErr := j.buildOnce(takes, originsUnpatched)
	if !d.unpatched || len(d.output.Requests) > 0 {
		return d, unpatched, unpatchedErr
	}
	d, resources, err := j.buildOnce(takes, noOrigins)
	if err != nil || unpatchedErr == nil && copyOrigins(unpatched, resources) {
		return d, resources, err
	}
	return j.buildOnce(takes, originsPatched)
}

// copyOrigins reports whether each object was found, which one that a patch has renamed is not.
func copyOrigins(from, to resmap.ResMap) bool {
	byID := map[resid.ResId]*resource.Resource{}
	for _, object := range from.Resources() {
		byID[object.CurId()] = object
	}
	for _, object := range to.Resources() {
		twin := byID[object.CurId()]
		if twin == nil {
			return false
		}
		if origin, err := twin.GetOrigin(); err != nil || object.SetOrigin(origin) != nil {
			return false
		}
	}
	return true
}
