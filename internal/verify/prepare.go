package verify

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// specOf is how the engine is to start a container, apart from its image and its mounts.
func (v *verifier) specOf(config podConfig, r containerConfig, identity model.Identity) engine.Spec {
	process := r.process
	return engine.Spec{
		Hostname: config.hostname(), Stdin: r.Stdin, TTY: r.TTY,
		UID: identity.UID, GID: identity.GID, Groups: identity.Groups,
		NoNewPrivileges: process.NoNewPrivileges, Bounding: process.Capabilities, ReadOnlyRoot: process.ReadOnlyRoot,
		Network: v.Network, Sysctls: config.sysctls,
		Memory: v.Memory, Lifetime: v.Timeout*time.Duration(3*trace.MostSlowdown*len(config.containers)+len(v.Traffic)) + 5*time.Minute,
	}
}

// argv is the command that CRI-O runs.
func argv(config model.Config, process model.Process) []string {
	switch {
	case len(process.Command) > 0:
		return slices.Concat(process.Command, process.Args)
	case len(process.Args) > 0:
		return slices.Concat(config.Entrypoint, process.Args)
	}
	return slices.Concat(config.Entrypoint, config.Cmd)
}

func hasFileCapabilities(view *imagescan.View, argv []string) bool {
	program, _ := view.LookPath(argv[0]) // the engine reports one that is missing
	return len(program.Capabilities) > 0
}

// prepare gives the engine an image for one container, and fills in how to start it.
func (r *podRun) prepare(ctx context.Context, w *watch) error {
	c := w.config
	identity, err := c.Model.Identify(c.process)
	if err != nil {
		return err
	}
	if w.view, err = imagescan.NewPod(r.config.volumes).View(c.Model, c.process); err != nil {
		return err
	}
	config, spec := c.Model.Config(), &w.spec
	*spec = r.specOf(r.config, c, identity)
	spec.Name, spec.Image, spec.Argv = r.name(), r.tag(), argv(config, c.process)
	spec.WorkingDir = path.Join("/", cmp.Or(c.process.WorkingDir, config.WorkingDir))
	spec.Permitted = hasFileCapabilities(w.view, spec.Argv)
	w.attempt.User, w.attempt.uid, w.attempt.home = fmt.Sprintf("%d:%d", spec.UID, spec.GID), spec.UID, identity.Home

	layer := newLayer(w.view)
	for _, mount := range outerFirst(c.process.Mounts) {
		if err := r.mount(ctx, c, mount, layer, spec); err != nil {
			return fmt.Errorf("volume %s: %w", mount.Volume, err)
		}
	}
	addCreated(layer, c.Model, append([]string{"/etc/passwd", "/etc/group", spec.WorkingDir}, config.Volumes...))
	image, err := r.addTracer(ctx, w)
	if err != nil {
		return err
	}
	if image, err = preparedImage(image, layer, environment(c.process, identity), spec.Name); err != nil {
		return err
	}
	return r.engine.Load(ctx, image, c.local.dir, spec.Image)
}

// addCreated adds those of the paths that CRI-O creates, or adds a line to.
func addCreated(layer *layer, image *imagescan.Image, names []string) {
	for _, name := range names {
		file, err := layer.view.Stat(name)
		if err != nil {
			continue
		}
		before, _ := image.ReadFile(name) // a directory has no content, before or after
		after, _ := layer.view.ReadFile(name)
		if _, err := image.Stat(name); err != nil || !bytes.Equal(before, after) {
			layer.add(file)
		}
	}
}

func environment(process model.Process, identity model.Identity) []string {
	variables := []string{"HOME=" + identity.Home}
	for _, variable := range process.Env {
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	return variables
}

// preparedImage is the image with the layer and the variables added, which keeps their
// values off command lines. All that would make an engine act unlike CRI-O is
// left out: VOLUME, HEALTHCHECK and labels.
func preparedImage(image v1.Image, added *layer, variables []string, name string) (v1.Image, error) {
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	config := v1.Config{StopSignal: file.Config.StopSignal, Labels: map[string]string{engine.Label: name}}
	for _, variable := range slices.Concat(file.Config.Env, variables) {
		name, _, _ := strings.Cut(variable, "=")
		config.Env = append(slices.DeleteFunc(config.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") }), variable)
	}
	if len(added.headers) > 0 {
		top, err := added.imageLayer()
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, top); err != nil {
			return nil, err
		}
		if appended, err := image.ConfigFile(); err == nil {
			file = appended
		}
	}
	file = file.DeepCopy()
	file.Config, file.History = config, nil
	return mutate.ConfigFile(image, file)
}

func outerFirst(mounts []model.Mount) []model.Mount {
	return slices.SortedStableFunc(slices.Values(mounts), func(a, b model.Mount) int { return len(path.Clean(a.Path)) - len(path.Clean(b.Path)) })
}

// sharedVolume is an engine's volume that stands for a pod's volume, or for a subPath of one.
type sharedVolume struct {
	volume, subPath string // subPath starts with a slash
	name            string // in the engine
	container, path string // where it was first mounted
}

// mount puts a volume's content in the layer, from which the engine fills a new
// volume of its own. A single file stays in the layer.
func (r *podRun) mount(ctx context.Context, c containerConfig, mount model.Mount, layer *layer, spec *engine.Spec) error {
	root, err := layer.view.Stat(path.Join("/", mount.Path))
	if err != nil {
		return err
	}
	if strings.ContainsAny(root.Path, ":,") {
		return errors.New("an engine cannot mount at a path with a colon or a comma")
	}
	shipped, err := c.Model.Stat(root.Path)
	overFile := err == nil && shipped.Type != model.Directory && mount.SubPath == ""
	if overFile || root.Path == "/" || slices.Contains([]string{"dev", "proc", "sys"}, strings.Split(root.Path, "/")[1]) {
		if root.Path != "/dev/shm" {
			r.noteDifference("volume %s was not mounted at %s", mount.Volume, root.Path)
		}
		return nil
	}
	projected := slices.ContainsFunc(r.config.volumes, func(v model.Volume) bool { return v.Name == mount.Volume && v.Type == model.Projected })
	if r.config.control && !projected {
		root.UID, root.Mode = spec.UID, root.Mode|0o777
	}
	own := sharedVolume{volume: mount.Volume, subPath: path.Join("/", mount.SubPath), name: r.name(), container: spec.Name, path: root.Path}
	isDir := root.Type == model.Directory
	if same := slices.IndexFunc(r.sharedVolumes, func(s sharedVolume) bool { return s.volume == own.volume && s.subPath == own.subPath }); same >= 0 {
		own = r.sharedVolumes[same]
		layer.addMount(root)
	} else if isDir, err = r.fill(ctx, own, root, layer, projected); err != nil {
		return err
	} else if isDir {
		r.sharedVolumes, r.leftovers.Volumes = append(r.sharedVolumes, own), append(r.leftovers.Volumes, own.name)
	}
	if isDir {
		spec.Mounts = append(spec.Mounts, engine.Mount{Volume: own.name, Path: root.Path, ReadOnly: mount.ReadOnly || projected})
	}
	return nil
}

// fill puts the first content of a shared volume in the layer. Engines cannot mount a
// part of a volume, so a subPath gets a copy of what an earlier container left there.
func (r *podRun) fill(ctx context.Context, own sharedVolume, root model.File, layer *layer, projected bool) (isDir bool, err error) {
	for _, earlier := range r.sharedVolumes {
		overlaps := model.Within(own.subPath, earlier.subPath) || model.Within(earlier.subPath, own.subPath)
		if projected || earlier.volume != own.volume || !overlaps {
			continue
		}
		r.noteDifference("the subPaths of volume %s were copies, so later writes were not shared", own.volume)
		rest, inside := strings.CutPrefix(own.subPath, earlier.subPath)
		if !inside || r.containers[earlier.container] == nil {
			continue
		}
		var failure error
		entries := len(layer.headers)
		_ = r.containers[earlier.container].Copy(ctx, path.Join(earlier.path, rest), func(archive *tar.Reader) error { // it need not exist
			isDir, failure = layer.addArchive(root, archive)
			return failure
		})
		if failure != nil || len(layer.headers) > entries {
			return isDir, failure
		}
	}
	layer.addMount(root)
	return root.Type == model.Directory, nil
}
