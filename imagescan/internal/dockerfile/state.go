package dockerfile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// state is a stage part of the way through.
type state struct {
	Build
	*builder
	args             variables
	laterArgs        []string // the arguments that were given a value after an ENV of their name
	pendingDir       *Step    // a WORKDIR whose directory has yet to be made
	cmdSet           bool     // by this stage
	baseUnread       bool     // the base image was not read, so any variable may be set
	usesBaseVariable bool     // the current step used a variable that such a base may set
}

// variables are the values that a word is expanded with.
type variables map[string]string

func (v variables) Get(name string) (string, bool) { value, ok := v[name]; return value, ok }
func (v variables) Keys() []string                 { return slices.Sorted(maps.Keys(v)) }

func (b *builder) startFrom(ref string, base *Image) *state {
	s := &state{builder: b, args: variables{}, baseUnread: base.Gap != ""}
	s.Image, s.Copied, s.BaseRef, s.BaseVolumes = *base, map[string]Copied{}, ref, base.Config.Volumes
	s.BaseSetsCapabilities = setsCapabilities(base.History)
	if !s.baseUnread {
		s.BaseUser = &base.Config.User
	}
	return s
}

// fork starts a stage from this one. Build arguments are inherited too.
func (s *state) fork() *state {
	next := *s
	next.Files, next.cmdSet = s.Files.Fork(), false
	next.Steps, next.Copied, next.args = slices.Clip(s.Steps), maps.Clone(s.Copied), maps.Clone(s.args)
	return &next
}

func (s *state) finish(final *Stage) *Build {
	build := s.Build
	build.Source, build.Final = s.source, final
	return &build
}

// environment holds the build arguments, and over them the image's variables. In BuildKit the later of the two wins.
func (s *state) environment() variables {
	env := maps.Clone(s.args)
	for _, entry := range s.Config.Env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(s.laterArgs, name) || env[name] == value || s.asBuildah() {
			env[name] = value
		}
	}
	return env
}

// apply applies one instruction.
func (s *state) apply(ctx context.Context, step *Step) error {
	command, err := s.prepare(step)
	if err == nil {
		err = s.dispatch(ctx, step, command)
	}
	if err != nil && ctx.Err() == nil {
		return s.source.errorAt(s.lineOf(step), err)
	}
	return ctx.Err()
}

func (s *state) lineOf(step *Step) int {
	if step.Origin != nil {
		return step.Origin.Line
	}
	return step.Node.StartLine
}

// prepare parses an instruction afresh, since expansion changes it in place.
func (s *state) prepare(step *Step) (instructions.Command, error) {
	command, err := instructions.ParseCommand(step.Node)
	if err != nil {
		return nil, err
	}
	s.Steps, s.usesBaseVariable = append(s.Steps, step), false
	_, isArg := command.(*instructions.ArgCommand) // each default may use the one before
	if c, ok := command.(instructions.SupportsSingleWordExpansion); ok && !isArg {
		err = c.Expand(s.expander(step, false))
	}
	if c, ok := command.(instructions.SupportsSingleWordExpansionRaw); ok && err == nil {
		err = c.ExpandRaw(s.expander(step, true))
	}
	return command, err
}

// expander expands words, or the body of a here-document if raw is set.
func (s *state) expander(step *Step, raw bool) instructions.SingleWordExpander {
	env, lexer := s.environment(), *s.lexer
	lexer.SkipProcessQuotes = raw
	return func(word string) (string, error) {
		lexer.RawEscapes = raw && strings.Contains(word, string(s.source.Escape)) && s.asBuildah() // which keeps the backslash of \$
		result, err := lexer.ProcessWordWithMatches(word, env)
		for name := range maps.Keys(result.Matched) {
			_, isArg := s.args[name]
			step.Varies = step.Varies || isArg
		}
		step.Varies = step.Varies || len(result.Unmatched) > 0
		step.derived = step.derived || len(result.Matched)+len(result.Unmatched) > 0
		s.usesBaseVariable = s.usesBaseVariable || s.baseUnread && len(result.Unmatched) > 0
		if len(result.Result) > maxText {
			return "", fmt.Errorf("a value grows beyond %d MiB", maxText>>20)
		}
		return result.Result, err
	}
}

func (s *state) dispatch(ctx context.Context, step *Step, command instructions.Command) error {
	switch c := command.(type) {
	case *instructions.RunCommand:
		s.makeVolumes(buildahLayers, buildahPlain)
		s.makePendingDir(s.Config.User)
		return s.run(ctx, step, c)
	case *instructions.CopyCommand, *instructions.AddCommand:
		s.makeVolumes(buildahLayers)
		defer s.makePendingDir(s.Config.User)
		return s.copy(ctx, step, s.describe(step, c))
	case *instructions.WorkdirCommand:
		s.enter(step, c.Path)
		if s.pendingDir = step; s.usesBaseVariable {
			s.pendingDir = nil
		} else if _, err := s.Files.Resolve(s.Config.WorkingDir, tree.Lookup{}); err == nil || !s.builtBy(buildahLayers) {
			s.makePendingDir(s.Config.User)
		}
		return nil
	}
	return s.configure(step, command)
}

// configure applies an instruction that changes no file.
func (s *state) configure(step *Step, command instructions.Command) error {
	config := &s.Config
	switch c := command.(type) {
	case *instructions.ArgCommand:
		return s.declare(step, c)
	case *instructions.EnvCommand:
		for _, pair := range c.Env {
			step.Values = append(step.Values, pair.String())
			config.Env = withVariable(config.Env, pair.Key, pair.Value)
			s.laterArgs = slices.DeleteFunc(slices.Clone(s.laterArgs), func(name string) bool { return name == pair.Key })
		}
	case *instructions.UserCommand:
		step.Values = []string{c.User}
		config.User, config.UserOrigin = c.User, *step.Origin
	case *instructions.CmdCommand:
		step.Values = s.command(c.ShellDependantCmdLine)
		config.Cmd, s.cmdSet = step.Values, true
		if len(config.Entrypoint) == 0 {
			config.CommandOrigin = *step.Origin
		}
	case *instructions.EntrypointCommand:
		step.Values = s.command(c.ShellDependantCmdLine)
		config.Entrypoint, config.CommandOrigin = step.Values, *step.Origin
		if !s.cmdSet { // an inherited CMD was meant for another ENTRYPOINT
			config.Cmd = nil
		}
	case *instructions.ShellCommand:
		step.Values, config.Shell = c.Shell, c.Shell
	case *instructions.VolumeCommand:
		for _, volume := range c.Volumes {
			step.Values = append(step.Values, path.Join("/", volume))
		}
		config.Volumes = union(config.Volumes, step.Values)
	case *instructions.ExposeCommand:
		return s.expose(step, c.Ports)
	case *instructions.OnbuildCommand:
		config.OnBuild = append(slices.Clip(config.OnBuild), c.Expression)
	}
	return nil
}

func (s *state) declare(step *Step, c *instructions.ArgCommand) error {
	for _, arg := range c.Args {
		value, set := s.options.Args[arg.Key]
		switch {
		case set:
		case arg.Value == nil:
			value, set = s.globals[arg.Key]
		default:
			var err error
			if value, err = s.expander(step, false)(*arg.Value); err != nil {
				return err
			}
			set = true
		}
		if set {
			s.args[arg.Key], s.laterArgs = value, append(slices.Clip(s.laterArgs), arg.Key)
		}
	}
	return nil
}

func (s *state) expose(step *Step, words []string) error {
	for _, word := range words {
		ports, err := s.expander(step, false)(word)
		if err != nil {
			return err
		}
		for port := range strings.FieldsSeq(strings.ToLower(ports)) {
			if !strings.Contains(port, "/") {
				port += "/tcp"
			}
			step.Values = append(step.Values, port)
		}
	}
	s.Config.Ports = union(s.Config.Ports, step.Values)
	return nil
}

func (s *state) argv(line instructions.ShellDependantCmdLine) []string {
	if !line.PrependShell {
		return line.CmdLine
	}
	shell := s.Config.Shell
	if len(shell) == 0 {
		shell = []string{"/bin/sh", "-c"}
	}
	return append(slices.Clip(shell), strings.Join(line.CmdLine, " "))
}

// absolute takes a path from the working directory.
func (s *state) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", s.Config.WorkingDir, name)
}

func (s *state) enter(step *Step, dir string) {
	step.Values = []string{s.absolute(dir)}
	s.Config.WorkingDir, s.Config.WorkingDirOrigin = step.Values[0], *step.Origin
}

// makePendingDir creates the directory of the last WORKDIR for a user, if that is still to do. Most builders do
// it at once. Buildah with --layers does it in the next layer: before a RUN, or after a COPY, which may get there first.
func (s *state) makePendingDir(user string) {
	if s.pendingDir != nil {
		meta := tree.Meta{Type: model.Directory, Mode: 0o755, Origin: s.pendingDir.Origin}
		s.owner(cmp.Or(user, "0")).applyTo(&meta)
		s.makeDirs(s.Config.WorkingDir, meta)
		s.pendingDir = nil
	}
}

// leavePendingDir creates the directory of the last WORKDIR as the runtime will: for root, and in the group that a parent hands down.
func (s *state) leavePendingDir() {
	if s.pendingDir == nil {
		return
	}
	meta := tree.Meta{Type: model.Directory, Mode: 0o755, Origin: s.pendingDir.Origin}
	if found, err := s.Files.Resolve(s.Config.WorkingDir, tree.Lookup{}); err != nil && found.Dir != nil && found.Dir.Mode&model.Setgid != 0 {
		meta.GID, meta.Mode = found.Dir.GID, meta.Mode|model.Setgid
	}
	s.makeDirs(s.Config.WorkingDir, meta)
	s.pendingDir = nil
}

// noteUnread notes the first thing that could not be read.
func (s *state) noteUnread(format string, args ...any) {
	s.Gap = cmp.Or(s.Gap, fmt.Sprintf(format, args...))
}

func withVariable(env []string, name, value string) []string {
	env = slices.Clone(env)
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); i >= 0 {
		env[i] = name + "=" + value
		return env
	}
	return append(env, name+"="+value)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
