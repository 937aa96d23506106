package dockerfile

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// match pairs the steps with the history, or says why the image is stale.
func (r *reconciler) match(ctx context.Context) (reason string) {
	for _, step := range r.steps {
		if _, err := instructions.ParseCommand(step.Node); err != nil {
			return fmt.Sprintf("%s: %v", step.Origin, err)
		}
	}
	events := eventsOf(r.built.History)
	if r.alignment, reason = align(r.steps, r.built.History); reason != "" {
		return reason
	}
	for _, e := range events {
		settles := e.kind == "USER" || e.kind == "CMD" || e.kind == "ENTRYPOINT"
		switch {
		case e.index < r.start && writesFiles(e.kind) && r.BaseRef == "scratch":
			return fmt.Sprintf("the image was built with an instruction that is changed or gone: %s", e.Origin)
		case e.index > r.start && settles && r.last(e.kind) == nil:
			return fmt.Sprintf("the image was built with a %s, and the Dockerfile has none", e.kind)
		}
	}
	switch {
	case len(r.events) > 0 || r.endsAlike(events) || r.isBase(ctx):
		return ""
	case !slices.ContainsFunc(events, func(e event) bool { return e.text != "" }):
		return "the image has no history to compare with the Dockerfile"
	}
	return "none of the Dockerfile's instructions is at the end of the image's history"
}

// endsAlike is the evidence left where no step made a layer: that the last
// setting in the history is one of the Dockerfile's.
func (r *reconciler) endsAlike(events []event) bool {
	for _, e := range slices.Backward(events) {
		if slices.ContainsFunc(r.steps, e.records) {
			return !writesFiles(e.kind)
		}
		if user := r.last("USER"); e.kind == "USER" && user != nil {
			if was, now := r.owner(e.text), r.owner(argumentsOf(user.Node)); was.knownUser && now.knownUser && was.uid == now.uid {
				return true
			}
		} else if e.kind != "LABEL" && e.kind != "ENV" { // build systems add their own
			break
		}
	}
	return false
}

// isBase reports whether the built image has the layers of the base, and no more.
func (r *reconciler) isBase(ctx context.Context) bool {
	digests := func(img *Image) (all []string) {
		for _, e := range eventsOf(img.History) {
			if e.Origin.Layer > 0 && e.kind != "WORKDIR" {
				all = append(all, e.Origin.Digest)
			}
		}
		return all
	}
	base := r.image(ctx, r.BaseRef)
	return base.Gap == "" && slices.Equal(digests(base), digests(r.built))
}

// attribute gives each entry the line that made its layer. Without --layers,
// buildah puts the work of all the steps in one, which then has no line.
func (r *reconciler) attribute() {
	r.layers, r.stepOfLayer, r.written = map[*Step]int{}, map[int]*Step{}, map[int][]string{}
	for step, e := range r.events {
		r.layers[step] = e.Origin.Layer
		if later := slices.IndexFunc(r.built.History[e.index:], func(h Record) bool { return h.Origin.Layer > 0 }); later > 0 {
			r.layers[step] = r.built.History[e.index+later].Origin.Layer
		}
		if e.Origin.Layer > 0 {
			r.stepOfLayer[e.Origin.Layer] = step
			step.Origin.Layer, step.Origin.Digest = e.Origin.Layer, e.Origin.Digest
		}
	}
	for step, layer := range r.layers {
		if r.stepOfLayer[layer] != step && (step.Kind != "RUN" || r.stepOfLayer[layer] == nil || r.events[step].Origin.Layer == 0 && r.squashed()) {
			delete(r.stepOfLayer, layer)
			r.BaseRef = ""
		}
	}
	_ = r.built.Files.Walk("/", func(name string, node *tree.Node) error { // never fails
		if step := r.stepOfLayer[layerOf(node)]; step != nil {
			r.written[layerOf(node)] = append(r.written[layerOf(node)], name)
			r.Files.Update(name, func(m *tree.Meta) { m.Origin = step.Origin })
		}
		return nil
	})
	for _, name := range r.droppedSetcaps {
		if found, err := r.Files.Resolve(name, tree.Lookup{}); err == nil {
			r.Files.Update(found.Path, func(m *tree.Meta) { m.Caps = nil })
		}
		r.NeedsRebuild = true
	}
}

// attributeWorkingDir names the line for what WORKDIR made, where a builder gives that a layer.
func (r *reconciler) attributeWorkingDir(step *Step) {
	for dir := step.Values[0]; dir != "/"; dir = path.Dir(dir) {
		if node := r.Files.At(dir); layerOf(node) > 0 && node.Origin.Instruction == "WORKDIR "+step.Values[0] {
			origin := *node.Origin
			origin.File, origin.Line = step.Origin.File, step.Origin.Line
			r.Files.Update(dir, func(m *tree.Meta) { m.Origin = &origin })
		}
	}
}

// squashed tells one layer for a whole stage from a RUN that changed nothing,
// which some builders also give no layer.
func (r *reconciler) squashed() bool {
	layers := 0
	for _, record := range r.built.History[r.start:] {
		if record.Origin.Layer > 0 {
			layers++
		}
	}
	return layers == 1
}

func layerOf(node *tree.Node) int {
	if node == nil || node.Origin == nil {
		return 0
	}
	return node.Origin.Layer
}
