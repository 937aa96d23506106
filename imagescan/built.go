package imagescan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/imagescan/internal/image/history"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Platform is what a built image runs on: "linux/amd64". It is empty for a Dockerfile.
func (img *Image) Platform() string { return img.platform }

// Layers lists the layers that were read, base first, each with its digest and
// the instruction that made it.
func (img *Image) Layers() []model.Origin {
	return slices.DeleteFunc(slices.Clone(img.history), func(step model.Origin) bool { return step.Digest == "" })
}

// FromConfig makes an image whose files are all unknown, from its configuration
// alone: the JSON that a registry serves, or an OpenShift Image's
// dockerImageMetadata. The gap says why the layers were not read.
func FromConfig(digest string, config []byte, gap string) (*Image, error) {
	parsed, err := source.ParseConfig(config)
	if err != nil {
		return nil, err
	}
	img := &Image{digest: digest, files: tree.New(), gap: cmp.Or(gap, "its layers were not read"), traces: newTraces()}
	img.platform = (&source.Image{Config: parsed}).Platform().String()
	img.setHistory(parsed.History, nil)
	img.setConfig(parsed.Config)
	img.files.Update("/", func(root *tree.Meta) { root.Unlisted = &model.Origin{Instruction: "layers that were not read"} })
	return img, nil
}

// describe returns all of a built image but its files.
func describe(found *source.Image) *Image {
	img := &Image{digest: found.Digest.String(), index: found.Index, platform: found.Platform().String(), traces: newTraces()}
	for _, diffID := range found.Config.RootFS.DiffIDs {
		img.diffIDs = append(img.diffIDs, diffID.String())
	}
	img.setHistory(found.Config.History, found.Manifest.Layers)
	img.setConfig(found.Config.Config)
	return img
}

// setHistory pairs steps with layers. History is optional, and squashing tools
// leave it wrong; where the counts differ, no step is credited with any layer.
func (img *Image) setHistory(steps []v1.History, layers []v1.Descriptor) {
	claimed := 0
	for _, step := range steps {
		if !step.EmptyLayer {
			claimed++
		}
	}
	paired := 0
	add := func(createdBy string, hasLayer bool) {
		origin := model.Origin{Instruction: history.Shorten(createdBy)}
		if hasLayer {
			origin.Layer, origin.Digest = paired+1, layers[paired].Digest.String()
			paired++
			if history.OnlyConfigures(createdBy) { // Buildah, unless it caches layers, gives a whole stage's files to its last step
				origin.Instruction = "the steps before " + origin.Instruction
			}
		}
		img.history, img.createdBy = append(img.history, origin), append(img.createdBy, createdBy)
	}
	for _, step := range steps {
		add(step.CreatedBy, !step.EmptyLayer && claimed == len(layers))
	}
	for paired < len(layers) {
		add("", true)
	}
}

func (img *Image) setConfig(config v1.Config) {
	img.config = model.Config{
		User: config.User, Entrypoint: config.Entrypoint, Cmd: config.Cmd, Env: config.Env, WorkingDir: config.WorkingDir,
		Volumes: slices.Sorted(maps.Keys(config.Volumes)), Ports: slices.Sorted(maps.Keys(config.ExposedPorts)),
		Shell: config.Shell, OnBuild: config.OnBuild,
	}
	img.labels = config.Labels
	if config.User != "" {
		img.config.UserOrigin = img.lastStep("USER")
	}
	if config.WorkingDir != "" {
		img.config.WorkingDirOrigin = img.lastStep("WORKDIR")
	}
	if len(config.Entrypoint) > 0 {
		img.config.CommandOrigin = img.lastStep("ENTRYPOINT")
	} else if len(config.Cmd) > 0 {
		img.config.CommandOrigin = img.lastStep("CMD")
	}
}

func (img *Image) lastStep(keyword string) model.Origin {
	for _, step := range slices.Backward(img.history) {
		if strings.HasPrefix(step.Instruction, keyword+" ") {
			return step
		}
	}
	return model.Origin{}
}
