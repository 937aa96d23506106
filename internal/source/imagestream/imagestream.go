// Package imagestream holds OpenShift's rules for the image that a name in an ImageStream stands for, in files and in a cluster alike.
package imagestream

import (
	"cmp"
	"slices"
	"strings"

	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/workload"
)

// Tag is one image of a stream.
type Tag struct {
	Stream  workload.Key
	Version string // a tag's name, or a digest
}

// Named returns the tag that a name such as web:stable means in a namespace.
func Named(name, namespace string) Tag {
	stream, tag, digest := workload.SplitImage(name)
	return Tag{workload.Key{Namespace: namespace, Name: stream}, cmp.Or(digest, tag, "latest")}
}

// IsDigest reports whether the version names an image for good.
func (t Tag) IsDigest() bool { return strings.Contains(t.Version, ":") }

// String is the reference by which pods know the image.
func (t Tag) String() string {
	separator := ":"
	if t.IsDigest() {
		separator = "@"
	}
	return "image-registry.openshift-image-registry.svc:5000/" + t.Stream.Namespace + "/" + t.Stream.Name + separator + t.Version
}

var internalRegistry = lazy.Regexp(`^(?:image-registry\.openshift-image-registry|docker-registry\.default)\.svc(?:\.cluster\.local)?:5000/([a-z0-9-]+)/([^/]+)$`)

// InInternalRegistry returns the tag behind a reference to the cluster's own registry.
func InInternalRegistry(ref string) (Tag, bool) {
	match := internalRegistry.FindStringSubmatch(ref)
	if match == nil {
		return Tag{}, false
	}
	return Named(match[2], match[1]), true
}

// Image returns the reference by which pods know what a trigger or a build refers to, or "" if that is nothing.
func Image(from corev1.ObjectReference, namespace string) string {
	if from.Name == "" || from.Kind == "DockerImage" {
		return from.Name
	}
	return Named(from.Name, cmp.Or(from.Namespace, namespace)).String()
}

// IsLookedUp reports whether a pod with these annotations gets the stream's image for a short name that matches it.
func IsLookedUp(stream *imagev1.ImageStream, annotations map[string]string) bool {
	return stream != nil && (stream.Spec.LookupPolicy.Local || annotations["alpha.image.policy.openshift.io/resolve-names"] == "*")
}

// Streams are ImageStreams, by namespace and name.
type Streams map[workload.Key]*imagev1.ImageStream

// Event returns the image that a stream's status has for a tag, or nil.
func (s Streams) Event(t Tag) *imagev1.TagEvent {
	if s[t.Stream] == nil {
		return nil
	}
	for _, tag := range s[t.Stream].Status.Tags {
		for i, item := range tag.Items {
			if tag.Tag == t.Version || item.Image == t.Version {
				return &tag.Items[i]
			}
		}
	}
	return nil
}

// Follow returns the image that a tag is imported from, through the tags that it is an alias of.
// Where it is pushed and not imported, or isKnown says to look no further, that is a reference to the internal registry.
func (s Streams) Follow(t Tag, isKnown func(ref string) bool) string {
	for seen := map[Tag]bool{}; s[t.Stream] != nil && !seen[t] && !isKnown(t.String()); {
		seen[t] = true
		spec := &s[t.Stream].Spec
		var from *corev1.ObjectReference
		if i := slices.IndexFunc(spec.Tags, func(tag imagev1.TagReference) bool { return tag.Name == t.Version }); i >= 0 {
			from = spec.Tags[i].From
		}
		switch event := s.Event(t); {
		case event != nil:
			return event.DockerImageReference
		case from == nil && spec.DockerImageRepository != "" && !t.IsDigest():
			return spec.DockerImageRepository + ":" + t.Version
		case from == nil:
		case from.Kind == "DockerImage":
			return from.Name
		case !strings.ContainsAny(from.Name, ":@"): // another tag of the same stream
			t.Version = from.Name
		default:
			t = Named(from.Name, cmp.Or(from.Namespace, t.Stream.Namespace))
		}
	}
	return t.String()
}
