package facts

import (
	"slices"
	"strconv"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// OwnerCheck is the command of an init container that stops the pod until its user owns a directory.
func OwnerCheck(dir string) []string {
	return []string{"/bin/sh", "-c", `[ -O "$0" ] || { echo "give $0 to this pod's user first" >&2; exit 1; }`, dir}
}

// OwnedMount returns the mount that the container is an OwnerCheck of, if it is one.
func (c *Container) OwnedMount() (mount model.Mount, ok bool) {
	if !c.Init || len(c.VolumeMounts) != 1 || c.Process.UID == nil {
		return mount, false
	}
	only := c.VolumeMounts[0]
	return model.Mount{Volume: only.Name, Path: only.MountPath, SubPath: only.SubPath}, slices.Equal(c.Command, OwnerCheck(only.MountPath))
}

// passOwnerChecks gives each checked directory to its user, since the application starts in no other case.
func (p *Pod) passOwnerChecks(running *imagescan.Pod) {
	for _, c := range p.Containers {
		mount, ok := c.OwnedMount()
		if !ok {
			continue
		}
		if image, _ := p.Inputs.Images(p.Workload, c.Container); image != nil { // start reports the error
			running.Start(image, model.Process{
				UID: new(int64(0)), Capabilities: DefaultCapabilities, Mounts: []model.Mount{mount},
				Command: []string{"chown", strconv.FormatInt(*c.Process.UID, 10), mount.Path},
			})
		}
	}
}
