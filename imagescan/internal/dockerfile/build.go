package dockerfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/buildkit/frontend/dockerfile/shell"

	"github.com/sccfit/sccfit/imagescan/internal/image/history"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Options is what a builder is told besides the Dockerfile.
type Options struct {
	Context string // the Dockerfile's directory if empty
	Target  string
	Args    map[string]string
	Base    func(ctx context.Context, ref string) (*Image, error)

	From      string   // in place of the last FROM's image
	Env       []string // NAME=value, set after each FROM
	NoContext bool
	OpenShift bool // only OpenShift's builder counts
}

// Image is an image as a build sees it.
type Image struct {
	Files   *tree.Tree
	Config  model.Config
	History []Record
	Gap     string // what could not be read
}

// Record is an entry of an image's history.
type Record struct {
	Origin    model.Origin
	CreatedBy string
}

// Build is the image that a Dockerfile makes, and how it comes about.
type Build struct {
	Image
	Source *Source
	Final  *Stage
	Steps  []*Step           // of the final stage and those that it extends, base first
	Copied map[string]Copied // the regular files that are as a COPY left them, but for owner and mode

	// BaseRef names the image that holds each file which no step has written. It
	// is empty where that cannot be told.
	BaseRef string
	// BaseUser is the USER before the first step, or nil if that is not known.
	BaseUser *string
	// BaseVolumes are the volumes that the base image declares.
	BaseVolumes []string
	// BaseSetsCapabilities is true if the base image's history has a setcap.
	BaseSetsCapabilities bool

	Doubts Doubts

	NeedsRebuild bool   // the Dockerfile is ahead of the built image
	Stale        string // why the two could not be reconciled
}

// Step is an instruction as it is carried out.
type Step struct {
	Node    *parser.Node
	Kind    string // upper case
	Stage   *Stage
	Trigger bool // it comes from ONBUILD, so Node's lines are not this stage's
	Origin  *model.Origin

	Values []string // expanded: a user, a directory, volumes, a command's words, or a COPY's destination
	Varies bool     // a build argument went into them
	Copy   *Copy

	derived bool // any variable went into them
}

// From is what a COPY's --from names. It is empty for any other step, and for none.
func (s *Step) From() string {
	if s == nil || s.Copy == nil {
		return ""
	}
	return s.Copy.From
}

// builder carries out the stages that the target depends on, each once.
type builder struct {
	source  *Source
	options Options
	lexer   *shell.Lex
	globals variables
	context *buildContext
	stages  map[*Stage]*state // nil while the stage is under way
	images  map[string]*Image
	tool    tool
	differs bool // another tool would have done something else
}

// Model works out the image that a Dockerfile builds, whichever builder does.
func Model(ctx context.Context, source *Source, options Options) (*Build, error) {
	b, final, err := newBuilder(source, options)
	if err != nil {
		return nil, err
	}
	build, err := b.build(ctx, final)
	if err != nil || options.OpenShift || !b.differs {
		return build, err
	}
	for _, b.tool = range []tool{buildahLayers, buildahPlain} {
		b.stages = map[*Stage]*state{}
		if b.context, err = b.openContext(); err != nil {
			return nil, err
		}
		other, err := b.build(ctx, final)
		if err != nil {
			return nil, err
		}
		build.or(other)
	}
	return build, nil
}

func (b *builder) build(ctx context.Context, final *Stage) (*Build, error) {
	s, err := b.stage(ctx, final)
	if err != nil {
		return nil, err
	}
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Kind == "VOLUME" {
		s.makeVolumes(buildahPlain)
	}
	if !slices.ContainsFunc(s.Config.Volumes, func(volume string) bool { return model.Within(volume, s.Config.WorkingDir) }) {
		s.leavePendingDir() // it makes a VOLUME first
	}
	build := s.finish(final)
	for _, stage := range b.source.Stages {
		if done := b.stages[stage]; done != nil && b.options.OpenShift {
			build.Doubts.Refused = cmp.Or(build.Doubts.Refused, refusal(done.Steps))
		}
	}
	return build, nil
}

// Extending is the build of a Dockerfile that holds only a FROM for the image.
func Extending(ref string, img *Image) (*Build, error) {
	if ref == "" || strings.HasPrefix(ref, "-") || strings.ContainsAny(ref, " \t\r\n$\"'\\") {
		return nil, fmt.Errorf("%q is not the name of an image", ref)
	}
	source, err := Parse("Dockerfile", []byte("FROM "+ref+"\n"))
	if err != nil {
		return nil, err
	}
	return (&builder{source: source}).startFrom(ref, img).finish(source.Stages[0]), nil
}

func newBuilder(source *Source, options Options) (*builder, *Stage, error) {
	b := &builder{
		source: source, options: options, lexer: shell.NewLex(source.Escape), globals: platformArgs(options.Args),
		stages: map[*Stage]*state{}, images: map[string]*Image{},
	}
	if options.OpenShift {
		b.tool = buildahLayers
	}
	var err error
	if b.context, err = b.openContext(); err != nil {
		return nil, nil, err
	}
	final := source.Stages[len(source.Stages)-1]
	if options.Target != "" {
		if final = named(source.Stages, options.Target); final == nil {
			return nil, nil, source.errorAt(0, fmt.Errorf("no stage is named %q", options.Target))
		}
	}
	b.globals["TARGETSTAGE"] = cmp.Or(final.Name, "default")
	top := &state{builder: b, args: b.globals}
	for _, node := range source.Args {
		if err := top.apply(context.Background(), &Step{Node: node}); err != nil {
			return nil, nil, err
		}
	}
	return b, final, nil
}

// platformArgs gives the arguments that builders define for every build.
func platformArgs(given map[string]string) variables {
	args := variables{}
	for _, side := range []string{"BUILD", "TARGET"} {
		platform := cmp.Or(given[side+"PLATFORM"], "linux/amd64")
		args[side+"PLATFORM"] = platform
		parts := strings.Split(platform+"//", "/")
		for i, part := range []string{"OS", "ARCH", "VARIANT"} {
			args[side+part] = cmp.Or(given[side+part], parts[i])
		}
	}
	return args
}

func named(stages []*Stage, name string) *Stage {
	for _, stage := range slices.Backward(stages) {
		if stage.Name != "" && strings.EqualFold(stage.Name, name) {
			return stage
		}
	}
	return nil
}

// parent returns what a stage starts from: an earlier stage, or else an image.
func (b *builder) parent(stage *Stage) (*Stage, string, error) {
	if b.options.From != "" && stage == b.source.Stages[len(b.source.Stages)-1] {
		return nil, b.options.From, nil
	}
	ref, _, err := b.lexer.ProcessWord(stage.Base, b.globals)
	if err == nil && ref == "" {
		err = fmt.Errorf("FROM %s names no image: give the argument a value", stage.Base)
	}
	if err != nil {
		return nil, "", b.source.errorAt(stage.From.StartLine, err)
	}
	return named(b.source.Stages[:slices.Index(b.source.Stages, stage)], ref), ref, nil
}

func (b *builder) stage(ctx context.Context, stage *Stage) (*state, error) {
	if done, begun := b.stages[stage]; done != nil {
		return done, nil
	} else if begun {
		return nil, b.source.errorAt(stage.From.StartLine, errors.New("this stage depends on itself"))
	}
	b.stages[stage] = nil
	parent, ref, err := b.parent(stage)
	if err != nil {
		return nil, err
	}
	var s *state
	if parent == nil {
		s = b.startFrom(ref, b.image(ctx, ref)).fork()
		s.makeVolumes(buildahLayers, buildahPlain)
	} else if s, err = b.stage(ctx, parent); err != nil {
		return nil, err
	}
	s = s.fork()
	for _, variable := range b.options.Env {
		name, value, _ := strings.Cut(variable, "=")
		s.Config.Env = withVariable(s.Config.Env, name, value)
	}
	steps, err := b.stepsOf(stage, s.Config.OnBuild)
	if err != nil {
		return nil, err
	}
	s.Config.OnBuild = nil
	for _, step := range steps {
		if err := s.apply(ctx, step); err != nil {
			return nil, err
		}
	}
	b.stages[stage] = s
	return s, ctx.Err()
}

// stepsOf lists a stage's instructions, after the triggers that it inherits.
func (b *builder) stepsOf(stage *Stage, triggers []string) ([]*Step, error) {
	var steps []*Step
	add := func(node *parser.Node, line int, trigger bool) {
		origin := &model.Origin{File: b.source.Path, Line: line, Instruction: history.Shorten(kindOf(node) + " " + argumentsOf(node))}
		steps = append(steps, &Step{Node: node, Kind: kindOf(node), Stage: stage, Trigger: trigger, Origin: origin})
	}
	for _, trigger := range triggers {
		parsed, err := parser.Parse(strings.NewReader(trigger))
		if err != nil {
			return nil, b.source.errorAt(stage.From.StartLine, fmt.Errorf("an ONBUILD of the base: %w", err))
		}
		add(parsed.AST.Children[0], stage.From.StartLine, true)
	}
	for _, node := range stage.Nodes {
		add(node, node.StartLine, false)
	}
	return steps, nil
}

// image reads an image once. One that cannot be read may hold anything.
func (b *builder) image(ctx context.Context, ref string) *Image {
	if ref == "scratch" {
		return &Image{Files: tree.New(), Config: model.Config{Env: []string{"PATH=" + proc.DefaultPath}}}
	}
	if b.images[ref] == nil {
		var img *Image
		err := errors.New("it is not at hand")
		if b.options.Base != nil {
			img, err = b.options.Base(ctx, ref)
		}
		if err != nil {
			img = &Image{Files: tree.New(), Gap: fmt.Sprintf("the image %s was not read: %v", ref, err)}
			img.Files.Update("/", func(m *tree.Meta) { m.Unlisted = &model.Origin{Instruction: "FROM " + ref} })
		}
		b.images[ref] = img
	}
	return b.images[ref]
}

// from returns what --from names: a stage, by name or number, or else an image.
func (b *builder) from(ctx context.Context, name string) (*Image, error) {
	stage := b.source.Stage(name)
	if stage == nil {
		return b.image(ctx, name), nil
	}
	s, err := b.stage(ctx, stage)
	if err != nil {
		return nil, err
	}
	return &s.Image, nil
}

// Stage returns the stage with that name or number, or nil.
func (s *Source) Stage(name string) *Stage {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(s.Stages) {
		return s.Stages[i]
	}
	return named(s.Stages, name)
}
