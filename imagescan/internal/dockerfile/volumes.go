package dockerfile

import (
	"errors"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// madeByBuildah is the origin of a VOLUME directory that the image lacks. BuildKit leaves
// it for the runtime, which makes it for the process. Buildah makes it for root.
var madeByBuildah = &model.Origin{Instruction: "a VOLUME without a directory"}

// makeVolumes makes the missing VOLUME directories, if the build follows one of the tools that do so at this point.
func (s *state) makeVolumes(tools ...tool) {
	for _, dir := range MissingVolumes(s.Files, s.Config) {
		if s.Files.At(dir) == nil && s.builtBy(tools...) {
			s.Files.Put(dir, tree.Meta{Type: model.Directory, Mode: 0o755, Origin: madeByBuildah})
		}
	}
}

// MissingVolumes lists the VOLUME directories that no layer and no instruction has made.
func MissingVolumes(files *tree.Tree, config model.Config) (dirs []string) {
	for _, volume := range config.Volumes {
		if found, err := files.Resolve(volume, tree.Lookup{}); errors.Is(err, tree.ErrNotExist) || err == nil && IsMissingVolume(found.Node) {
			dirs = append(dirs, found.Path)
		}
	}
	return dirs
}

// IsMissingVolume reports whether a directory is there only because Buildah makes a VOLUME's.
func IsMissingVolume(node *tree.Node) bool { return node != nil && node.Origin == madeByBuildah }
