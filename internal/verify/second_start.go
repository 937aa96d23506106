package verify

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// startAgain starts a pod that has worked on the volumes that it filled, and adds what came of it to
// each attempt. With a claim it is a new pod. With emptyDirs alone its servers restart, as after a crash.
func (r *podRun) startAgain(ctx context.Context, first []*watch) {
	lasting := func(volume string) bool { return r.volumeIs(volume, model.Persistent, model.Foreign) }
	containers := r.config.containers
	replaced := slices.ContainsFunc(first, func(w *watch) bool { return w.filled(lasting) })
	if !replaced {
		containers = nil
		for _, w := range first {
			if w.isUp() {
				containers = append(containers, w.config)
			}
		}
		scratch := func(volume string) bool { return r.volumeIs(volume, model.Scratch) }
		if !slices.ContainsFunc(first, func(w *watch) bool { return w.isUp() && w.filled(scratch) }) {
			return
		}
	}
	r.Progress("starting it again on its volumes")
	for _, w := range slices.Backward(first) {
		w.container.Stop(ctx)
	}
	if r.network = nil; replaced {
		r.sharedVolumes = slices.DeleteFunc(r.sharedVolumes, func(s sharedVolume) bool { return !lasting(s.volume) })
		r.applyFSGroup(ctx, first)
	}
	attempts, watches := r.startAll(ctx, containers)
	for _, w := range watches {
		r.collect(ctx, w, 0)
	}
	for _, w := range first {
		w.attempt.second = attempts[w.config.Name]
	}
}

func (r *podRun) volumeIs(name string, types ...model.VolumeType) bool {
	return slices.ContainsFunc(r.config.pod.Volumes(), func(v model.Volume) bool { return v.Name == name && slices.Contains(types, v.Type) })
}

// filled reports whether the container wrote to one of some volumes, or may have.
func (w *watch) filled(among func(volume string) bool) bool {
	return slices.ContainsFunc(w.config.process.Mounts, func(mount model.Mount) bool {
		if mount.ReadOnly || !among(mount.Volume) {
			return false
		}
		return !w.attempt.whole() || slices.ContainsFunc(w.attempt.events, func(e trace.Event) bool {
			if e.Denied() || !changesFiles(e) {
				return false
			}
			file, _ := w.view.Stat(e.Path) // it need not exist
			root, _ := w.view.Stat(mount.Path)
			return model.Within(file.Path, root.Path)
		})
	})
}

// applyFSGroup opens all that is on a claim to the pod's fsGroup, as the kubelet does at each mount.
func (r *podRun) applyFSGroup(ctx context.Context, first []*watch) {
	for _, shared := range r.sharedVolumes {
		volume := r.config.volumes[slices.IndexFunc(r.config.volumes, func(v model.Volume) bool { return v.Name == shared.volume })]
		at := slices.IndexFunc(first, func(w *watch) bool { return w.spec.Name == shared.container && w.hasTracer })
		if volume.Type != model.Persistent || volume.Group == nil || r.config.pod.KeepsModes() {
			continue
		}
		if at < 0 {
			r.noteDifference("the fsGroup was not applied to volume %s again before the second start", volume.Name)
		} else if err := r.regroup(ctx, first[at].spec, shared, *volume.Group); err != nil {
			r.noteDifference("the fsGroup could not be applied to volume %s again before the second start: %v", volume.Name, err)
		}
	}
}

// regroup runs the tracer alone, as root, in the image of an earlier container.
func (r *podRun) regroup(ctx context.Context, earlier engine.Spec, volume sharedVolume, gid int64) error {
	spec := engine.Spec{
		Name: r.name(), Image: earlier.Image, Hostname: earlier.Hostname, Memory: earlier.Memory, Lifetime: earlier.Lifetime,
		Argv:   []string{tracerPath, "regroup", strconv.FormatInt(gid, 10), volume.path},
		Mounts: []engine.Mount{{Volume: volume.name, Path: volume.path}}, Bounding: []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID"},
	}
	r.leftovers.Containers = append(r.leftovers.Containers, spec.Name)
	container, err := r.engine.Start(ctx, spec)
	if err != nil {
		return err
	}
	container.Wait(ctx)
	state, err := container.State(ctx)
	if err == nil && state.ExitCode != 0 {
		return fmt.Errorf("exit status %d", state.ExitCode)
	}
	return err
}
