package dockerfile

import (
	"errors"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// madeByBuildah is the origin of a VOLUME directory that the image lacks. BuildKit leaves
// it for the runtime, which makes it for the process. Buildah makes it for root.
var madeByBuildah = &model.Origin{Instruction: "a VOLUME without a directory"}

// makeVolumes is what Buildah does at the start of a stage, and before each step that changes files.
func (s *state) makeVolumes() {
	for _, dir := range MissingVolumes(s.Files, s.Config) {
		if s.Files.At(dir) == nil && s.asBuildah() {
			s.Files.Put(dir, tree.Meta{Type: model.Directory, Mode: 0o755, Origin: madeByBuildah})
		}
	}
}

// MissingVolumes lists the VOLUME directories that no layer and no instruction has made.
func MissingVolumes(files *tree.Tree, config model.Config) (dirs []string) {
	for _, volume := range config.Volumes {
		if found, err := files.Resolve(volume, tree.Lookup{}); errors.Is(err, tree.ErrNotExist) || err == nil && found.Node.Origin == madeByBuildah {
			dirs = append(dirs, found.Path)
		}
	}
	return dirs
}
