package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/workload"
)

// trigger has a controller set a container's image from an ImageStreamTag.
type trigger struct {
	container string
	from      corev1.ObjectReference
}

var triggerField = regexp.MustCompile(`\b(initContainers|containers)\[(?:\?\(@\.name==\\?"([^"\\]+)\\?"\)|(\d+))\]\.image$`)

func (c *controller) triggers(spec *corev1.PodSpec) []trigger {
	var all []trigger
	for _, policy := range c.Spec.Triggers {
		if change := policy.ImageChangeParams; change != nil {
			for _, name := range change.ContainerNames {
				all = append(all, trigger{name, change.From})
			}
		}
	}
	var annotated []struct {
		From      corev1.ObjectReference `json:"from"`
		FieldPath string                 `json:"fieldPath"`
	}
	_ = json.Unmarshal([]byte(c.Annotations["image.openshift.io/triggers"]), &annotated) // the platform, too, ignores one that is malformed
	for _, entry := range annotated {
		match := triggerField.FindStringSubmatch(entry.FieldPath)
		if match == nil {
			continue
		}
		containers := spec.Containers
		if match[1] == "initContainers" {
			containers = spec.InitContainers
		}
		if i, err := strconv.Atoi(match[3]); err == nil && i < len(containers) {
			match[2] = containers[i].Name
		}
		all = append(all, trigger{match[2], entry.From})
	}
	return all
}

// streams are ImageStreams, by namespace and name.
type streams map[workload.Key]*imagev1.ImageStream

// readStreams lists those that the workloads may refer to. One that the user may not read is as good as missing.
func (c *Client) readStreams(ctx context.Context, workloads []*workload.Workload, triggers map[*workload.Workload][]trigger) (streams, error) {
	var where []string
	for _, w := range workloads {
		where = append(where, w.Namespace)
		for _, t := range triggers[w] {
			where = append(where, cmp.Or(t.from.Namespace, w.Namespace))
		}
		for _, container := range facts.Containers(&w.Template.Spec) {
			if key, _, ok := inInternalRegistry(container.Image); ok {
				where = append(where, key.Namespace)
			}
		}
	}
	found, _, err := listIn[imagev1.ImageStream](ctx, c, imageStreams, c.images.ImageStreams, In(where...), nil)
	all := streams{}
	for i, stream := range found {
		all[workload.Key{Namespace: stream.Namespace, Name: stream.Name}] = &found[i]
	}
	return all, err
}

// splitImage parts a reference into its repository, and its digest or else its tag.
func splitImage(ref string) (repository, version string) {
	repository, digest, _ := strings.Cut(ref, "@")
	if i := strings.LastIndexByte(repository, ':'); i > strings.LastIndexByte(repository, '/') {
		return repository[:i], cmp.Or(digest, repository[i+1:])
	}
	return repository, cmp.Or(digest, "latest")
}

func isDigest(version string) bool { return strings.Contains(version, ":") }

var internalRegistry = regexp.MustCompile(`^(?:image-registry\.openshift-image-registry|docker-registry\.default)\.svc(?:\.cluster\.local)?:5000/([a-z0-9-]+)/([\w.-]+)$`)

// inInternalRegistry returns the ImageStream behind a reference to the cluster's own registry.
func inInternalRegistry(ref string) (stream workload.Key, version string, ok bool) {
	repository, version := splitImage(ref)
	match := internalRegistry.FindStringSubmatch(repository)
	if match == nil {
		return stream, "", false
	}
	return workload.Key{Namespace: match[1], Name: match[2]}, version, true
}

// event returns the image that a stream has for a tag or a digest, or nil.
func event(stream *imagev1.ImageStream, version string) *imagev1.TagEvent {
	if stream == nil {
		return nil
	}
	for _, tag := range stream.Status.Tags {
		for i, item := range tag.Items {
			if tag.Tag == version || item.Image == version {
				return &tag.Items[i]
			}
		}
	}
	return nil
}

const resolveNames = "alpha.image.policy.openshift.io/resolve-names"

// resolve returns the image that a container will really be given: a trigger's
// where none has fired yet, or that of a local ImageStream which its short name matches.
func (s streams) resolve(w *workload.Workload, c *corev1.Container, triggers []trigger) string {
	name, version := splitImage(c.Image)
	if i := slices.IndexFunc(triggers, func(t trigger) bool { return t.container == c.Name }); i >= 0 && !isDigest(version) {
		from := triggers[i].from
		name, tag := splitImage(from.Name)
		if found := event(s[workload.Key{Namespace: cmp.Or(from.Namespace, w.Namespace), Name: name}], tag); found != nil {
			return found.DockerImageReference
		}
	}
	stream := s[workload.Key{Namespace: w.Namespace, Name: name}]
	if found := event(stream, version); found != nil && (stream.Spec.LookupPolicy.Local || w.Template.Annotations[resolveNames] == "*") {
		return found.DockerImageReference
	}
	return c.Image
}
