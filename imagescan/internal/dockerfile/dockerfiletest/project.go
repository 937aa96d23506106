// Package dockerfiletest sets up Dockerfiles, their contexts and base images for tests.
package dockerfiletest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// T is the part of a test, or of a property's check, that is needed here.
type T interface {
	Helper()
	Fatal(args ...any)
}

// Project is a directory with a Dockerfile in it.
type Project struct {
	Dir     string
	Options dockerfile.Options
	t       T
}

// New writes a Dockerfile and its context into dir. A file that starts with #!
// is executable. FROM may name the images that Base describes.
func New(t T, dir, text string, files map[string]string) Project {
	p := Project{Dir: dir, Options: dockerfile.Options{Base: Base}, t: t}
	p.Write("Dockerfile", text)
	for name, content := range files {
		p.Write(name, content)
	}
	return p
}

// Write adds or replaces a file.
func (p Project) Write(name, content string) {
	name, mode := filepath.Join(p.Dir, name), os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	p.check(os.MkdirAll(filepath.Dir(name), 0o700))
	p.check(os.WriteFile(name, []byte(content), mode))
}

// Model gives the image that the Dockerfile builds now.
func (p Project) Model() *dockerfile.Build {
	p.t.Helper()
	build, err := dockerfile.Model(context.Background(), p.source(), p.Options)
	p.check(err)
	return build
}

// Reconcile joins the Dockerfile, as it is now, with a built image.
func (p Project) Reconcile(built *dockerfile.Image) *dockerfile.Build {
	p.t.Helper()
	build, err := dockerfile.Reconcile(context.Background(), p.source(), p.Options, built)
	p.check(err)
	return build
}

// Build stands in for buildah: it gives the model layers and a history, and
// cuts it loose from the files on disk.
func (p Project) Build() *dockerfile.Image {
	p.t.Helper()
	build := p.Model()
	built := &dockerfile.Image{Files: build.Files.Fork(), Config: build.Config, History: slices.Clone(build.History)}
	layers, count := map[*model.Origin]*model.Origin{}, len(built.History)
	for _, step := range build.Steps {
		record := dockerfile.Record{CreatedBy: "/bin/sh -c #(nop) " + step.Node.Original}
		last := step.Node
		for last.Next != nil {
			last = last.Next
		}
		if step.Kind == "RUN" {
			record.CreatedBy = strings.Join(step.Values, " ")
		} else if step.Copy != nil {
			record.CreatedBy = fmt.Sprintf("/bin/sh -c #(nop) %s file:0a1b in %s ", step.Kind, last.Value)
		}
		if step.Kind == "RUN" || step.Kind == "WORKDIR" || step.Copy != nil {
			count++
			record.Origin = model.Origin{Layer: count, Digest: fmt.Sprint("sha256:", count), Instruction: step.Origin.Instruction}
			layers[step.Origin] = &record.Origin
		}
		built.History = append(built.History, record)
	}
	p.check(build.Files.Walk("/", func(name string, node *tree.Node) error {
		text, err := node.Read()
		built.Files.Update(name, func(m *tree.Meta) {
			if layer := layers[m.Origin]; layer != nil {
				m.Origin = layer
			}
			if err == nil {
				m.Content = tree.Text(text)
			}
			if m.Doubt == tree.BuildersDiffer { // one builder has decided
				m.OwnerSet, m.GroupSet, m.ModeSet, m.Unlisted, m.Origin = true, true, true, nil, new(*m.Origin)
				m.Settle()
			}
		})
		return nil
	}))
	return built
}

func (p Project) source() *dockerfile.Source {
	p.t.Helper()
	source, err := dockerfile.Parse(filepath.Join(p.Dir, "Dockerfile"), nil)
	p.check(err)
	return source
}

func (p Project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Base knows three images: "base", a small Linux with the user app (1001:50);
// "vendor", the same with USER app, a command and VOLUME /data; and "distroless",
// which is "base" with no programs.
func Base(_ context.Context, ref string) (*dockerfile.Image, error) {
	if !slices.Contains([]string{"base", "vendor", "distroless"}, ref) {
		return nil, errors.New("no such image")
	}
	origin := &model.Origin{Layer: 1, Digest: "sha256:" + ref}
	img := &dockerfile.Image{
		Files:   tree.New(),
		Config:  model.Config{Env: []string{"PATH=/bin"}},
		History: []dockerfile.Record{{Origin: *origin, CreatedBy: "/bin/sh -c #(nop) ADD file:0a1b in /"}},
	}
	for name, text := range map[string]string{
		"/etc/passwd":   "root:x:0:0::/root:/bin/sh\napp:x:1001:50::/home/app:/bin/sh\n",
		"/etc/group":    "root:x:0:\nstaff:x:50:\n",
		"/etc/app.conf": "port 80\nuser app\nlog /var/log/app\n",
	} {
		img.Files.Put(name, tree.Meta{Type: model.Regular, Mode: 0o644, Size: int64(len(text)), Content: tree.Text(text), Origin: origin})
	}
	img.Files.Put("/data", tree.Meta{Type: model.Directory, Mode: 0o700, UID: 1001, GID: 50, Origin: origin})
	img.Files.Put("/run", tree.Meta{Type: model.Directory, Mode: 0o755, Origin: origin})
	img.Files.Put("/var/run", tree.Meta{Type: model.Symlink, Mode: 0o777, Link: "/run", Origin: origin})
	for tool := range strings.FieldsSeq("sh apt-get cat chgrp chmod chown cp go grep ln mkdir mv rm sed server setcap touch") {
		if ref != "distroless" {
			img.Files.Put("/bin/"+tool, tree.Meta{Type: model.Regular, Mode: 0o755, Size: 1000, Binary: true, Origin: origin})
		}
	}
	if ref == "vendor" {
		img.Config.User, img.Config.Volumes = "app", []string{"/data"}
		img.Config.Entrypoint, img.Config.Cmd = []string{"sh", "-c", "chown app /data\nserver"}, []string{"serve"}
	}
	return img, nil
}

// Describe spells an entry as "1001:0 0644", with "?" for what is not known.
func Describe(files *tree.Tree, name string) string {
	found, err := files.Resolve(name, tree.Lookup{NoFollow: true})
	switch {
	case errors.Is(err, tree.ErrUnknown):
		return "unknown"
	case err != nil:
		return "absent"
	case found.Node.Unsettled:
		return "?"
	case found.Node.Caps != nil:
		return fmt.Sprintf("%d:%d %s %v", found.Node.UID, found.Node.GID, found.Node.Mode, found.Node.Caps.Permitted)
	}
	return fmt.Sprintf("%d:%d %s", found.Node.UID, found.Node.GID, found.Node.Mode)
}
