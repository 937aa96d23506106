package imagescan

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
)

// SourceBuild is a Source-to-Image build, in which a builder image's scripts assemble source code and run it.
type SourceBuild struct {
	Path    string // the file that describes the build, and
	Line    int    // its line there, to which all that the build sets is put down
	Builder *Image
	Context string   // the source code; empty if it is not at hand
	Env     []string // NAME=value
	Scripts string   // a URL, in place of the one in the builder's label
}

const s2iLabel = "io.openshift.s2i."

// Model works out the image that the build makes, without building it. It has no Dockerfile to edit.
func (b SourceBuild) Model(ctx context.Context) (*Image, error) {
	url := cmp.Or(b.Scripts, b.Builder.labels[s2iLabel+"scripts-url"], b.Builder.labels["io.s2i.scripts-url"], "image:///usr/libexec/s2i")
	dir, inImage := strings.CutPrefix(url, "image://")
	if !inImage {
		return nil, fmt.Errorf("its scripts are downloaded from %s", url)
	}
	user, _, _ := strings.Cut(cmp.Or(b.Builder.labels[s2iLabel+"assemble-user"], b.Builder.config.User, "1001"), ":")
	destination := cmp.Or(b.Builder.labels[s2iLabel+"destination"], "/tmp")
	steps := []string{"FROM builder", fmt.Sprintf("COPY --chown=%s:0 . %s/src", user, destination)}
	script := func(name string) string {
		own := path.Join(".s2i/bin", name)
		if _, err := os.Stat(filepath.Join(b.Context, own)); err != nil || b.Context == "" || b.Scripts != "" {
			return path.Join(dir, name)
		}
		steps = append(steps, fmt.Sprintf("COPY --chown=%s:0 --chmod=755 %s %s/scripts/", user, own, destination))
		return path.Join(destination, "scripts", name)
	}
	assemble, run := script("assemble"), script("run")
	steps = append(steps, "USER "+user, "RUN "+assemble, "CMD "+run)

	image, err := Dockerfile{
		Path: b.Path, Text: []byte(strings.Repeat("\n", max(b.Line-1, 0)) + strings.Join(steps, "\n")), Env: append(b.ownEnv(), b.Env...),
		Context: b.Context, NoContext: b.Context == "",
		Base: func(context.Context, string) (*Image, error) { return b.Builder, nil },
	}.Model(ctx)
	if err == nil {
		image.build = nil
	}
	return image, err
}

// ownEnv returns the variables that the source code sets for itself.
func (b SourceBuild) ownEnv() (env []string) {
	if b.Context == "" {
		return nil
	}
	text, _ := input.ReadText(filepath.Join(b.Context, ".s2i", "environment")) // most have none
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, "="); ok && !strings.HasPrefix(name, "#") {
			env = append(env, strings.TrimSpace(name)+"="+strings.TrimSpace(value))
		}
	}
	return env
}
