package source

import (
	"cmp"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
)

// stream is an ImageStream among the files.
type stream struct {
	*imagev1.ImageStream
	at    result.Source
	terms int
}

func (inv *Inventory) addStream(o object) {
	typed := &imagev1.ImageStream{}
	document.Decode(o.node.Only("spec", "status"), typed) // a tag that is lost to a fault stays a name in the internal registry
	typed.Namespace, typed.Name = o.key().Namespace, o.key().Name
	inv.streams = append(inv.streams, stream{typed, o.place.source(o, o.node), o.terms})
}

// followImageTriggers gives containers the images that OpenShift will give
// them. What is written there is often just a space.
func followImageTriggers(o object, w *workload.Workload) {
	var policies []openshiftappsv1.DeploymentTriggerPolicy
	document.Decode(o.node.Get("spec", "triggers"), &policies) // without its trigger, a container names no image
	triggers := imagestream.TriggersOf(policies, o.node.Text("metadata", "annotations", imagestream.TriggersAnnotation), &w.Template.Spec)
	eachContainer(w, func(c *corev1.Container) {
		c.Image = cmp.Or(imagestream.Image(triggers[c.Name], w.Namespace), c.Image)
	})
}

func eachContainer(w *workload.Workload, visit func(*corev1.Container)) {
	for _, containers := range [][]corev1.Container{w.Template.Spec.InitContainers, w.Template.Spec.Containers} {
		for i := range containers {
			visit(&containers[i])
		}
	}
}

// FollowStreams gives workloads and builds the images that the ImageStreams among the files import.
// isKnown reports whether something else says where an image comes from.
func (inv *Inventory) FollowStreams(isKnown func(terms int, ref string) bool) {
	if len(inv.streams) == 0 {
		return
	}
	type place struct {
		name  string
		terms int
	}
	seenFrom := map[place]imagestream.Streams{}
	follow := func(ref, namespace string, annotations map[string]string, at result.Source, terms int) string {
		streams := seenFrom[place{at.Place(), terms}]
		if streams == nil {
			streams = inv.streamsFor(at, terms)
			seenFrom[place{at.Place(), terms}] = streams
		}
		tag, internal := imagestream.InInternalRegistry(ref)
		if !internal {
			if tag = imagestream.Named(ref, namespace); !imagestream.IsLookedUp(streams[tag.Stream], annotations) || isKnown(terms, ref) {
				return ref
			}
		}
		if streams[tag.Stream] == nil {
			return ref
		}
		return streams.Follow(tag, func(ref string) bool { return isKnown(terms, ref) })
	}
	for _, w := range inv.Workloads {
		if _, live := w.Origin.(workload.Live); !live && w.Kind != result.KindComposeService {
			eachContainer(w, func(c *corev1.Container) {
				c.Image = follow(c.Image, w.Namespace, w.Template.Annotations, w.Origin.Locate(nil), w.Terms)
			})
		}
	}
	for i, build := range inv.Builds {
		inv.Builds[i].From = follow(build.From, "", nil, build.At, build.Terms)
	}
}

// streamsFor returns the streams that count for something at a place: its own, and then those that are not for another environment.
// A stream that those define in two ways counts in neither.
func (inv *Inventory) streamsFor(at result.Source, terms int) imagestream.Streams {
	streams, own, disputed := imagestream.Streams{}, imagestream.Streams{}, map[workload.Key]bool{}
	for _, s := range inv.streams {
		switch key := (workload.Key{Namespace: s.Namespace, Name: s.Name}); {
		case s.at.Place() == at.Place():
			own[key] = s.ImageStream
		case s.terms == terms && !workload.OtherEnvironments(s.at.Place(), at.Place()):
			disputed[key] = disputed[key] || streams[key] != nil && streams[key].Spec.String() != s.Spec.String()
			streams[key] = s.ImageStream
		}
	}
	for key, isDisputed := range disputed {
		if isDisputed {
			delete(streams, key)
		}
	}
	return workload.Insert(streams, own)
}
