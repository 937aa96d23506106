package verify

import (
	"archive/tar"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// write is a path that a container made or changed.
type write struct {
	path      string
	directory bool
}

// maxLookUps bounds the paths that are asked about, as each takes a command of the engine.
const maxLookUps = 16

// incidental matches what an engine writes, what only root's account tools do,
// and caches that their interpreter does without.
var incidental = lazy.Regexp(`^/(dev|proc|sys|run/secrets|\.sccfit)(/|$)|^/(run/)?\.(containerenv|dockerenv)$|/__pycache__(/|$)|` +
	`^/etc/(hosts|hostname|resolv\.conf|mtab|\.pwd\.lock|(passwd|group|g?shadow|sub[ug]id)-?)$`)

// writesIn lists what a trace shows to be made or changed.
func writesIn(events []trace.Event) []write {
	var writes []write
	for _, event := range events {
		if event.Denied() || !changesFiles(event) || incidental.MatchString(event.Path) {
			continue
		}
		need := needOf(event, "")
		writes = append(writes, write{need.Path, need.Directory})
	}
	return writes
}

// writes is for a container with no trace. It lists the outermost paths that the container has made, and the files that it has changed.
func (w *watch) writes(ctx context.Context) ([]write, error) {
	changes, err := w.container.Changes(ctx)
	var writes []write
	lookUps := 0
	for _, change := range outermost(changes) {
		mounted := slices.ContainsFunc(w.spec.Mounts, func(mount engine.Mount) bool { return model.Within(mount.Path, change.Path) })
		switch {
		case incidental.MatchString(change.Path) || mounted || engineTouches(change.Path):
		case change.Kind == 'D':
			writes = append(writes, write{path.Dir(change.Path), true})
		case change.Kind == 'A' && slices.ContainsFunc(changes, func(c engine.Change) bool { return path.Dir(c.Path) == change.Path }):
			writes = append(writes, write{change.Path, true})
		case lookUps < maxLookUps:
			lookUps++
			// A file that only changed its owner keeps its time.
			if header := w.header(ctx, change.Path); header != nil && !header.ModTime.Before(w.state.StartedAt.Add(-2*time.Second)) {
				writes = append(writes, write{change.Path, header.Typeflag == tar.TypeDir})
			} else if header == nil && change.Kind == 'A' { // a socket
				writes = append(writes, write{change.Path, false})
			}
		}
	}
	return writes, err
}

// engineTouches reports whether the engine makes a directory if need be, and mount points in it that its list hides.
func engineTouches(dir string) bool { return dir == "/etc" || dir == "/run" || dir == "/var/run" }

// outermost drops the directories that only lead to a change, and what is inside
// a new one. Additions come first, as they tell the most.
func outermost(changes []engine.Change) []engine.Change {
	added, leads := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		added[change.Path], leads[path.Dir(change.Path)] = change.Kind == 'A' && !engineTouches(change.Path), true
	}
	kept := slices.DeleteFunc(slices.Clone(changes), func(change engine.Change) bool {
		return added[path.Dir(change.Path)] || !added[change.Path] && leads[change.Path]
	})
	slices.SortStableFunc(kept, func(a, b engine.Change) int { return int(a.Kind) - int(b.Kind) })
	return kept
}

func (w *watch) header(ctx context.Context, name string) (header *tar.Header) {
	_ = w.container.Copy(ctx, name, func(archive *tar.Reader) (err error) { // nil says that it failed
		header, err = archive.Next()
		return err
	})
	return header
}

// withLogFiles adds the container's log files to a log that names no denial:
// some servers report only there.
func (w *watch) withLogFiles(ctx context.Context, log string) string {
	if len(diagnose.Denials(log)) > 0 {
		return log
	}
	const most, longest = 4, 1 << 20
	changes, _ := w.container.Changes(ctx) // the log that there is will do
	changes = slices.DeleteFunc(changes, func(c engine.Change) bool { return c.Kind == 'D' || !logFile.MatchString(c.Path) })
	for _, change := range changes[:min(most, len(changes))] {
		_ = w.container.Copy(ctx, change.Path, func(archive *tar.Reader) error {
			if _, err := archive.Next(); err != nil {
				return err
			}
			text, err := io.ReadAll(io.LimitReader(archive, longest))
			if len(diagnose.Denials(string(text))) > 0 {
				log = strings.TrimSuffix(log, "\n") + "\n" + string(text)
			}
			return err
		})
	}
	return log
}

var logFile = lazy.Regexp(`[._](log|err|out)$`)
