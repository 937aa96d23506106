package rewrite

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// ChangesModes reports whether the plan makes an entry, or sets an owner or a mode.
func (p *Plan) ChangesModes() bool { return len(p.steps) > 0 }

// MissingVolumes returns the changes that make each missing VOLUME directory, for
// the image's user and for group 0. CRI-O would make it for the process, but buildah
// gets there first, and makes it for root alone.
func (p *Plan) MissingVolumes() (changes []model.Change) {
	name, _, _ := strings.Cut(p.Config.User, ":")
	uid, _ := account.Load(p.Files).UID(name) // or else root
	for _, dir := range dockerfile.MissingVolumes(p.before, p.was) {
		changes = append(changes, model.Change{Op: model.OpMakeDir, Path: dir}, model.Change{Op: model.OpSetOwner, Path: dir, Value: account.Decimal(uid)})
	}
	return changes
}

// makeVolume makes sure of a directory that only some builders create, before a step relies on it.
func (p *Plan) makeVolume(dir string) {
	if dockerfile.IsMissingVolume(p.Files.At(dir)) {
		p.record(step{Change: model.Change{Op: model.OpMakeDir, Path: dir}})
	}
	for ; dockerfile.IsMissingVolume(p.Files.At(dir)); dir = path.Dir(dir) {
		p.Files.Put(dir, tree.Meta{Type: model.Directory, Mode: 0o755, Origin: &proposed})
	}
}

// volumesToMake are the steps that make the directories which the built image may owe
// to a VOLUME line alone. The RUN that changes them comes before that line.
func (w *writer) volumesToMake() (steps []step) {
	for _, declared := range w.build.Steps {
		if declared.Kind != "VOLUME" || !w.isOwn(declared) {
			continue
		}
		for _, volume := range declared.Values {
			dir := w.resolved(volume)
			changes := func(s step) bool { return model.Within(dir, s.Path) }
			makes := func(s step) bool { return s.Op == model.OpMakeDir && model.Within(s.Path, dir) }
			if madeForVolume(w.before.At(dir), declared) && slices.ContainsFunc(w.steps, changes) && !slices.ContainsFunc(w.steps, makes) {
				steps = append(steps, step{Change: model.Change{Op: model.OpMakeDir, Path: dir}})
			}
		}
	}
	return steps
}

// madeForVolume reports whether a directory is as Buildah makes a VOLUME's, and no earlier line made it.
func madeForVolume(dir *tree.Node, volume *dockerfile.Step) bool {
	return dir != nil && dir.IsDir() && dir.Len() == 0 && dir.UID == 0 && dir.Mode == 0o755 &&
		(dir.Origin == nil || dir.Origin.Line == 0 || dir.Origin.Line >= volume.Origin.Line)
}
