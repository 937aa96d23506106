package dockerfile

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// reconciler goes through a Dockerfile's steps over the image built from it.
type reconciler struct {
	*state
	alignment
	built       *Image
	steps       []*Step
	layers      map[*Step]int    // the layer that holds each paired step's work
	stepOfLayer map[int]*Step    // the step whose work a layer holds, if it holds no other's
	written     map[int][]string // the entries that each of those layers was the last to set
	edited      map[string]bool  // whether a file differs from its source in the context
}

// Reconcile takes the facts from a built image and the lines from its
// Dockerfile, and applies on top what the Dockerfile has gained since.
func Reconcile(ctx context.Context, source *Source, options Options, built *Image) (*Build, error) {
	b, final, err := newBuilder(source, options)
	if err != nil {
		return nil, err
	}
	r := &reconciler{built: built, edited: map[string]bool{}}
	var ref string
	if r.steps, ref, _, err = b.chain(final); err != nil {
		return nil, err
	}
	r.state = b.startFrom(ref, built).fork()
	if r.Stale = r.match(ctx); r.Stale != "" {
		return r.finish(final), nil
	}
	r.resetToBase()
	r.attribute()
	for i, step := range r.steps {
		if i > 0 && step.Stage != r.steps[i-1].Stage {
			r.cmdSet = false
		}
		if err := r.follow(ctx, step); err != nil {
			return nil, source.errorAt(step.Origin.Line, err)
		}
	}
	r.settle()
	return r.finish(final), nil
}

// chain lists the steps of a stage and of those that it extends, with the image
// that they start from and the triggers that the stage leaves.
func (b *builder) chain(stage *Stage) (steps []*Step, ref string, triggers []string, err error) {
	parent, ref, err := b.parent(stage)
	if parent != nil {
		steps, ref, triggers, err = b.chain(parent)
	}
	if err != nil {
		return nil, "", nil, err
	}
	own, err := b.stepsOf(stage, triggers)
	triggers = nil
	for _, node := range stage.Nodes {
		command, _ := instructions.ParseCommand(node) // Parse has checked it
		if onBuild, ok := command.(*instructions.OnbuildCommand); ok {
			triggers = append(triggers, onBuild.Expression)
		}
	}
	return append(steps, own...), ref, triggers, err
}

// last returns the last step of a kind, or nil.
func (r *reconciler) last(kind string) *Step {
	for _, step := range slices.Backward(r.steps) {
		if step.Kind == kind {
			return step
		}
	}
	return nil
}

// resetToBase sets the configuration back to the base image's, as far as the history tells it.
func (r *reconciler) resetToBase() {
	events := eventsOf(r.built.History)
	if r.last("USER") != nil {
		r.Config.User, r.BaseUser = "", nil
	}
	r.BaseSetsCapabilities = setsCapabilities(r.built.History[:r.start])
	if r.BaseRef == "scratch" {
		r.BaseUser = new("")
	}
	first := slices.IndexFunc(r.steps, func(s *Step) bool { return s.Kind == "WORKDIR" || writesFiles(s.Kind) })
	if r.last("WORKDIR") != nil {
		r.Config.WorkingDir = ""
		for _, e := range events {
			if e.kind == "WORKDIR" && e.index < r.start && r.steps[first].Kind != "WORKDIR" {
				r.Config.WorkingDir = r.absolute(e.text)
			}
		}
	}
	r.BaseVolumes = slices.DeleteFunc(slices.Clone(r.BaseVolumes), func(volume string) bool {
		own, all := 0, 0
		names := func(text string) bool {
			return strings.Contains(text, "$") || slices.ContainsFunc(
				strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(`[]", `, c) }),
				func(word string) bool { return path.Clean(word) == path.Clean(volume) })
		}
		for _, step := range r.steps {
			if step.Kind == "VOLUME" && names(argumentsOf(step.Node)) {
				own++
			}
		}
		for _, e := range events {
			if e.kind == "VOLUME" && names(e.text) {
				all++
			}
		}
		return own > 0 && own >= all
	})
	r.Config.Volumes = r.BaseVolumes
}

func (r *reconciler) follow(ctx context.Context, step *Step) error {
	command, err := r.prepare(step)
	if err != nil {
		return err
	}
	_, paired := r.events[step]
	switch c := command.(type) {
	case *instructions.WorkdirCommand:
		r.enter(step, c.Path)
		r.attributeWorkingDir(step)
		return nil
	case *instructions.RunCommand:
		if paired {
			r.noteBaseUser(step)
			return nil
		}
	case *instructions.CopyCommand, *instructions.AddCommand:
		if paired {
			r.compareCopy(ctx, step, r.describe(step, c))
			return nil
		}
	default:
		return r.configure(step, command)
	}
	return r.applyOnTop(ctx, step, command)
}

// noteBaseUser learns that the base runs as root from a RUN that left a file of root's.
func (r *reconciler) noteBaseUser(step *Step) {
	if r.BaseUser != nil || slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.Kind == "USER" }) {
		return
	}
	for _, name := range r.written[r.layers[step]] {
		if node := r.built.Files.At(name); !node.IsDir() && node.UID == 0 {
			r.BaseUser = new("")
			return
		}
	}
}

// applyOnTop carries out a step that the history lacks. A later step that the
// image does have still gets the last word.
func (r *reconciler) applyOnTop(ctx context.Context, step *Step, command instructions.Command) error {
	r.NeedsRebuild = true
	before := r.Files.Fork()
	if err := r.dispatch(ctx, step, command); err != nil {
		return err
	}
	for _, name := range Differences(before, r.Files, "/") {
		later := r.stepOfLayer[layerOf(r.built.Files.At(name))]
		switch was := before.At(name); {
		case later == nil || was == nil || slices.Contains(r.Steps, later):
		case !was.IsDir():
			r.Files.Put(name, was.Meta)
		case later.Kind == "RUN": // it may have changed the directory, or only what is in it
			r.Files.Update(name, func(m *tree.Meta) { m.Unsettled = true })
		}
	}
	return nil
}
