// Package migration turns the remedies of many workloads into one ordered plan. A remedy is for one workload, and has a part
// for each of its images and a part for its pod. The parts that one person makes in one go are one change.
package migration

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
)

// key tells one change from another. It comes from a result alone, so that fix finds the same change in a later scan.
type key struct {
	kind  result.ChangeKind
	what  string // the Dockerfile, image, layer, chart, SCC or causes
	whose string // the repository and the owner, where they divide the work
}

// id is the name by which fix knows the change.
func (k key) id() string {
	return fmt.Sprintf("%s-%.4x", k.kind, sha256.Sum256([]byte(k.what+"\x00"+k.whose)))
}

// idSeparator joins the ids of changes that are made as one.
const idSeparator = ","

// chosen returns the remedy that fix would write, or nil. One for an image that was not read would be a guess.
func chosen(r *result.Result) *result.Remedy {
	if r.Incomplete() && slices.ContainsFunc(r.Containers, func(c result.Container) bool { return c.ImageUser == nil }) {
		return nil
	}
	return result.Choose(r.Remedies, "")
}

func changesPod(remedy *result.Remedy) bool { return remedy.NeedsPod() || len(remedy.ConfigMaps) > 0 }

// runs reports whether a workload may be working now, so that half of its remedy could break it.
func runs(r *result.Result) bool { return !r.Verdict.Blocks() }

// podGoesWith reports whether a pod is edited in the same change as the last of its images. That of a workload which runs
// is, since only the whole remedy was judged. So is a manifest that must be edited anyway, to name the new image.
func podGoesWith(r *result.Result, remedy *result.Remedy, last []result.ImageEdit) bool {
	kind, renamed := podKey(r, remedy).kind, slices.ContainsFunc(last, func(edit result.ImageEdit) bool { return getsNewName(r, edit) })
	return changesPod(remedy) && kind != result.ByHandChange && (runs(r) || renamed && kind == result.ManifestChange)
}

// getsNewName reports whether an edit makes an image that the manifest does not name yet.
func getsNewName(r *result.Result, edit result.ImageEdit) bool {
	return edit.Dockerfile == "" || slices.ContainsFunc(r.Containers, func(c result.Container) bool { return c.Image == edit.Image && isDerived(r, c) })
}

func isDerived(r *result.Result, c result.Container) bool {
	return slices.ContainsFunc(r.Findings, func(f result.Finding) bool { return f.Container == c.Name && f.Rule == result.RuleDerivedImage })
}

// imageKey is that of the change to the image itself.
func imageKey(r *result.Result, edit result.ImageEdit) key {
	if edit.Dockerfile != "" {
		return key{result.DockerfileChange, edit.Dockerfile, r.Repository}
	}
	return key{kind: result.VendorImageChange, what: edit.Image}
}

// baseKey is that of the same change to the image's base, if nothing that the image adds is to blame.
func baseKey(r *result.Result, edit result.ImageEdit) (key, bool) {
	var top model.Origin
	for _, finding := range r.Findings {
		isOfImage := slices.ContainsFunc(r.Containers, func(c result.Container) bool { return c.Name == finding.Container && c.Image == edit.Image })
		switch by := finding.SetBy; {
		case !isOfImage || finding.Verdict == "":
		case by.File != "" && by.File == edit.Dockerfile:
			return key{}, false
		case by.Layer > top.Layer, by.File != "" && top.Layer == 0:
			top = by
		}
	}
	base := top.Digest
	if onBase(edit) && top != (model.Origin{}) {
		base = edit.BaseDockerfile
	}
	var changes []string
	for _, change := range forBase(edit.Changes) {
		changes = append(changes, fmt.Sprint(change.Op, change.Path, change.Access, change.Recursive, change.Mode, change.Name, change.Line))
	}
	return key{kind: result.BaseImageChange, what: base + " " + strings.Join(slices.Sorted(slices.Values(changes)), " ")}, base != "" && len(changes) > 0
}

// onBase reports whether an edit can be written to the Dockerfile of the image's base. A script or a command may be the image's own.
func onBase(edit result.ImageEdit) bool {
	return edit.BaseDockerfile != "" && !slices.ContainsFunc(edit.Changes, func(c model.Change) bool { return c.Op == model.OpReplaceLines || c.Op.EditsCommand() })
}

// forBase leaves out a new USER, under which the builds on top of a base could not install anything.
func forBase(changes []model.Change) []model.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c model.Change) bool { return c.Op == model.OpSetUser })
}

// podKey is that of the change to a workload's pod, when its images need none.
func podKey(r *result.Result, remedy *result.Remedy) key {
	chart, _, inChart := strings.Cut(r.Source.File, "/templates/")
	switch whose := r.Repository + " " + r.Owner; {
	case r.Kind == result.KindImage || r.Kind == result.KindDockerfile || r.Kind == result.KindComposeService: // no file holds its pod
		return key{result.ByHandChange, "pod", whose}
	case remedy.Grant != nil:
		return key{result.GrantChange, remedy.Grant.SCC, whose}
	case inChart && r.Source.Via != "":
		return key{result.ChartChange, chart, whose}
	default:
		return key{result.ManifestChange, causes(r), whose}
	}
}

// afterImage is the key of the change to a pod that follows a change to its image. What is left to blame then is not
// known beforehand, so manifests go by that image.
func afterImage(r *result.Result, remedy *result.Remedy, image string) key {
	k := podKey(r, remedy)
	if k.kind == result.ManifestChange {
		k.what = "after " + image
	}
	return k
}

// lineage is what the images of one change have in common before and after it: the base, or else the image itself.
func lineage(c result.Container) string { return cmp.Or(c.Base, c.Image) }

// podAnswersTo reports whether the change to a workload's pod is the one with that id.
func podAnswersTo(r *result.Result, remedy *result.Remedy, id string) bool {
	return podKey(r, remedy).id() == id || slices.ContainsFunc(r.Containers, func(c result.Container) bool {
		return afterImage(r, remedy, c.Dockerfile).id() == id || afterImage(r, remedy, "base "+lineage(c)).id() == id
	})
}

// causes names what stands in a workload's way, in a way that is equal for workloads that need the same edit.
func causes(r *result.Result) string {
	var all []string
	for _, finding := range r.Findings {
		if finding.Verdict != "" {
			all = append(all, strings.TrimSpace(finding.Rule+" "+finding.Path))
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", ")
}

// Part returns what a workload's remedy has of the change with that id, or nil. A change to a pod waits for those to its images.
func Part(r *result.Result, id string) *result.Remedy {
	remedy := chosen(r)
	if remedy == nil {
		return nil
	}
	if len(remedy.Images) == 0 && podAnswersTo(r, remedy, id) {
		return remedy
	}
	part := imagePart(r, id)
	if part != nil && len(part.Images) == len(remedy.Images) && podGoesWith(r, remedy, remedy.Images) {
		return withImages(remedy, part.Images)
	}
	return part
}

// withImages is a remedy's edit to the pod, with those edits to images in place of its own.
func withImages(remedy *result.Remedy, edits []result.ImageEdit) *result.Remedy {
	part := *remedy
	part.Images, part.Partial = edits, slices.ContainsFunc(edits, func(edit result.ImageEdit) bool {
		return !slices.ContainsFunc(remedy.Images, func(own result.ImageEdit) bool { return own.Image == edit.Image }) // it is to a base
	})
	return &part
}

// imagePart returns the edits to images that a workload's remedy has of a change, or nil.
func imagePart(r *result.Result, id string) *result.Remedy {
	remedy, ids := chosen(r), strings.Split(id, idSeparator)
	var edits []result.ImageEdit
	onlyBase := false
	for _, edit := range remedy.Images {
		base, inherited := baseKey(r, edit)
		switch isOfBase := inherited && slices.Contains(ids, base.id()); {
		case isOfBase && onBase(edit):
			onlyBase = true
			changes := forBase(edit.Changes)
			steps := edit.Steps[:max(0, len(edit.Steps)-(len(edit.Changes)-len(changes)))]
			edits = append(edits, result.ImageEdit{Image: edit.Base, Dockerfile: edit.BaseDockerfile, Changes: changes, Steps: steps})
		case isOfBase, slices.Contains(ids, imageKey(r, edit).id()):
			edits = append(edits, edit)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	part := &result.Remedy{
		ID: remedy.ID, Kind: result.ImageRemedy, SCC: remedy.SCC, Privilege: remedy.Privilege, Proof: remedy.Proof, Images: edits,
		Partial: onlyBase || changesPod(remedy) || len(edits) < len(remedy.Images),
	}
	for _, edit := range edits {
		part.Steps = append(part.Steps, edit.Steps...)
	}
	part.Summary = cmp.Or(strings.Join(part.Steps, "; "), remedy.Summary)
	return part
}
