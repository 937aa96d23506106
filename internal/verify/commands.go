package verify

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// Commands spells, for a machine that has an engine, the nearest plain command
// for each container of an admitted subject. They lack what Verify adds as a
// layer: the passwd entry and the content of volumes. No secret is in them.
func Commands(subject scan.Subject, options Options) [][]string {
	pod := subject.Facts()
	if !pod.Decision.Admitted {
		return nil
	}
	b := &bench{Options: options.withDefaults(), engine: engine.Default(cmp.Or(options.Engine, engine.Podman))}
	cast := b.asAdmitted(pod, nil)
	var commands [][]string
	for _, role := range cast.roles {
		identity := role.Identity
		if identity == nil && role.Process.UID != nil {
			identity = &model.Identity{UID: *role.Process.UID, GID: *cmp.Or(role.Process.GID, new(int64)), Groups: role.Process.Groups, Home: "/"}
		} else if identity == nil {
			continue
		}
		spec := b.specOf(cast, role, *identity)
		spec.Image, spec.WorkingDir, spec.Env = role.Image, role.WorkingDir, []string{"HOME=" + identity.Home}
		if len(role.Process.Command) > 0 {
			spec.Argv = slices.Concat(role.Process.Command, role.Process.Args)
		}
		if role.Identity != nil {
			spec.Argv = role.Trace.Argv
			view, err := imagescan.NewPod(cast.volumes).View(role.Model, role.Process)
			spec.Permitted = err == nil && len(spec.Argv) > 0 && hasFileCapabilities(view, spec.Argv)
		}
		for _, variable := range role.Process.Env {
			if variable.Unknown {
				variable.Value = standIn
			}
			spec.Env = append(spec.Env, variable.Name+"="+variable.Value)
		}
		for _, mount := range role.Process.Mounts {
			spec.Mounts = append(spec.Mounts, engine.Mount{Volume: "sccfit-" + notInHostname.ReplaceAllString(mount.Volume, "-"), Path: mount.Path, ReadOnly: mount.ReadOnly})
		}
		command := b.engine.CommandLine(spec)
		if len(spec.Argv) == 0 {
			command = append(command, role.Process.Args...)
		}
		commands = append(commands, command)
	}
	return commands
}
