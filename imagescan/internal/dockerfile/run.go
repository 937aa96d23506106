package dockerfile

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/startup"
	"github.com/sccfit/sccfit/imagescan/model"
)

// inlineScript is where a here-document with a #! line is put while it runs.
const inlineScript = "/.heredoc"

// run interprets a RUN line. What is mounted for it is gone afterwards.
func (s *state) run(ctx context.Context, step *Step, c *instructions.RunCommand) error {
	before := s.Files.Fork()
	config := s.Config
	config.Env = nil
	env := s.environment()
	for _, name := range env.Keys() {
		config.Env = append(config.Env, name+"="+env[name])
	}
	var mounted []string
	for _, mount := range instructions.GetMounts(c) {
		at, err := s.mount(ctx, step, mount)
		if err != nil {
			return err
		}
		mounted = append(mounted, at)
	}
	line, script := commandOf(c.ShellDependantCmdLine)
	if script != "" {
		s.Files.Put(inlineScript, tree.Meta{Type: model.Regular, Mode: 0o755, Size: int64(len(script)), Content: tree.Text(script)})
		mounted = append(mounted, inlineScript)
	}
	if step.Values = s.argv(line); len(step.Values) > 0 {
		s.Files = startup.Build(s.Files, config, step.Values, step.Origin)
	}
	for _, at := range mounted {
		if at != "" {
			s.Files.Remove(at)
			s.Files.Graft(at, before, at)
			s.removeMountParents(before, at)
		}
	}
	// Classic Docker and older buildah discard what RUN does in a volume. BuildKit keeps it.
	if slices.Contains(step.Node.PrevComment, model.KeepsVolumeChanges) {
		return nil
	}
	for _, volume := range s.Config.Volumes {
		found, _ := s.Files.Resolve(volume, tree.Lookup{})
		for _, name := range Differences(before, s.Files, found.Path) {
			s.Files.Update(name, (*tree.Meta).Forget)
		}
	}
	return nil
}

// removeMountParents removes the directories that were made only to lead to a mount, if they are
// empty. Buildah before 1.41 keeps them, which matters if the step meant to set one up.
func (s *state) removeMountParents(before *tree.Tree, mounted string) {
	for dir := path.Dir(mounted); before.At(dir) == nil; dir = path.Dir(dir) {
		node := s.Files.At(dir)
		if node == nil || node.Len() > 0 || node.Unlisted != nil || s.options.OpenShift {
			return
		}
		if !sameAccess(node.Meta, tree.Meta{Type: model.Directory, Mode: 0o755}) && s.builtBy(buildahPlain) {
			return
		}
		s.Files.Remove(dir)
	}
}

// commandOf puts a RUN's here-documents where BuildKit does. The script is not
// empty if one of them is a program in its own right.
func commandOf(line instructions.ShellDependantCmdLine) (_ instructions.ShellDependantCmdLine, script string) {
	if len(line.Files) == 0 || len(line.CmdLine) != 1 {
		return line, ""
	}
	text := line.CmdLine[0]
	if doc, _ := parser.ParseHeredoc(text); doc == nil {
		for _, file := range line.Files {
			text += "\n" + file.Data + file.Name
		}
	} else if text = line.Files[0].Data; line.Files[0].Chomp {
		text = parser.ChompHeredocContent(text)
	}
	if strings.HasPrefix(text, "#!") {
		script, text = text, inlineScript
	}
	line.CmdLine = []string{text}
	return line, script
}

// mount lays one --mount over the tree, and returns where, if anywhere.
func (s *state) mount(ctx context.Context, step *Step, mount *instructions.Mount) (string, error) {
	if mount.Target == "" {
		return "", nil
	}
	found, _ := s.Files.Resolve(s.absolute(mount.Target), tree.Lookup{})
	at := found.Path
	if at == "/" {
		return "", nil
	}
	s.makeDirs(path.Dir(at), tree.Meta{Type: model.Directory, Mode: 0o755, Origin: step.Origin})
	s.Files.Remove(at)
	switch mount.Type {
	case instructions.MountTypeBind:
		c := &Copy{From: mount.From, Dest: at, sources: []string{path.Join("/", mount.Source)}}
		scratch := s.fork() // so that no file is noted as copied
		if err := scratch.copy(ctx, step, c); err != nil {
			return "", err
		}
		s.Files, s.Gap = scratch.Files, scratch.Gap
	case instructions.MountTypeSecret, instructions.MountTypeSSH:
		s.Files.Put(at, tree.Meta{Type: model.Regular, Mode: 0o400, Unsettled: true})
	default:
		s.Files.Put(at, tree.Meta{Type: model.Directory, Mode: 0o755, Unsettled: true, Unlisted: step.Origin})
	}
	return at, nil
}
