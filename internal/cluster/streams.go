package cluster

import (
	"cmp"
	"context"

	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
)

// readStreams lists those that the workloads may refer to. One that the user may not read is as good as missing.
func (c *Client) readStreams(ctx context.Context, workloads []*workload.Workload, triggers map[*workload.Workload]imagestream.Triggers) (imagestream.Streams, error) {
	var where []string
	for _, w := range workloads {
		where = append(where, w.Namespace)
		for _, from := range triggers[w] {
			where = append(where, cmp.Or(from.Namespace, w.Namespace))
		}
		for _, container := range facts.Containers(&w.Template.Spec) {
			if tag, ok := imagestream.InInternalRegistry(container.Image); ok {
				where = append(where, tag.Stream.Namespace)
			}
		}
	}
	found, _, err := listIn[imagev1.ImageStream](ctx, c, imageStreams, c.images.ImageStreams, In(where...), nil)
	all := imagestream.Streams{}
	for i, stream := range found {
		all[workload.Key{Namespace: stream.Namespace, Name: stream.Name}] = &found[i]
	}
	return all, c.doWithout(err)
}

// resolve returns the image that a container will really be given: a trigger's
// where none has fired yet, or that of a local ImageStream which its short name matches.
func resolve(streams imagestream.Streams, w *workload.Workload, c *corev1.Container, triggers imagestream.Triggers) string {
	own := imagestream.Named(c.Image, w.Namespace)
	if from, ok := triggers[c.Name]; ok && !own.IsDigest() {
		if found := streams.Event(imagestream.Named(from.Name, cmp.Or(from.Namespace, w.Namespace))); found != nil {
			return found.DockerImageReference
		}
	}
	if found := streams.Event(own); found != nil && imagestream.IsLookedUp(streams[own.Stream], w.Template.Annotations) {
		return found.DockerImageReference
	}
	return c.Image
}
