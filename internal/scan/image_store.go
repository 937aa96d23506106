package scan

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/workload"
)

// ImageStore holds a scan's images. One name may stand for several, since each config file
// links its own, and a pod may ask for an architecture. It is safe for concurrent use.
type ImageStore struct {
	sets  map[imageSetKey]*imageSet
	byRef map[string][]*imageSet // the sets that need each image
	first *imageSet
}

type imageSetKey struct {
	terms int
	arch  string // empty unless the pod asks for one
}

// add makes a set serve the workloads of one config file.
func (store *ImageStore) add(set *imageSet, terms int, workloads []*workload.Workload) (err error) {
	if store.sets[imageSetKey{terms: terms}] = set; store.first == nil {
		store.first = set
	}
	for _, w := range workloads {
		key := imageSetKey{terms, architectureOf(&w.Template.Spec)}
		if store.sets[key] == nil {
			if store.sets[key], err = set.forPlatform("linux/" + key.arch); err != nil {
				return err
			}
		}
		for _, c := range facts.Containers(&w.Template.Spec) {
			if !slices.Contains(store.byRef[c.Image], store.sets[key]) {
				store.byRef[c.Image] = append(store.byRef[c.Image], store.sets[key])
			}
		}
	}
	return nil
}

func (store *ImageStore) ofContainer(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
	return store.sets[imageSetKey{w.Terms, architectureOf(&w.Template.Spec)}].ofContainer(w, c)
}

// architectureOf returns the one that a pod's nodes must have, or "" if it may run where amd64 does.
func architectureOf(spec *corev1.PodSpec) string {
	isArch := func(label string) bool { return label == corev1.LabelArchStable || label == "beta.kubernetes.io/arch" }
	allowed := []string{"amd64", "arm64", "ppc64le", "s390x", "arm"}
	for label, value := range spec.NodeSelector {
		if isArch(label) {
			allowed = slices.DeleteFunc(allowed, func(arch string) bool { return arch != value })
		}
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil && spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		terms := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
		allowed = slices.DeleteFunc(allowed, func(arch string) bool {
			refuses := func(e corev1.NodeSelectorRequirement) bool {
				listed := slices.Contains(e.Values, arch)
				return isArch(e.Key) && (e.Operator == corev1.NodeSelectorOpIn && !listed || e.Operator == corev1.NodeSelectorOpNotIn && listed)
			}
			return !slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool { return !slices.ContainsFunc(term.MatchExpressions, refuses) })
		})
	}
	if len(allowed) == 0 || allowed[0] == "amd64" && len(allowed) > 1 {
		return ""
	}
	return allowed[0]
}

// imagesAtOnce bounds the images being read. The reader bounds their layers.
const imagesAtOnce = 8

// ReadImages reads every image that the workloads name, and calls each, if it is
// not nil, after every one. An image that cannot be read is a finding, not an error.
func (s *Scan) ReadImages(ctx context.Context, each func(ref string)) error {
	if s.Images == nil {
		return nil
	}
	refs := s.Refs()
	parallel.Limited(imagesAtOnce, len(refs), func(i int) {
		for _, set := range s.Images.byRef[refs[i]] {
			for _, version := range append(slices.Clip(set.otherVersions(refs[i])), refs[i]) {
				set.read(ctx, version)
			}
		}
		if each != nil {
			each(refs[i])
		}
	})
	return guard.Interrupted(ctx)
}

func (store *ImageStore) setOf(ref string) *imageSet {
	if sets := store.byRef[ref]; len(sets) > 0 {
		return sets[0]
	}
	return store.first
}

// Reader is the reader behind the store.
func (store *ImageStore) Reader() *imagescan.Reader { return store.first.reader }

// Source returns where a built image is read from.
func (store *ImageStore) Source(ref string) string { return store.setOf(ref).source(ref) }

// Dockerfile returns the Dockerfile that builds an image, if one is linked to it.
func (store *ImageStore) Dockerfile(ref string) (imagescan.Dockerfile, bool) {
	set := store.setOf(ref)
	if i := set.buildOf(ref); i >= 0 && !set.builds[i].found.FromSource {
		return set.builds[i].dockerfile, true
	}
	return imagescan.Dockerfile{}, false
}
