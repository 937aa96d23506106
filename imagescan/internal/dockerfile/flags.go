package dockerfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// owner is the value of --chown. A name may be one that an installer added.
type owner struct {
	uid, gid              uint32
	knownUser, knownGroup bool
}

// owner resolves USER[:GROUP]. With no group, a name brings its primary group,
// and a number stands for the group too.
func (s *state) owner(spec string) *owner {
	accounts := account.Load(s.Files)
	user, group, _ := strings.Cut(spec, ":")
	var o owner
	o.uid, o.knownUser = accounts.UID(user)
	_, numeric := account.ID(user)
	switch entry, _ := accounts.User(user); {
	case group != "":
		o.gid, o.knownGroup = accounts.GID(group)
	case numeric:
		o.gid, o.knownGroup = o.uid, true
	default:
		o.gid, o.knownGroup = entry.GID, o.knownUser
	}
	// Builders know root without a passwd file.
	o.knownUser, o.knownGroup = o.knownUser || user == "root" || user == "", o.knownGroup || group == "root" || spec == "root"
	return &o
}

func (o *owner) applyTo(meta *tree.Meta) {
	meta.ModeSet = meta.ModeSet || !meta.Unsettled
	meta.UID, meta.GID, meta.OwnerSet, meta.GroupSet, meta.Unsettled = o.uid, o.gid, o.knownUser, o.knownGroup, true
	Settle(meta)
}

func isOctal(chmod string) bool {
	_, err := strconv.ParseUint(chmod, 8, 12)
	return err == nil
}

// parseChmod reads the value of --chmod, octal or symbolic. It gives nil for none.
func parseChmod(spec string) (func(tree.Meta) model.Mode, error) {
	if spec == "" {
		return nil, nil
	}
	if mode, err := strconv.ParseUint(spec, 8, 12); err == nil { // unlike chmod, it clears a directory's setgid
		return func(tree.Meta) model.Mode { return model.Mode(mode) }, nil
	}
	change, ok := command.ParseMode(spec, 0)
	if !ok {
		return nil, fmt.Errorf("--chmod=%s is not a mode", spec)
	}
	return func(meta tree.Meta) model.Mode { return change(meta.Mode, meta.Type == model.Directory) }, nil
}
