package dockerfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Doubts say why a build may not give the image that its model shows. Each is a sentence, or empty.
type Doubts struct {
	Refused  string // its builder cannot build it
	Settings string // builders give it different variables, users or directories
	Command  string // builders give it different commands
}

// tool is a builder, run in one way.
type tool int

const (
	buildKit      tool = iota
	buildahLayers      // with --layers, as podman and OpenShift run it
	buildahPlain
)

// builtBy reports whether the build follows one of the tools, at a point where others do something else.
// A build that comes to such a point is worked out for every tool.
func (b *builder) builtBy(tools ...tool) bool {
	b.differs = true
	return slices.Contains(tools, b.tool)
}

func (b *builder) asBuildah() bool { return !b.builtBy(buildKit) }

// or leaves in a build only what it shares with one that another builder makes.
func (b *Build) or(other *Build) {
	b.Files.Or(other.Files, nil, tree.BuildersDiffer)
	b.Gap = cmp.Or(b.Gap, other.Gap)
	for i, step := range b.Steps {
		if i >= len(other.Steps) || slices.Equal(step.Values, other.Steps[i].Values) {
			continue
		}
		doubt := fmt.Sprintf("Buildah and BuildKit read %s differently", step.Origin)
		switch ours, theirs := b.Config, other.Config; step.Kind {
		case "CMD", "ENTRYPOINT":
			if !slices.Equal(slices.Concat(ours.Entrypoint, ours.Cmd), slices.Concat(theirs.Entrypoint, theirs.Cmd)) {
				b.Doubts.Command = doubt + ": only BuildKit runs it with the SHELL"
			}
		case "ENV", "USER", "WORKDIR", "VOLUME":
			if ours.User != theirs.User || ours.WorkingDir != theirs.WorkingDir || !slices.Equal(ours.Env, theirs.Env) || !slices.Equal(ours.Volumes, theirs.Volumes) {
				b.Doubts.Settings = doubt + ": only in BuildKit does an ARG replace an earlier ENV"
			}
		}
	}
}

var (
	// plainShell matches a SHELL that runs a single command as /bin/sh -c does.
	plainShell   = lazy.Regexp(`^(\S*/)?(ba|da|a)?sh( -[ex]*o \w+| -[ex]+)* -[ex]*c$`)
	plainCommand = lazy.Regexp(`^([^;&|<>(){}\[\]\n$]|\$\w|\$\{\w+(:?-[\w./:-]*)?\})*$`)
)

// command is the argument vector of a CMD or an ENTRYPOINT. Buildah runs the shell form with /bin/sh, whatever SHELL says.
func (s *state) command(line instructions.ShellDependantCmdLine) []string {
	argv, shell, text := s.argv(line), strings.Join(s.Config.Shell, " "), strings.Join(line.CmdLine, " ")
	if !line.PrependShell || shell == "" || plainShell.MatchString(shell) && plainCommand.MatchString(text) || !s.asBuildah() {
		return argv
	}
	return []string{"/bin/sh", "-c", text}
}

// refusal says why OpenShift's builder cannot carry out one of the steps. It writes a Dockerfile out again
// without the bodies of here-documents, and gives it to a Buildah that is no newer than 1.39.
func refusal(steps []*Step) string {
	for _, step := range steps {
		what := ""
		for _, flag := range step.Node.Flags {
			name, value, _ := strings.Cut(flag, "=")
			if slices.Contains([]string{"--link", "--parents", "--keep-git-dir"}, name) && value != "false" || name == "--unpack" {
				what = name
			}
		}
		switch {
		case len(step.Node.Heredocs) > 0:
			what = "a here-document"
		case step.Copy != nil && step.Copy.Chmod != "" && !isOctal(step.Copy.Chmod):
			what = "a --chmod that is not octal"
		}
		if what != "" {
			return fmt.Sprintf("OpenShift's builder cannot build %s: it does not support %s", step.Origin, what)
		}
	}
	return ""
}

// links reports whether a COPY --link copies into an empty tree, which is then laid on top.
func (c *copier) links() bool {
	return c.link && (c.builtBy(buildahLayers) || c.Chmod == "" && c.builtBy(buildKit))
}

// replaceParents gives the directories down to a destination the owner and mode of new ones. Links among them are replaced.
func (c *copier) replaceParents(dir string, meta tree.Meta) string {
	at := "/"
	for part := range strings.SplitSeq(dir, "/") {
		if at = path.Join(at, part); at == "/" || slices.Contains(c.Files, at) {
			continue
		}
		found, err := c.state.Files.Resolve(at, tree.Lookup{NoFollow: true})
		made := meta
		if err != nil && found.Dir.MayHold(part) {
			made.Unlisted, made.Unseen = found.Dir.Unlisted, found.Guess(at, made.Type).Unseen
		} else if err == nil && found.Node.IsDir() {
			if sameAccess(found.Node.Meta, made) && !found.Node.Unsettled {
				continue
			}
			made.Unlisted, made.Unseen = found.Node.Unlisted, found.Node.Unseen
		}
		c.state.Files.Put(at, made)
		c.Plain = false
	}
	return at
}
