package imagescan_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const webImage = `
	user web
	workdir /srv
	entrypoint /entry.sh
	expose 8080
	file /etc/passwd
	| root:x:0:0::/root:/bin/sh
	| web:x:101:101::/srv:/bin/sh
	file /etc/group
	| root:x:0:
	link /bin usr/bin
	program /usr/bin/server caps=NET_BIND_SERVICE,BPF
	file /etc/motd
	layer RUN |1 TOKEN=hunter2 /bin/sh -c install-site # buildkit
	dir /srv 101:0 2750
	remove /etc/motd
	layer COPY entry.sh / # buildkit
	file /entry.sh 0755
	| #!/bin/sh
	| exec server`

func mustReader(t testing.TB, options imagescan.Options) *imagescan.Reader {
	t.Helper()
	options.RegistriesConf = os.DevNull // not the machine's
	reader, err := imagescan.NewReader(options)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func mustRead(t testing.TB, reader *imagescan.Reader, source string) *imagescan.Image {
	t.Helper()
	img, err := reader.Read(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestEverySourceGivesTheSameImage(t *testing.T) {
	web := testimage.MustParse(t, webImage)
	web.Layers[1].Compression, web.Layers[2].Compression = testimage.Zstd, testimage.Plain
	ref := testimage.NewRegistry(t).Push(t, "shop/web:1", web)
	for kind, source := range map[string]string{
		"gzipped archive": gzipArchive(t, web.DockerArchive(t)),
		"layout":          web.Layout(t), "tag in a layout": web.Layout(t) + ":latest", "OCI archive": web.OCIArchive(t),
		"Docker archive": web.DockerArchive(t), "tag in a Docker archive": web.DockerArchive(t) + ":app:latest",
		"mislabelled archive": strings.Replace(web.DockerArchive(t), "docker-", "oci-", 1),
		"reference":           ref, "docker://": "docker://" + ref,
	} {
		t.Run(kind, func(t *testing.T) {
			checkWebImage(t, mustRead(t, mustReader(t, imagescan.Options{CacheDir: t.TempDir()}), source))
		})
	}
}

func checkWebImage(t *testing.T, img *imagescan.Image) {
	t.Helper()
	layers := img.Layers()
	if len(layers) != 3 {
		t.Fatalf("layers = %v, want three", layers)
	}
	srv, _ := img.Stat("/srv")
	want := model.File{
		Path: "/srv", Type: model.Directory, Mode: 0o2750, UID: 101, Owner: "web:root",
		Origin: model.Origin{Layer: 2, Digest: layers[1].Digest, Instruction: "RUN install-site"},
	}
	if diff := cmp.Diff(want, srv); diff != "" {
		t.Errorf("/srv (-want +got):\n%s", diff)
	}
	if server, _ := img.Stat("/bin/server"); server.Path != "/usr/bin/server" || !cmp.Equal(server.Capabilities, []string{"NET_BIND_SERVICE", "BPF"}) {
		t.Errorf("/bin/server = %+v", server)
	}
	if text, err := img.ReadFile("/entry.sh"); string(text) != "#!/bin/sh\nexec server\n" {
		t.Errorf("/entry.sh = %q, %v", text, err)
	}
	if _, err := img.ReadFile("/bin/server"); !errors.Is(err, imagescan.ErrNoContent) {
		t.Errorf("reading a program: %v, want ErrNoContent", err)
	}
	if _, err := img.Stat("/etc/motd"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted file: %v, want ErrNotExist", err)
	}
	if etc, _ := img.ReadDir("/etc"); len(etc) != 2 || etc[0].Path != "/etc/group" || etc[0].Owner != "root:root" {
		t.Errorf("/etc = %+v", etc)
	}
	wantConfig := model.Config{
		User: "web", WorkingDir: "/srv", Entrypoint: []string{"/entry.sh"}, Ports: []string{"8080/tcp"},
		UserOrigin: model.Origin{Instruction: "USER web"}, WorkingDirOrigin: model.Origin{Instruction: "WORKDIR /srv"},
		CommandOrigin: model.Origin{Instruction: `ENTRYPOINT ["/entry.sh"]`},
	}
	if diff := cmp.Diff(wantConfig, img.Config()); diff != "" {
		t.Errorf("config (-want +got):\n%s", diff)
	}
}

func gzipArchive(t *testing.T, source string) string {
	t.Helper()
	_, file, _ := strings.Cut(source, ":")
	plain, _ := os.ReadFile(file)
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	_, _ = out.Write(plain)
	out.Close()
	if err := os.WriteFile(file, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return source
}

func TestASharedLayerIsFetchedOnce(t *testing.T) {
	registry := testimage.NewRegistry(t)
	var refs []string
	for i := range 8 {
		refs = append(refs, registry.Push(t, fmt.Sprint("app:", i), testimage.MustParse(t, fmt.Sprintf("%s\nlayer\nfile /own-%d", webImage, i))))
	}
	for _, cacheDir := range []string{"", t.TempDir()} {
		last, before := map[string]imagescan.Progress{}, registry.Count("GET /v2/app/blobs/")
		reader := mustReader(t, imagescan.Options{CacheDir: cacheDir, Progress: func(p imagescan.Progress) { last[p.Source] = p }})
		var reads sync.WaitGroup
		for i, ref := range refs {
			reads.Go(func() {
				img, err := reader.Read(t.Context(), ref)
				if err != nil {
					t.Error(err)
				} else if root, _ := img.ReadDir("/"); len(root) != 6 || root[3].Path != fmt.Sprint("/own-", i) {
					t.Errorf("%s has %v", ref, root)
				}
			})
		}
		reads.Wait()
		if got, want := registry.Count("GET /v2/app/blobs/")-before, 3+2*len(refs); got != want {
			t.Errorf("%d blobs fetched, want %d: the shared layers, and a layer and a configuration for each", got, want)
		}
		for _, ref := range refs {
			if p := last[ref]; p.Total == 0 || p.Done != p.Total {
				t.Errorf("the progress of %s ended at %+v", ref, p)
			}
		}
	}
}

func TestLaterRunsUseTheCache(t *testing.T) {
	registry, dir := testimage.NewRegistry(t), t.TempDir()
	ref := registry.Push(t, "web:1", testimage.MustParse(t, webImage))
	run := func(offline bool, source string) (*imagescan.Image, error) {
		return mustReader(t, imagescan.Options{CacheDir: dir, Offline: offline}).Read(t.Context(), source)
	}
	if _, err := run(true, ref); !errors.Is(err, imagescan.ErrOffline) {
		t.Errorf("offline with an empty cache: %v", err)
	}
	first, _ := run(false, ref)
	all, fetched := registry.Count(""), registry.Count("GET /v2/web/")
	for _, source := range []string{ref, ref + "@" + first.Digest()} {
		checkWebImage(t, mustRead(t, mustReader(t, imagescan.Options{CacheDir: dir, Offline: true}), source))
	}
	if registry.Count("") != all {
		t.Error("an offline run used the network")
	}
	if _, err := run(false, ref); err != nil || registry.Count("GET /v2/web/") != fetched {
		t.Errorf("a warm run fetched something again (%v)", err)
	}

	entries, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	for _, entry := range entries {
		data, _ := os.ReadFile(entry)
		data[len(data)/2]++
		_ = os.WriteFile(entry, data, 0o600)
		if _, err := run(true, ref); !errors.Is(err, imagescan.ErrOffline) {
			t.Errorf("offline with a damaged entry: %v", err)
		}
		checkWebImage(t, mustRead(t, mustReader(t, imagescan.Options{CacheDir: dir}), ref))
	}
	if len(entries) != 6 {
		t.Errorf("%d entries, want a tag, a manifest, a configuration and three layers", len(entries))
	}

	registry.Push(t, "web:1", testimage.Image{User: "moved"})
	if moved, err := run(false, ref); err != nil || moved.Config().User != "moved" {
		t.Errorf("a tag that moved was not followed (%v)", err)
	}
}

func TestALayerWithTheWrongDigestIsNotCached(t *testing.T) {
	web, dir := testimage.MustParse(t, webImage), t.TempDir()
	web.Layers[2].Compression = testimage.Plain
	altered := web.Layout(t)
	blobs, _ := filepath.Glob(filepath.Join(strings.TrimPrefix(altered, "oci:"), "blobs", "*", "*"))
	for _, blob := range blobs {
		data, _ := os.ReadFile(blob)
		_ = os.WriteFile(blob, bytes.ReplaceAll(data, []byte("exec server"), []byte("exec attack")), 0o600)
	}
	reader := mustReader(t, imagescan.Options{CacheDir: dir})
	if _, err := reader.Read(t.Context(), altered); !errors.Is(err, imagescan.ErrCorrupt) || !strings.HasPrefix(err.Error(), "layer 3: ") {
		t.Errorf("got %v, want layer 3 called corrupt", err)
	}
	checkWebImage(t, mustRead(t, reader, web.Layout(t)))
}

func TestPlatforms(t *testing.T) {
	var images []testimage.Image
	for _, platform := range []string{"unknown/unknown", "linux/amd64/v3", "linux/amd64", "linux/arm64/v8", "windows/amd64"} {
		images = append(images, testimage.Image{Platform: platform})
	}
	reader, index := mustReader(t, imagescan.Options{}), testimage.NewRegistry(t).Push(t, "app:1", images...)
	if got, err := reader.Platforms(t.Context(), index); !slices.Equal(got, []string{"linux/amd64/v3", "linux/amd64", "linux/arm64/v8", "windows/amd64"}) {
		t.Errorf("Platforms = %q, %v", got, err)
	}
	arm, windows := images[3].Layout(t), images[4].Layout(t)
	for _, test := range []struct{ source, ask, want string }{
		{index, "", "linux/amd64"}, {index, "linux/arm64", "linux/arm64/v8"}, {index, "linux/amd64/v3", "linux/amd64/v3"},
		{index, "linux/s390x", ""}, {index, "windows/amd64", ""},
		{arm, "", "linux/arm64/v8"}, {arm, "linux/amd64", ""}, {windows, "", ""},
	} {
		forPlatform, _ := reader.ForPlatform(test.ask)
		img, err := forPlatform.Read(t.Context(), test.source)
		if test.want == "" && !errors.Is(err, imagescan.ErrNoPlatform) || test.want != "" && (err != nil || img.Platform() != test.want) {
			t.Errorf("%q of %s: %v, want %q", test.ask, test.source, err, test.want)
		}
	}
	if _, err := reader.ForPlatform("arm64"); err == nil {
		t.Error("a platform with no OS was accepted")
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	registry, web := testimage.NewRegistry(t), testimage.MustParse(t, webImage)
	push := func(tag string, img v1.Image) string {
		ref, _ := name.ParseReference(registry.Host + "/app:" + tag)
		if err := remote.Write(ref, img); err != nil {
			t.Fatal(err)
		}
		return ref.String()
	}
	signature, _ := mutate.AppendLayers(empty.Image, static.NewLayer([]byte("{}"), "application/vnd.dev.cosign.simplesigning.v1+json"))
	notTar, _ := mutate.AppendLayers(empty.Image, static.NewLayer(bytes.Repeat([]byte("?"), 1024), types.DockerUncompressedLayer))
	cut := web.OCIArchive(t)
	_ = os.Truncate(strings.TrimPrefix(cut, "oci-archive:"), 2000)
	for _, test := range []struct {
		source string
		want   error
	}{
		{push("signature", signature), imagescan.ErrNotImage},
		{push("chart", mutate.ConfigMediaType(empty.Image, "application/vnd.cncf.helm.config.v1+json")), imagescan.ErrNotImage},
		{push("garbage", notTar), imagescan.ErrCorrupt},
		{cut, imagescan.ErrCorrupt},
		{registry.Host + "/app:missing", imagescan.ErrNotFound},
		{"oci:" + t.TempDir(), imagescan.ErrNotFound},
		{web.Layout(t) + ":missing", imagescan.ErrNotFound},
		{web.DockerArchive(t) + ":other:1", imagescan.ErrNotFound},
		{"docker-archive:" + filepath.Join(t.TempDir(), "missing.tar"), imagescan.ErrNotFound},
	} {
		if _, err := mustReader(t, imagescan.Options{}).Read(t.Context(), test.source); !errors.Is(err, test.want) {
			t.Errorf("%s: %v, want %v", test.source, err, test.want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	reader, ref := mustReader(t, imagescan.Options{}), registry.Push(t, "web:1", web)
	if _, err := reader.Read(cancelled, ref); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	checkWebImage(t, mustRead(t, reader, ref))
}

func TestFromConfigKnowsNoFiles(t *testing.T) {
	const metadata = `{"kind": "DockerImage", "Created": null, "Architecture": "amd64",
		"ContainerConfig": {"User": "0"}, "Config": {"User": "1001", "Cmd": ["/usr/libexec/s2i/run"]}}`
	img, err := imagescan.FromConfig("sha256:abc", []byte(metadata), "the registry has no route")
	if err != nil {
		t.Fatal(err)
	}
	if img.Config().User != "1001" || img.Gap() != "the registry has no route" {
		t.Errorf("USER %q, gap %q", img.Config().User, img.Gap())
	}
	if _, err := img.Stat("/usr/libexec/s2i/run"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat: %v, want it neither present nor missing", err)
	}
}
