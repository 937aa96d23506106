package imagescan

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// The errors of Identify, for a USER that is a name.
var (
	// ErrNoUser means that the image has no such user, so no container is created.
	ErrNoUser = account.ErrNoUser
	// ErrUnreadUser means that the user may come from a base image or an installer that was not read.
	ErrUnreadUser = account.ErrUnreadUser
)

// Identify says who a process would be in this image, as CRI-O sets it up.
func (img *Image) Identify(process model.Process) (model.Identity, error) {
	process.Env = slices.DeleteFunc(slices.Clone(process.Env), func(v model.Variable) bool { return v.Name != "HOME" })
	known := img.traces.identities.Get(img.changed.then(event{Process: &process}), func() (found identified) {
		found.identity, found.err = account.Identify(img.files, img.config, process)
		return found
	})
	known.identity.Groups = slices.Clone(known.identity.Groups)
	return known.identity, known.err
}

type identified struct {
	identity model.Identity
	err      error
}
