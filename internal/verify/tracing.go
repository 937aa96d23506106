package verify

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// Where the tracer and its output are in a container. The output is on a volume, as the root may be read-only.
const (
	tracerDir  = "/.sccfit"
	tracerPath = tracerDir + "/sccfit-trace"
	traceDir   = tracerDir + "/trace"
	tracePath  = traceDir + "/events"
)

// tracerLayer is a layer that holds the tracer, or why there is none. An untraced
// container has it too, to carry requests and to look at its sockets.
type tracerLayer struct {
	layer v1.Layer
	err   error
}

func (v *verifier) tracerFor(ctx context.Context, image v1.Image) tracerLayer {
	file, err := image.ConfigFile()
	if err != nil {
		return tracerLayer{err: err}
	}
	architecture := cmp.Or(file.Architecture, "amd64")
	found, known := v.tracers[architecture]
	if !known {
		found.layer, found.err = newTracerLayer(ctx, architecture, v.scan.Config.Reader.CacheDir)
		v.tracers[architecture] = found
	}
	return found
}

func newTracerLayer(ctx context.Context, architecture, cacheDir string) (v1.Layer, error) {
	binary, err := tracerBinary(ctx, architecture, cacheDir)
	if err != nil {
		return nil, err
	}
	files := newLayer(nil)
	files.append(tracerDir, &tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}, nil)
	files.append(tracerPath, &tar.Header{Typeflag: tar.TypeReg, Mode: 0o755}, binary)
	files.append(traceDir, &tar.Header{Typeflag: tar.TypeDir, Mode: 0o777}, nil)
	files.append(tracePath, &tar.Header{Typeflag: tar.TypeReg, Mode: 0o666}, nil)
	return files.imageLayer()
}

// addTracer returns the container's image with the tracer in it, and makes that its first process in a traced run.
func (r *podRun) addTracer(ctx context.Context, w *watch) (v1.Image, error) {
	tracer := r.tracerFor(ctx, w.config.local.image)
	if w.hasTracer = tracer.err == nil; !w.hasTracer {
		w.attempt.untraced = tracer.err.Error()
		return w.config.local.image, nil
	}
	if w.attempt.underTracer = !r.config.untraced; w.attempt.underTracer {
		volume := r.name()
		r.leftovers.Volumes = append(r.leftovers.Volumes, volume)
		w.spec.Argv, w.spec.Mounts = underTracer(0, w.spec.Argv), append(w.spec.Mounts, engine.Mount{Volume: volume, Path: traceDir})
	}
	return mutate.AppendLayers(w.config.local.image, tracer.layer)
}

// underTracer is a command that adds its calls to the container's trace, from a step on.
func underTracer(step int, argv []string) []string {
	return slices.Concat([]string{tracerPath, "run", tracePath, strconv.Itoa(step)}, argv)
}

// traceRecord is a container's trace.
type traceRecord struct {
	events   []trace.Event
	gaps     []string
	untraced string // why there is no trace
	traced   bool
}

func (w *watch) readTrace(ctx context.Context, steps int) traceRecord {
	// An engine cannot copy a file that grows, and cannot run a command in a container that has ended.
	if w.attempt.Outcome != result.Exited && w.attempt.Outcome != result.Crashed {
		if text, err := w.container.Exec(ctx, append(w.cat(), tracePath)...); err == nil {
			return parseTrace(text, steps)
		}
	}
	var text []byte
	if err := w.container.Copy(ctx, tracePath, func(archive *tar.Reader) (err error) {
		if _, err = archive.Next(); err == nil {
			text, err = io.ReadAll(archive)
		}
		return err
	}); err != nil {
		return traceRecord{untraced: "its trace could not be read: " + err.Error()}
	}
	return parseTrace(string(text), steps)
}

func parseTrace(text string, steps int) traceRecord {
	record, step := traceRecord{traced: true}, 0
	gap := func(reason string) {
		if !slices.Contains(record.gaps, reason) {
			record.gaps = append(record.gaps, reason)
		}
	}
	for line := range strings.Lines(text) {
		var event trace.Event
		if json.Unmarshal([]byte(line), &event) != nil {
			continue // the last line, as it was being written
		}
		switch {
		case event.Op == trace.Untraced:
			return traceRecord{untraced: "the container may not trace its own programs (" + event.Reason + ")"}
		case event.Op == trace.NextStep:
			step = min(max(event.Step, 0), steps)
		case event.Op == trace.Gap:
			gap(event.Reason)
		case event.Path == "" && event.Port == 0 && event.Capability == "":
			gap(path.Base(event.Program) + " keeps its memory from the tracer, so the paths that it used were not seen")
		default:
			event.Step = step
			record.events = append(record.events, event)
		}
	}
	if len(record.events) == 0 {
		return traceRecord{untraced: "the tracer could not start its program"}
	}
	return record
}

// elevated names a program whose setuid bit or file capabilities the tracer has cancelled.
func (t traceRecord) elevated() string {
	for _, event := range t.events {
		if event.Elevates {
			return event.Path
		}
	}
	return ""
}

// whole reports whether a call that is not in the trace was not made.
func (t traceRecord) whole() bool { return t.traced && len(t.gaps) == 0 }
