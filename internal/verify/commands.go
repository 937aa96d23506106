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
	v := &verifier{Options: options.withDefaults(), engine: engine.Default(cmp.Or(options.Engine, engine.Podman))}
	config := v.asAdmitted(pod, nil)
	var commands [][]string
	for _, c := range config.containers {
		identity := c.Identity
		if identity == nil && c.Process.UID != nil {
			identity = &model.Identity{UID: *c.Process.UID, GID: *cmp.Or(c.Process.GID, new(int64)), Groups: c.Process.Groups, Home: "/"}
		} else if identity == nil {
			continue
		}
		spec := v.specOf(config, c, *identity)
		spec.Image, spec.WorkingDir, spec.Env = c.Image, c.WorkingDir, []string{"HOME=" + identity.Home}
		if len(c.Process.Command) > 0 {
			spec.Argv = slices.Concat(c.Process.Command, c.Process.Args)
		}
		if c.Identity != nil {
			spec.Argv = c.Trace.Argv
			view, err := imagescan.NewPod(config.volumes).View(c.Model, c.Process)
			spec.Permitted = err == nil && len(spec.Argv) > 0 && hasFileCapabilities(view, spec.Argv)
		}
		for _, variable := range c.Process.Env {
			if variable.Unknown {
				variable.Value = placeholder
			}
			spec.Env = append(spec.Env, variable.Name+"="+variable.Value)
		}
		for _, mount := range c.Process.Mounts {
			spec.Mounts = append(spec.Mounts, engine.Mount{Volume: "sccfit-" + notInHostname.ReplaceAllString(mount.Volume, "-"), Path: mount.Path, ReadOnly: mount.ReadOnly})
		}
		command := v.engine.CommandLine(spec)
		if len(spec.Argv) == 0 {
			command = append(command, c.Process.Args...)
		}
		commands = append(commands, command)
	}
	return commands
}
