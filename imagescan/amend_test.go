package imagescan_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func vendorImage(t *testing.T) testimage.Image {
	img := testimage.MustParse(t, `
		user app
		env PATH=/usr/bin
		dir /var 0:50 2775
		dir /var/lib/app 70:70 0700
		link /data var/lib/app
		program /usr/bin/app caps=NET_BIND_SERVICE
		program /usr/bin/ping 0700 caps=NET_RAW
		file /entry.sh 0755
		| #!/bin/sh
		| chown app /data
		| exec app
		layer COPY seed /data/
		dir /var 0:50 2775
		dir /var/lib/app 70:70 0700
		file /var/lib/app/seed.db 70:70 0600
		hardlink /var/lib/app/seed.bak /var/lib/app/seed.db
		link /var/lib/app/current seed.db 70:70`)
	seed := &img.Layers[1].Files[2]
	seed.Content, seed.Xattrs = "\x00binary", map[string]string{"user.origin": "vendor"}
	return img
}

var vendorChanges = []model.Change{
	{Op: model.OpShare, Path: "/data", Access: model.Read | model.Write | model.Execute, Recursive: true},
	{Op: model.OpDropCapabilities, Path: "/usr/bin/app"},
	{Op: model.OpSetMode, Path: "/usr/bin/ping", Mode: 0o755},
	{Op: model.OpMakeDir, Path: "/run/app"},
	{Op: model.OpReplaceLines, Path: "/entry.sh", Line: 2, Old: "chown app /data\n"},
	{Op: model.OpSetEnv, Name: "HOME", Value: "/data"},
	{Op: model.OpSetUser, Value: "70"},
}

func mustAmend(t *testing.T, source string, changes []model.Change, destination string) string {
	t.Helper()
	digest, err := mustReader(t, imagescan.Options{}).Amend(t.Context(), source, changes, destination)
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

func TestAmendAddsOneLayerOfWhatChanged(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "fixed")
	digest := mustAmend(t, vendorImage(t).Layout(t), vendorChanges, "oci:"+dir)
	hash, _ := v1.NewHash(digest)
	written, err := layout.Path(dir).Image(hash)
	if err == nil {
		err = validate.Image(written)
	}
	if err != nil {
		t.Fatal(err)
	}
	layers, _ := written.Layers()
	want := []string{
		`entry.sh 0:0 755 "#!/bin/sh\nexec app\n" []`,
		`run/ 0:0 755 "" []`,
		`run/app/ 0:0 775 "" []`,
		`usr/ 0:0 755 "" []`,
		`usr/bin/ 0:0 755 "" []`,
		fmt.Sprintf(`usr/bin/app 0:0 755 %q []`, testimage.ELF),
		fmt.Sprintf(`usr/bin/ping 0:0 755 %q [SCHILY.xattr.security.capability]`, testimage.ELF),
		`var/ 0:50 2775 "" []`,
		`var/lib/ 0:0 755 "" []`,
		`var/lib/app/ 70:0 770 "" []`,
		`var/lib/app/current 70:0 777 "seed.db" []`,
		`var/lib/app/seed.bak 70:0 660 "\x00binary" [SCHILY.xattr.user.origin]`,
		`var/lib/app/seed.db 70:0 660 "var/lib/app/seed.bak" [SCHILY.xattr.user.origin]`,
	}
	if diff := cmp.Diff(want, listLayer(t, layers[len(layers)-1])); diff != "" || len(layers) != 3 {
		t.Errorf("%d layers; the last (-want +got):\n%s", len(layers), diff)
	}
	config := mustRead(t, mustReader(t, imagescan.Options{}), "oci:"+dir).Config()
	if config.User != "70" || config.UserOrigin.Instruction != "USER 70" || !slices.Equal(config.Env, []string{"PATH=/usr/bin", "HOME=/data"}) {
		t.Errorf("config = %+v", config)
	}
}

func listLayer(t *testing.T, layer v1.Layer) (lines []string) {
	t.Helper()
	in, err := layer.Uncompressed()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	for archive := tar.NewReader(in); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return lines
		} else if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(archive)
		lines = append(lines, fmt.Sprintf("%s %d:%d %o %q %v", h.Name, h.Uid, h.Gid, h.Mode, string(content)+h.Linkname, slices.Sorted(maps.Keys(h.PAXRecords))))
	}
}

func TestAmendIsReproducibleWhereverItGoes(t *testing.T) {
	registry, vendor := testimage.NewRegistry(t), vendorImage(t)
	source, fixed := registry.Push(t, "vendor/app:1", vendor), registry.Host+"/ours/app:1-fixed"
	backwards := slices.Clone(vendorChanges)
	slices.Reverse(backwards)
	digest := mustAmend(t, source, vendorChanges, fixed)
	for _, destination := range []string{fixed, "docker://" + source + "-fixed", "oci:" + t.TempDir(), vendor.Layout(t) + ":fixed"} {
		if again := mustAmend(t, vendor.Layout(t), backwards, destination); again != digest {
			t.Errorf("%s has the digest %s, want %s", destination, again, digest)
		}
		if read := mustRead(t, mustReader(t, imagescan.Options{}), destination); read.Digest() != digest {
			t.Errorf("%s reads as %s, want %s", destination, read.Digest(), digest)
		}
	}
}

func TestAmendOfADockerArchiveWithNoFileChanged(t *testing.T) {
	destination := testimage.NewRegistry(t).Host + "/app:fixed"
	mustAmend(t, vendorImage(t).DockerArchive(t), []model.Change{{Op: model.OpSetUser, Value: "70"}}, destination)
	if img := mustRead(t, mustReader(t, imagescan.Options{}), destination); len(img.Layers()) != 2 || img.Config().User != "70" {
		t.Errorf("%d layers and USER %s, want the same two and 70", len(img.Layers()), img.Config().User)
	}
}

func TestAmendOverwritesNothing(t *testing.T) {
	registry, vendor, documents := testimage.NewRegistry(t), vendorImage(t), t.TempDir()
	pushed, local := registry.Push(t, "vendor/app:1", vendor), vendor.Layout(t)
	if err := os.WriteFile(filepath.Join(documents, "notes.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ source, destination, want string }{
		{pushed, pushed, "never overwritten"},
		{local, pushed, "never overwritten"},
		{local, local, "never overwritten"},
		{local, local + ":latest", "never overwritten"},
		{pushed, registry.Host + "/vendor/app", "a new tag"},
		{pushed, "app:fixed", "its registry"},
		{pushed, "oci:" + documents, "neither empty nor"},
		{pushed, "docker-archive:app.tar", "cannot be written"},
	} {
		reader := mustReader(t, imagescan.Options{})
		before := mustRead(t, reader, test.source).Digest()
		if _, err := reader.Amend(t.Context(), test.source, vendorChanges, test.destination); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("Amend to %s: %v, want %q", test.destination, err, test.want)
		}
		if after := mustRead(t, reader, test.source).Digest(); after != before {
			t.Errorf("Amend to %s changed its source", test.destination)
		}
	}
}

func TestAmendEditsTheCommand(t *testing.T) {
	const script = "chown app /data; exec app"
	from := testimage.MustParse(t, `
		entrypoint ["gosu", "app"]
		cmd ["sh", "-c", "`+script+`"]
		program /usr/bin/app`).Layout(t)
	to := "oci:" + filepath.Join(t.TempDir(), "fixed")
	mustAmend(t, from, []model.Change{
		model.ReplaceArguments([]string{"gosu", "app"}, nil),
		{Op: model.OpReplaceScript, Value: script, Line: 1, Old: script + "\n", New: "exec app\n"},
	}, to)
	amended, err := mustReader(t, imagescan.Options{}).Read(t.Context(), to)
	if err != nil {
		t.Fatal(err)
	}
	if config := amended.Config(); len(config.Entrypoint) > 0 || !slices.Equal(config.Cmd, []string{"sh", "-c", "exec app"}) {
		t.Errorf("ENTRYPOINT %q, CMD %q", config.Entrypoint, config.Cmd)
	}
}
