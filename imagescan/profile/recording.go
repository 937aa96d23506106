package profile

import (
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Recording says of which container a profile was recorded. Such a profile adds
// to what is known of its program, where one that is written by hand replaces that.
type Recording struct {
	// Image is the repository, or for a Local image the name of its file or directory.
	Image string `yaml:"image,omitempty"`
	// Local is true if the image was read from disk, so that its later builds may have any name.
	Local bool `yaml:"local,omitempty"`
	// Subcommand is the word that followed the program, or its script: "serve".
	Subcommand string `yaml:"subcommand,omitempty"`
}

// Fit says how well a recording's image fits another: 0 for not at all, and more for better.
func (r *Recording) Fit(image model.ImageName) int {
	switch {
	case r.Image == image.Name:
		return 3
	case path.Base(r.Image) == path.Base(image.Name): // promoted to another registry or project
		return 2
	case r.Local || image.Local:
		return 1
	}
	return 0
}

// IsOf reports whether a recorded profile is of the program that is launched.
func (p *Profile) IsOf(launch model.Launch) bool {
	args := launch.Args[1:]
	if p.Entry() != "" {
		at := slices.IndexFunc(args, func(arg string) bool { return p.IsEntry(arg, launch.Dir) })
		if at < 0 {
			return false
		}
		args = args[at+1:]
	}
	return (len(p.Programs) == 0 || p.IsFor(launch.Called) || p.IsFor(launch.Path)) &&
		(p.Recorded.Subcommand == "" || slices.Contains(args, p.Recorded.Subcommand))
}
