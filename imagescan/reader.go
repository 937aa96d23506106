package imagescan

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/imagescan/internal/image/cache"
	"github.com/sccfit/sccfit/imagescan/internal/image/credential"
	"github.com/sccfit/sccfit/imagescan/internal/image/registry"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/imagescan/internal/image/stack"
)

const (
	defaultCacheSize = 2 << 30
	defaultParallel  = 6
)

// Options configure a Reader. The zero value reads from registries as oc would,
// and writes no file.
type Options struct {
	// CacheDir is where what was read is kept for later runs. If it is empty or
	// cannot be used, the cache is in memory and lasts as long as the Reader.
	CacheDir string
	// CacheSize bounds the cache directory, in bytes. The default is 2 GiB.
	CacheSize int64
	// Offline forbids the network. A tag means what it did when it was last read.
	Offline bool
	// Platform is such as "linux/arm64". By default an index gives linux/amd64,
	// and a lone image may be of any architecture.
	Platform string
	// Parallel bounds the layers that are fetched at once. The default is 6.
	Parallel int
	// RegistryConfig is a credentials file to consult before the usual ones.
	RegistryConfig string
	// RegistriesConf replaces the machine's registries.conf.
	RegistriesConf string
	// MirrorSets are YAML or JSON files of ImageDigestMirrorSets,
	// ImageTagMirrorSets and ImageContentSourcePolicies.
	MirrorSets []string
	// CAFiles hold PEM certificates to trust, beside the system's and those in certs.d.
	CAFiles []string
	// Insecure lists the registries, as HOST[:PORT], that may have an untrusted
	// certificate or no TLS. One on loopback may always lack TLS.
	Insecure []string
	// Cluster, if set, adds how a cluster's nodes reach registries.
	Cluster *Cluster
	// Progress, if set, is called as layers are read, never twice at once. It must not block.
	Progress func(Progress)
}

// Cluster is what a cluster knows of registries. Neither function is called until a registry is needed.
type Cluster struct {
	// MirrorSets returns lists of them, as the API server sends them. Those for tags also serve for
	// the digest that a tag led to.
	MirrorSets func() [][]byte
	// Authorities returns PEM certificates to trust for the registry at HOST[:PORT].
	Authorities func(host string) []byte
}

// Progress says how far the reading of one source has come, in compressed bytes.
type Progress struct {
	Source      string
	Done, Total int64
}

// Reader reads built images, with no daemon and without unpacking them. It is
// safe for concurrent use, and reads a layer once however many images share it.
type Reader struct {
	platform   *v1.Platform
	registries *registry.Client
	stacks     *stack.Builder
	progress   func(Progress)
	reporting  *sync.Mutex
}

// NewReader returns a Reader. It fails only on an option that is wrong.
func NewReader(options Options) (*Reader, error) {
	platform, err := parsePlatform(options.Platform)
	if err != nil {
		return nil, err
	}
	store := cache.New(options.CacheDir, cmp.Or(max(options.CacheSize, 0), defaultCacheSize))
	registries, err := registry.New(registry.Settings{
		Cache: store, Offline: options.Offline, RegistryConfig: options.RegistryConfig, RegistriesConf: options.RegistriesConf,
		MirrorSets: options.MirrorSets, CAFiles: options.CAFiles, Insecure: options.Insecure, Cluster: (*registry.Cluster)(options.Cluster),
	})
	if err != nil {
		return nil, err
	}
	return &Reader{
		platform:   platform,
		registries: registries,
		stacks:     stack.NewBuilder(store, cmp.Or(max(options.Parallel, 0), defaultParallel)),
		progress:   options.Progress,
		reporting:  new(sync.Mutex),
	}, nil
}

// ForPlatform returns a Reader for another platform, which shares all else with r.
func (r *Reader) ForPlatform(platform string) (*Reader, error) {
	parsed, err := parsePlatform(platform)
	if err != nil {
		return nil, err
	}
	derived := *r
	derived.platform = parsed
	return &derived, nil
}

// WithPullSecret returns a Reader that shares all with r, and also tries the
// logins in a Secret's .dockerconfigjson or .dockercfg, before the user's own.
// Errors call the secret by name.
func (r *Reader) WithPullSecret(name string, dockerConfig []byte) (*Reader, error) {
	logins, err := credential.Parse(dockerConfig, "pull secret "+name)
	if err != nil {
		return nil, err
	}
	logins.ForKubelet = true
	return r.with(logins), nil
}

// WithToken returns a Reader that shares all with r, and also tries a bearer
// token on the one registry at HOST[:PORT].
func (r *Reader) WithToken(host, token string) *Reader { return r.with(credential.Token(host, token)) }

func (r *Reader) with(logins *credential.Set) *Reader {
	derived := *r
	derived.registries = r.registries.With(logins)
	return &derived
}

func parsePlatform(text string) (*v1.Platform, error) {
	if text == "" {
		return nil, nil
	}
	platform, err := v1.ParsePlatform(text)
	if err != nil || platform.OS == "" || platform.Architecture == "" {
		return nil, fmt.Errorf("platform %q is not OS/ARCH[/VARIANT], such as linux/arm64", text)
	}
	return platform, nil
}

// Read reads the image at a source: REF, docker://REF, oci:DIR[:TAG],
// oci-archive:FILE[:TAG] or docker-archive:FILE[:NAME:TAG]. Its errors do not
// repeat the source.
func (r *Reader) Read(ctx context.Context, from string) (*Image, error) {
	store, found, err := r.find(ctx, from)
	if err != nil {
		return nil, err
	}
	return r.read(ctx, from, store, found)
}

func (r *Reader) find(ctx context.Context, from string) (source.Store, *source.Image, error) {
	store, err := r.open(from)
	if err != nil {
		return nil, nil, err
	}
	found, err := source.Select(ctx, store, r.platform)
	return store, found, err
}

func (r *Reader) open(from string) (source.Store, error) {
	if store, err := source.Local(from); store != nil || err != nil {
		return store, err
	}
	return r.registries.Open(reference(from))
}

func (r *Reader) read(ctx context.Context, from string, store source.Store, found *source.Image) (*Image, error) {
	img, state := describe(found), Progress{Source: from}
	for _, blob := range found.Manifest.Layers {
		state.Total += blob.Size
	}
	files, err := r.stacks.Build(ctx, store, img.stack(found), func(bytes int64) { r.advance(&state, bytes) })
	if err != nil {
		return nil, err
	}
	img.files = files
	return img, nil
}

func (img *Image) stack(found *source.Image) []stack.Layer {
	var layers []stack.Layer
	for i, origin := range img.Layers() {
		layers = append(layers, stack.Layer{Blob: found.Manifest.Layers[i], Origin: origin})
	}
	return layers
}

func (r *Reader) advance(state *Progress, bytes int64) {
	if r.progress == nil || bytes <= 0 {
		return
	}
	r.reporting.Lock()
	defer r.reporting.Unlock()
	state.Done += bytes
	r.progress(*state)
}

func reference(from string) string { return strings.TrimPrefix(from, "docker://") }
