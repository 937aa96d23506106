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
	meta.Unsettle()
	meta.UID, meta.GID, meta.OwnerSet, meta.GroupSet = o.uid, o.gid, o.knownUser, o.knownGroup
	meta.Settle()
}

func isOctal(chmod string) bool {
	_, err := strconv.ParseUint(chmod, 8, 12)
	return err == nil
}

// parseChmod reads the value of --chmod, octal or symbolic. It gives nil for none.
func parseChmod(spec string) (command.ModeChange, error) {
	if spec == "" {
		return nil, nil
	}
	if mode, err := strconv.ParseUint(spec, 8, 12); err == nil { // unlike chmod, it clears a directory's setgid
		return func(model.Mode, bool) model.Mode { return model.Mode(mode) }, nil
	}
	change, ok := command.ParseMode(spec, 0)
	if !ok {
		return nil, fmt.Errorf("--chmod=%s is not a mode", spec)
	}
	return change, nil
}
