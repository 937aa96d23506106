package imagescan_test

import (
	"context"
	"errors"
	"testing"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func TestAnUnreadBaseMayHaveTheCommand(t *testing.T) {
	for _, text := range []string{"FROM base\nENV MODE=small\n", "FROM base\nCMD [\"--port\", \"8080\"]\n"} {
		d := imagescan.Dockerfile{Path: "Dockerfile", Context: t.TempDir(), Text: []byte(text)}
		d.Base = func(context.Context, string) (*imagescan.Image, error) { return nil, errors.New("offline") }
		partial, err := d.Model(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if trace := imagescan.NewPod(nil).Start(partial, model.Process{UID: new(int64(1000190000))}); len(trace.Faults) > 0 || trace.Unread == "" {
			t.Errorf("%q gives %+v", text, trace)
		}
	}
}

func TestFixThroughADockerfile(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	reader, err := imagescan.NewReader(imagescan.Options{CacheDir: t.TempDir(), Offline: true})
	check(err)
	built, err := reader.Read(t.Context(), testimage.MustParse(t, `
		user 5
		program /bin/sh
		program /bin/chmod
		layer /bin/sh -c mkdir /data
		dir /data`).Layout(t))
	check(err)
	changes := []model.Change{{Op: model.OpShare, Path: "/data", Access: model.Write}}
	derived, err := built.Derive("vendor:1", changes)
	if want := "FROM vendor:1\n# OpenShift runs this as an arbitrary UID in group 0: give that group access.\nUSER 0\nRUN chmod g+w /data\nUSER 5\n"; string(derived) != want {
		t.Errorf("Derive gives %q, %v; want %q", derived, err, want)
	}
	if _, err := built.Rewrite(changes); err == nil {
		t.Error("an image with no Dockerfile was rewritten")
	}

	d := imagescan.Dockerfile{Path: "Dockerfile", Context: t.TempDir(), Text: []byte("FROM base\nRUN mkdir /data\nUSER 5\n")}
	joined, err := d.Reconcile(t.Context(), built)
	check(err)
	if dir, _ := joined.Stat("/data"); dir.Origin.String() != "Dockerfile:2" || joined.NeedsRebuild() || joined.Digest() != built.Digest() {
		t.Errorf("/data is set by %s; needs a rebuild: %t", dir.Origin, joined.NeedsRebuild())
	}
	changed, err := joined.With(changes)
	check(err)
	rewrites, err := changed.Rewrite(nil)
	if err != nil || len(rewrites) != 1 {
		t.Fatalf("Rewrite gives %q, %v", rewrites, err)
	}
	d.Text = rewrites[0].After
	fixed, err := d.Reconcile(t.Context(), built)
	check(err)
	if dir, _ := fixed.Stat("/data"); dir.Mode != 0o775 || !fixed.NeedsRebuild() {
		t.Errorf("after the fix /data is %s; needs a rebuild: %t", dir.Mode, fixed.NeedsRebuild())
	}

	d.Base = func(context.Context, string) (*imagescan.Image, error) { return nil, errors.New("offline") }
	partial, err := d.Model(t.Context())
	check(err)
	if want := "the image base was not read: offline"; partial.Gap() != want {
		t.Errorf("the gap is %q, want %q", partial.Gap(), want)
	}
}

// buildah makes a missing VOLUME for root in any image that it builds, where CRI-O would have made it for the process.
func TestADerivedImageGetsItsMissingVolumes(t *testing.T) {
	vendor, err := mustReader(t, imagescan.Options{}).Read(t.Context(), testimage.MustParse(t, `
		user 5
		volume /data
		program /bin/sh
		program /bin/chmod
		program /bin/chown
		program /bin/mkdir`).Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	changes := []model.Change{{Op: model.OpSetEnv, Name: "HOME", Value: "/tmp"}}
	judged, err := vendor.With(changes)
	derived, deriveErr := vendor.Derive("vendor:1", changes)
	d := imagescan.Dockerfile{Path: "Dockerfile", Context: t.TempDir(), Text: derived}
	d.Base = func(context.Context, string) (*imagescan.Image, error) { return vendor, nil }
	written, modelErr := d.Model(t.Context())
	if err := errors.Join(err, deriveErr, modelErr); err != nil {
		t.Fatal(err)
	}
	for _, img := range []*imagescan.Image{judged, written} {
		if dir, err := img.Stat("/data"); err != nil || dir.UID != 5 || dir.GID != 0 || dir.Mode != 0o775 {
			t.Errorf("/data is %+v, %v, by\n%s", dir, err, derived)
		}
	}
}
