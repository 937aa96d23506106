package facts

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// imageName is what stays of an image's name from one build to the next, and from one machine to another.
func (p *Pod) imageName(c *Container) model.ImageName {
	if p.Workload.Kind == result.KindDockerfile {
		if dir := path.Base(path.Dir(filepath.ToSlash(c.Image))); dir != "." && dir != ".." {
			return model.ImageName{Name: dir, Local: filepath.IsAbs(c.Image)}
		}
		return model.ImageName{Local: true}
	}
	switch transport, rest, _ := strings.Cut(c.Image, ":"); transport {
	case "oci", "oci-archive", "docker-archive":
		file, _, _ := strings.Cut(filepath.Base(rest), ":")
		return model.ImageName{Name: strings.TrimSuffix(file, ".tar"), Local: true}
	}
	return model.ImageName{Name: workload.Repository(strings.TrimPrefix(c.Image, "docker://"))}
}
