package cli_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

var updateDemo = flag.Bool("update-demo", false, "write the demo's images from their descriptions")

func TestDemoImagesMatchTheirDescriptions(t *testing.T) {
	descriptions, _ := filepath.Glob("../../fixtures/demo/images/*.image")
	if len(descriptions) == 0 {
		t.Fatal("the demo has no images")
	}
	for _, description := range descriptions {
		text, err := os.ReadFile(description)
		if err != nil {
			t.Fatal(err)
		}
		image, dir := testimage.MustParse(t, string(text)), strings.TrimSuffix(description, ".image")
		if *updateDemo {
			if err := errors.Join(os.RemoveAll(dir), image.WriteLayout(dir)); err != nil {
				t.Fatal(err)
			}
		}
		built, err := image.Build()
		if err != nil {
			t.Fatal(err)
		}
		// The config names each layer by its content, however that was compressed.
		config, err := built.ConfigName()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := layout.Path(dir).Bytes(config); err != nil {
			t.Errorf("%s is out of date; run make fixtures", dir)
		}
	}
}
