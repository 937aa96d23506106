package edit

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func imageChoice(image *imagescan.Image, changes ...model.Change) Choice {
	const ref = "vendor.example.com/tools/app:1"
	return Choice{
		Remedy: result.Remedy{Images: []result.ImageEdit{{Image: ref, Dockerfile: image.Dockerfile(), Changes: changes}}},
		Images: map[string]*imagescan.Image{ref: image},
	}
}

func modelOf(t *testing.T, dockerfile imagescan.Dockerfile) *imagescan.Image {
	t.Helper()
	image, err := dockerfile.Model(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func setUser(user string) model.Change { return model.Change{Op: model.OpSetUser, Value: user} }

var setHome = model.Change{Op: model.OpSetEnv, Name: "HOME", Value: "/tmp"}

func TestChoicesForOneDockerfileAreMerged(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "Dockerfile", "FROM scratch AS one\nUSER one\n\nFROM scratch AS two\nUSER two\n")
	one := modelOf(t, imagescan.Dockerfile{Path: "Dockerfile", Context: ".", Target: "one"})
	two := modelOf(t, imagescan.Dockerfile{Path: "Dockerfile", Context: "."})
	changes, err := Plan([]Choice{
		imageChoice(one, setUser("1")), imageChoice(one, setUser("1"), setHome), imageChoice(one, setUser("3")), imageChoice(two, setUser("2")),
	}, Options{})
	if err != nil || len(changes.Files) != 1 || len(changes.Skipped) != 1 {
		t.Fatalf("got %s, %v", report(changes), err)
	}
	first, second, _ := strings.Cut(string(changes.Files[0].After), "AS two")
	if strings.Count(first, "USER 1\n") != 1 || !strings.Contains(first, "HOME=/tmp") || !strings.HasSuffix(second, ".\nUSER 2\n") {
		t.Errorf("got %s", report(changes))
	}
}

func TestAnInlineDockerfileIsEditedInItsBuildConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	const config = "apiVersion: build.openshift.io/v1\nkind: BuildConfig\nmetadata: {name: app}\n" +
		"spec:\n  source:\n    dockerfile: |\n      FROM scratch\n      USER app\n  strategy: {type: Docker}\n"
	writeFile(t, "build.yaml", config)
	build := source.Load(t.Context(), []string{"."}, source.Options{}).Builds[0]
	image := modelOf(t, imagescan.Dockerfile{Path: build.Dockerfile, Text: build.Inline})
	changes, err := Plan([]Choice{imageChoice(image, setUser("1001"))}, Options{})
	if err != nil || string(changes.Files[0].After) != strings.Replace(config, "USER app", "# OpenShift runs this as an arbitrary UID in group 0: use a numeric USER.\n      USER 1001", 1) {
		t.Errorf("got %s, %v", report(changes), err)
	}
}

func TestAVendorsImageGetsADockerfileBesideTheManifest(t *testing.T) {
	layout := testimage.MustParse(t, "user 101").Layout(t)
	reader, err := imagescan.NewReader(imagescan.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	image, err := reader.Read(t.Context(), layout)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	writeFile(t, "deploy/web.yaml", deployment)
	writeFile(t, "deploy/app-1.Dockerfile", "FROM someone-elses\n")
	choice := imageChoice(image, setHome)
	choice.Workload = source.Load(t.Context(), []string{"deploy"}, source.Options{}).Workloads[0]
	changes, err := Plan([]Choice{choice}, Options{})
	if err != nil || len(changes.Files) != 1 {
		t.Fatalf("got %s, %v", report(changes), err)
	}
	if file := changes.Files[0]; file.Path != "deploy/app-1-2.Dockerfile" || !strings.Contains(string(file.After), "FROM vendor.example.com/tools/app:1\n") {
		t.Errorf("got %s", report(changes))
	}
}
