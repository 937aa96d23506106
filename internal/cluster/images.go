package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	imagev1 "github.com/openshift/api/image/v1"
	routev1 "github.com/openshift/api/route/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Images reads images as a cluster would pull them. It is safe for concurrent use.
type Images struct {
	client    *Client
	streams   imagestream.Streams
	accounts  map[workload.Key][]corev1.LocalObjectReference // their pull secrets
	routeHost func() string
	logins    sync.Map // of workload.Key to func() []byte, so that a Secret is asked for once
}

// ResolveImages gives each container the image that ImageStreams and triggers
// would, and returns the way to read those images. live may be nil.
func (c *Client) ResolveImages(ctx context.Context, workloads []*workload.Workload, live *Workloads) (*Images, error) {
	triggers := cmp.Or(live, &Workloads{}).triggers
	found, err := c.readStreams(ctx, workloads, triggers)
	if err != nil {
		return nil, err
	}
	var where []string
	for _, w := range workloads {
		where = append(where, originalNamespace(w))
		for _, container := range facts.Containers(&w.Template.Spec) {
			container.Image = resolve(found, w, container, triggers[w])
		}
	}
	images := &Images{client: c, streams: found, accounts: map[workload.Key][]corev1.LocalObjectReference{}}
	images.routeHost = sync.OnceValue(func() string { return c.registryRoute(ctx) })
	accounts, _, err := listIn[corev1.ServiceAccount](ctx, c, serviceAccounts, c.kube.CoreV1().ServiceAccounts, In(where...), nil)
	for _, account := range accounts {
		images.accounts[workload.Key{Namespace: account.Namespace, Name: account.Name}] = account.ImagePullSecrets
	}
	return images, c.doWithout(err)
}

// Running returns the reference by digest to what a workload's pods run for ref, or else ref.
func Running(w *workload.Workload, ref string) string {
	repository, _, pinned := workload.SplitImage(ref)
	for _, pod := range w.Observed.Pods {
		if digest := pod.Digests[ref]; digest != "" && pinned == "" {
			return repository + "@" + digest
		}
	}
	return ref
}

// Read reads an image that these workloads run. It tries the user's own logins
// first, so that a pull secret is fetched only where it is needed.
func (i *Images) Read(ctx context.Context, reader *imagescan.Reader, ref string, users []*workload.Workload) (*imagescan.Image, error) {
	if tag, ok := imagestream.InInternalRegistry(ref); ok {
		return i.readInternal(ctx, reader, tag)
	}
	image, err := reader.Read(ctx, "docker://"+ref)
	for _, secret := range i.pullSecrets(users) {
		// Some registries answer "not found" to a stranger.
		if !errors.Is(err, imagescan.ErrUnauthorized) && !errors.Is(err, imagescan.ErrNotFound) && !errors.Is(err, imagescan.ErrRateLimited) {
			break
		}
		login := i.login(ctx, secret)
		if with, unusable := reader.WithPullSecret(secret.Namespace+"/"+secret.Name, login); login != nil && unusable == nil {
			image, err = with.Read(ctx, "docker://"+ref)
		}
	}
	return image, err
}

// pullSecrets follows admission, which gives a pod its account's only if it names none.
func (i *Images) pullSecrets(users []*workload.Workload) []workload.Key {
	const most = 8 // one image can have hundreds of users, each with a copy of the same secret
	var keys []workload.Key
	for _, w := range users {
		named, account := w.Template.Spec.ImagePullSecrets, scc.AccountName(&w.Template.Spec)
		if len(named) == 0 {
			named = i.accounts[workload.Key{Namespace: originalNamespace(w), Name: account}]
		}
		for _, secret := range named {
			key := workload.Key{Namespace: originalNamespace(w), Name: secret.Name}
			// An account's own dockercfg is its API token, and opens only the internal registry.
			if secret.Name != "" && !strings.HasPrefix(secret.Name, account+"-dockercfg-") && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if keys = keys[:min(len(keys), most)]; i.client.HasSCCs() {
		keys = append(keys, workload.Key{Namespace: ownSettings, Name: "pull-secret"}) // which every node has
	}
	return keys
}

// login returns the registry logins in a pull secret, or nil if it cannot be read.
func (i *Images) login(ctx context.Context, key workload.Key) []byte {
	fetch, _ := i.logins.LoadOrStore(key, sync.OnceValue(func() []byte {
		secret, err := i.client.kube.CoreV1().Secrets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if err != nil {
			return nil
		}
		if login := secret.Data[corev1.DockerConfigJsonKey]; login != nil {
			return login
		}
		return secret.Data[corev1.DockerConfigKey]
	}))
	return fetch.(func() []byte)()
}

const exposeRegistry = `a cluster admin can expose it with: oc patch configs.imageregistry.operator.openshift.io/cluster --type=merge -p '{"spec":{"defaultRoute":true}}'`

// registryRoute returns the host of a Route to the internal registry, or "". ImageStreams do not name one that was made by hand.
func (c *Client) registryRoute(ctx context.Context) string {
	found, _ := list(ctx, c, routes, c.routes.Routes("openshift-image-registry"), func(route *routev1.Route) bool { // few users may
		return route.Spec.To.Name == "image-registry" && route.Spec.TLS != nil
	})
	if len(found) == 0 {
		return ""
	}
	return found[0].Spec.Host
}

// readInternal reads from the cluster's own registry, whose name resolves only inside the cluster.
func (i *Images) readInternal(ctx context.Context, reader *imagescan.Reader, tag imagestream.Tag) (*imagescan.Image, error) {
	key, version := tag.Stream, tag.Version
	stream, tagged := i.streams[key], i.streams.Event(tag)
	switch {
	case tagged != nil:
		version = tagged.Image
	case stream == nil:
		return nil, fmt.Errorf("it is in the cluster's internal registry, and the ImageStream %s in %s does not exist or may not be read", key.Name, key.Namespace)
	case !tag.IsDigest():
		return nil, fmt.Errorf("the ImageStream %s in %s has no image for the tag %s yet", key.Name, key.Namespace, version)
	}
	why := "the internal registry has no route; " + exposeRegistry
	public := stream.Status.PublicDockerImageRepository
	if public == "" && i.routeHost() != "" {
		public = path.Join(i.routeHost(), key.Namespace, key.Name)
	}
	if public != "" {
		routed := reader
		host, _, _ := strings.Cut(public, "/")
		i.client.routeHosts.Store(host, true)
		if token := i.client.transport.token.Load(); token != nil {
			routed = reader.WithToken(host, *token)
		}
		image, err := routed.Read(ctx, "docker://"+public+"@"+version)
		if err == nil {
			return image, nil
		}
		why = fmt.Sprintf("the internal registry's route failed: %v", err)
	}
	if tagged != nil {
		if _, internal := imagestream.InInternalRegistry(tagged.DockerImageReference); !internal { // it was imported, and its source may be in reach
			if image, err := reader.Read(ctx, "docker://"+tagged.DockerImageReference); err == nil {
				return image, nil
			}
		}
	}
	return i.readConfig(ctx, key, version, why)
}

// readConfig gets an image's configuration from the API server, which keeps a copy.
func (i *Images) readConfig(ctx context.Context, stream workload.Key, digest, why string) (*imagescan.Image, error) {
	fetch := func(digest string) (imagev1.Image, error) {
		found, err := i.client.images.ImageStreamImages(stream.Namespace).Get(ctx, stream.Name+"@"+digest, metav1.GetOptions{})
		if err != nil {
			return imagev1.Image{}, err
		}
		return found.Image, nil
	}
	image, err := fetch(digest)
	if manifests := image.DockerImageManifests; len(manifests) > 0 {
		chosen := max(0, slices.IndexFunc(manifests, func(m imagev1.ImageManifest) bool { return m.OS == "linux" && m.Architecture == "amd64" }))
		image, err = fetch(manifests[chosen].Digest)
	}
	if err != nil {
		return nil, fmt.Errorf("its ImageStreamImage cannot be read (%w), and %s", err, why)
	}
	return imagescan.FromConfig(image.Name, image.DockerImageMetadata.Raw, "only USER and the rest of the configuration were read, since "+why)
}
