package edit

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// imageRequest is what one choice needs of one image.
type imageRequest struct {
	choice *Choice
	result.ImageEdit
	image *imagescan.Image
}

// editImages makes one set of changes to each image, however many workloads run it.
func (p *planner) editImages(choices []*Choice) {
	var requests []imageRequest
	for _, c := range choices {
		for _, edit := range c.Remedy.Images {
			if image := c.Images[edit.Image]; image != nil {
				requests = append(requests, imageRequest{c, edit, image})
			} else {
				p.fail(fmt.Errorf("the image %s was not read", edit.Image), c)
			}
		}
	}
	for _, group := range groupBy(requests, func(w imageRequest) *imagescan.Image { return w.image }) {
		changes, edit := p.mergeChanges(group), p.derive
		if group[0].image.Dockerfile() != "" {
			edit = p.rewrite
		}
		err := edit(group[0], changes)
		for _, request := range group {
			p.fail(err, request.choice)
		}
	}
}

// mergeChanges fails a choice that contradicts an earlier one.
func (p *planner) mergeChanges(requests []imageRequest) (merged []model.Change) {
	for _, request := range requests {
		earlier := slices.Clip(merged)
		for _, change := range request.Changes {
			if slices.Contains(earlier, change) {
				continue
			}
			if slices.ContainsFunc(earlier, func(other model.Change) bool { return contradict(change, other) }) {
				p.fail(fmt.Errorf("another workload needs a different change to %s; fix that one, then scan again", request.Image), request.choice)
				break
			}
			merged = append(merged, change)
		}
	}
	return merged
}

// contradict reports whether two different changes set the same thing.
func contradict(a, b model.Change) bool {
	settings := []model.Op{model.OpSetUser, model.OpSetEnv, model.OpSetMode, model.OpReplaceLines}
	return a.Op == b.Op && slices.Contains(settings, a.Op) && a.Path == b.Path && a.Name == b.Name && a.Line == b.Line
}

func (p *planner) rewrite(request imageRequest, changes []model.Change) error {
	rewrites, err := request.image.Rewrite(changes)
	if err != nil {
		return err
	}
	for _, rewrite := range rewrites {
		draft, err := p.read(rewrite.Path)
		if err != nil {
			return err
		}
		if bytes.Equal(draft.Before, rewrite.Before) {
			err = mergeInto(draft, rewrite.After)
		} else {
			err = rewriteInline(draft, rewrite)
		}
		if err != nil {
			return err
		}
	}
	if len(rewrites) > 0 {
		p.note(result.Source{File: request.image.Dockerfile()}, "build the image again for the changes to take effect")
	}
	return nil
}

// mergeInto adds to a draft the changes that lead to after. Several images may
// come from one Dockerfile, or copy one script.
func mergeInto(draft *draft, after []byte) error {
	before := string(draft.Before)
	edits, ok := udiff.Merge(udiff.Lines(before, string(draft.After)), udiff.Lines(before, string(after)))
	if !ok {
		return fmt.Errorf("another image needs a different change to the same lines of %s; fix that one, then scan again", draft.Path)
	}
	merged, err := udiff.Apply(before, edits)
	if err != nil {
		return err
	}
	return draft.set([]byte(merged))
}

// rewriteInline changes a Dockerfile that a BuildConfig holds.
func rewriteInline(draft *draft, rewrite model.Rewrite) error {
	m := openManifest(draft)
	unpadded := func(text string) string { return strings.TrimLeft(text, "\n") } // see source.Build
	holding := func(text []byte) *document.Node {
		return m.find(func(node *document.Node) bool {
			return node.Key == "dockerfile" && unpadded(node.Value) == unpadded(string(text))
		})
	}
	switch inline := holding(rewrite.Before); {
	case inline != nil:
		inline.Value = unpadded(string(rewrite.After))
	case holding(rewrite.After) == nil:
		return fmt.Errorf("%s does not have the text that was judged: it has changed since, or is filled in by a template", draft.Path)
	}
	return m.save()
}

// derive writes a Dockerfile that starts from a vendor's image.
func (p *planner) derive(request imageRequest, changes []model.Change) error {
	text, err := request.image.Derive(request.Image, changes)
	if err != nil {
		return err
	}
	repository, _, _ := strings.Cut(path.Base(request.Image), "@")
	dir := request.choice.directory()
	if p.tree.platformOf(dir) == source.OtherPlatform && p.tree.holds(path.Join(dir, "..")) {
		dir = path.Join(dir, "..")
	}
	name, err := p.create(dir, safeName(repository), ".Dockerfile", source.DerivedMark+request.Image+"\n"+string(text))
	p.note(result.Source{File: name}, "build %s, push the image, and use it in place of %s", name, request.Image)
	return err
}
