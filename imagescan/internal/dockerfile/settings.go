package dockerfile

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// settle decides each setting. The Dockerfile wins where it spells a value out.
// Where it uses a variable, the image knows what the build was given.
func (r *reconciler) settle() {
	ours, built := r.Config, r.built.Config
	r.Config = built
	if step := r.last("USER"); step != nil {
		r.Config.UserOrigin = *step.Origin
		if !step.derived && ours.User != built.User {
			r.Config.User, r.NeedsRebuild = ours.User, true
		}
	}
	if step := r.last("WORKDIR"); step != nil {
		r.Config.WorkingDirOrigin = *step.Origin
		if !step.derived && path.IsAbs(argumentsOf(step.Node)) && ours.WorkingDir != path.Clean(built.WorkingDir) {
			r.Config.WorkingDir, r.NeedsRebuild = ours.WorkingDir, true
			r.pendingDir = step
			r.makePendingDir(ours.User)
		}
	}
	r.settleCommand(ours, built)
	r.settleLists()
	for _, differs := range r.edited {
		r.NeedsRebuild = r.NeedsRebuild || differs
	}
}

func (r *reconciler) settleCommand(ours, built model.Config) {
	entrypoint, cmd := r.last("ENTRYPOINT"), r.last("CMD")
	if entrypoint != nil && !entrypoint.producesCommand(built.Entrypoint) {
		r.Config.Entrypoint, r.Config.Cmd, r.NeedsRebuild = ours.Entrypoint, ours.Cmd, true
	}
	if cmd != nil && len(ours.Cmd) > 0 && !cmd.producesCommand(built.Cmd) {
		r.Config.Cmd, r.NeedsRebuild = ours.Cmd, true
	}
	if entrypoint != nil && len(r.Config.Entrypoint) > 0 {
		r.Config.CommandOrigin = *entrypoint.Origin
	} else if cmd != nil && len(r.Config.Entrypoint) == 0 {
		r.Config.CommandOrigin = *cmd.Origin
	}
}

// producesCommand reports whether a CMD or an ENTRYPOINT makes argv. Of the shell form
// only the text counts, since the base image may choose the shell.
func (s *Step) producesCommand(argv []string) bool {
	if s.Node.Attributes["json"] || len(argv) == 0 {
		return slices.Equal(s.Values, argv)
	}
	return squeeze(s.Values[len(s.Values)-1]) == squeeze(argv[len(argv)-1])
}

// settleLists adds the variables, volumes and ports that the image lacks.
func (r *reconciler) settleLists() {
	config, seen := &r.Config, map[string]bool{}
	for _, step := range slices.Backward(r.steps) {
		for _, value := range slices.Backward(step.Values) {
			switch step.Kind {
			case "ENV":
				name, text, _ := strings.Cut(value, "=")
				i := slices.IndexFunc(config.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
				if !seen[name] && (i < 0 || !step.derived && config.Env[i] != value) {
					config.Env, r.NeedsRebuild = withVariable(config.Env, name, text), true
				}
				seen[name] = true
			case "VOLUME":
				if !step.derived && !slices.ContainsFunc(config.Volumes, func(v string) bool { return path.Join("/", v) == value }) {
					config.Volumes, r.NeedsRebuild = union(config.Volumes, []string{value}), true
				}
			case "EXPOSE":
				if !step.derived && !strings.Contains(value, "-") && !slices.Contains(config.Ports, value) {
					config.Ports, r.NeedsRebuild = union(config.Ports, []string{value}), true
				}
			}
		}
	}
}
