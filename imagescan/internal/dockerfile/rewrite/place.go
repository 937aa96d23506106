package rewrite

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// addRun makes all the changes that are left in one RUN line, as root.
func (w *writer) addRun() error {
	commands := w.scriptFor(w.texts, append(w.volumesToMake(), w.steps...))
	if len(commands) == 0 {
		return nil
	}
	if tool := w.lacks(commands); tool != "" {
		return fmt.Errorf("the image has no %s with which to change %s", tool, w.paths()[0].Path)
	}
	at := w.place()
	run, err := w.runLine(commands, at)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(w.paths(), func(s step) bool { return w.reaches(s, w.inheritedVolumes()) }) {
		run = "# " + model.KeepsVolumeChanges + w.eol + run
	}
	added := []string{run}
	if !w.isRootAfter(at) {
		added = []string{w.instruction("USER", "0"), run}
		if w.lastStep(is("USER")) <= at {
			if w.build.BaseUser == nil && w.Config.User == "" {
				return errors.New("the base image was not read, so there is no known USER to return to after a RUN as root")
			}
			added, w.userDone = append(added, w.instruction("USER", w.finalUser())), true
		}
	}
	// Some builders discard what RUN does in a volume, so VOLUME has to come later.
	for _, s := range w.build.Steps[:at+1] {
		if w.isOwn(s) && w.declaresVolume(s) {
			added = append(added, w.take(s.Node))
		}
	}
	w.explain(w.endOf(at))
	w.addAfter(w.endOf(at), added...)
	return nil
}

// paths lists what is left to change, edited files included.
func (w *writer) paths() []step {
	all := slices.Clone(w.steps)
	for _, text := range w.texts {
		all = append(all, step{Change: model.Change{Op: model.OpReplaceLines, Path: text.path}})
	}
	return all
}

// place picks the step that the RUN follows. That is the last one to change
// files, unless an earlier place is as safe and spares a USER or a VOLUME.
func (w *writer) place() int {
	earliest := max(w.lastToTouch(w.steps, w.texts), w.lastStep(func(s *dockerfile.Step) bool { return !w.isOwn(s) }))
	best := max(w.lastStep(changesFiles), earliest)
	for at := best; at >= earliest; at-- {
		if w.costAfter(at) < w.costAfter(best) && (w.isRootAfter(at) || !slices.ContainsFunc(w.build.Steps[at+1:], is("WORKDIR", "USER"))) {
			best = at
		}
	}
	return best
}

// costAfter counts the lines that a RUN after a step disturbs.
func (w *writer) costAfter(at int) int {
	cost := 0
	if !w.isRootAfter(at) {
		cost += 2
	}
	for _, s := range w.build.Steps[:at+1] {
		if w.isOwn(s) && w.declaresVolume(s) {
			cost += 2
		}
	}
	return cost
}

// lastToTouch finds the last step that may set, or undo a change to, any of the paths.
func (w *writer) lastToTouch(steps []step, texts []textEdit) int {
	var names []string
	for _, s := range steps {
		names = append(names, s.Path)
	}
	for _, text := range texts {
		names = append(names, text.path)
	}
	return w.lastStep(func(s *dockerfile.Step) bool {
		if !changesFiles(s) || s.Kind == "RUN" || s.Varies {
			return changesFiles(s)
		}
		written := []string{w.resolved(s.Values[0])}
		if s.Copy != nil && s.Copy.Plain {
			written = s.Copy.Files
		}
		return slices.ContainsFunc(written, func(dest string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return model.Within(name, dest) || model.Within(dest, name) })
		})
	})
}

func (w *writer) resolved(name string) string {
	found, _ := w.before.Resolve(name, tree.Lookup{})
	return found.Path
}

func (w *writer) declaresVolume(s *dockerfile.Step) bool {
	return s.Kind == "VOLUME" && slices.ContainsFunc(w.paths(), func(change step) bool { return w.reaches(change, s.Values) })
}

// reaches reports whether a step changes anything in one of the volumes.
func (w *writer) reaches(s step, volumes []string) bool {
	return slices.ContainsFunc(volumes, func(volume string) bool {
		volume = w.resolved(volume)
		return model.Within(s.Path, volume) || s.Recursive && model.Within(volume, s.Path)
	})
}

// latest is the last step of a kind up to and including step at, or nil.
func (w *writer) latest(kind string, at int) *dockerfile.Step {
	for _, s := range slices.Backward(w.build.Steps[:at+1]) {
		if s.Kind == kind {
			return s
		}
	}
	return nil
}

func (w *writer) isRootAfter(at int) bool {
	user := w.build.BaseUser
	if s := w.latest("USER", at); s != nil {
		if user = &s.Values[0]; s.Varies {
			return false
		}
	}
	return user != nil && slices.Contains([]string{"", "0", "root", "0:0", "root:root", "root:0", "0:root"}, *user)
}

// finalUser is the USER to return to: by number, which the kubelet can check.
func (w *writer) finalUser() string {
	if w.Config.User != w.was.User {
		return w.Config.User
	}
	return w.numeric(w.Config.User)
}

func (w *writer) numeric(user string) string {
	accounts := account.Load(w.before)
	name, group, hasGroup := strings.Cut(user, ":")
	if uid, ok := accounts.UID(name); ok {
		name = account.Decimal(uid)
	} else if name == "" {
		name = "0"
	}
	if gid, ok := accounts.GID(group); ok {
		group = account.Decimal(gid)
	}
	if hasGroup {
		name += ":" + group
	}
	return w.literal(name)
}

// runLine spells the commands. The exec form serves where SHELL is not a POSIX
// shell, or a name would not survive in a line of a Dockerfile.
func (w *writer) runLine(commands script, at int) (string, error) {
	var texts, wrapped []string
	for _, c := range commands {
		texts, wrapped = append(texts, c.String()), append(wrapped, c.wrapped())
	}
	shell := w.was.Shell
	if s := w.latest("SHELL", at); s != nil {
		shell = s.Values
	}
	line := strings.Join(texts, " && ")
	switch {
	case slices.ContainsFunc(commands, command.needsBash):
		return "", errors.New("a Dockerfile cannot hold a name or a line that has a control character, or is not UTF-8")
	case !fitsLine(line) || len(shell) > 0 && !slices.Contains([]string{"sh", "ash", "bash", "dash"}, path.Base(shell[0])):
		line = execForm("/bin/sh", "-c", line)
	case len(line) > width:
		line = strings.Join(wrapped, "\n && ")
	}
	return w.instruction("RUN", line), nil
}
