package account

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// The ways in which a USER that is a name gives no identity.
var (
	ErrNoUser     = errors.New("is not in /etc/passwd")
	ErrUnreadUser = errors.New("is not among the accounts that could be read")
)

// Identify works out who a process is, as CRI-O does: the group half of USER is
// discarded, and a UID without a passwd entry gets group 0.
func Identify(files *tree.Tree, config model.Config, process model.Process) (model.Identity, error) {
	table := Load(files)
	name, _, _ := strings.Cut(config.User, ":")
	if process.UID != nil {
		name = Decimal(uint32(*process.UID))
	}
	name = cmp.Or(name, "0")
	uid, ok := table.UID(name)
	if !ok {
		return model.Identity{}, table.missing(name)
	}
	user, listed := table.User(name)
	id := model.Identity{UID: int64(uid), GID: int64(user.GID), Name: user.Name, Home: cmp.Or(user.Home, "/")}
	if process.GID != nil {
		id.GID = *process.GID
	}
	id.Groups = append([]int64{id.GID}, process.Groups...)
	if listed && !process.StrictGroups {
		for _, gid := range table.Memberships(user.Name) {
			id.Groups = append(id.Groups, int64(gid))
		}
	}
	slices.Sort(id.Groups)
	id.Groups = slices.Compact(id.Groups)
	if home, ok := explicitHome(config, process); ok {
		id.Home = home
	}
	if !listed && injectable(files, PasswdFile, uid, process.Mounts) {
		id.Injected = true
		if endsLine(files, PasswdFile) {
			id.Name = Decimal(uid)
		}
	}
	return id, nil
}

// Builder works out who runs a RUN line. Unlike CRI-O, a builder honours the
// group half of USER.
func Builder(files *tree.Tree, userAndGroup string) (model.Identity, error) {
	var process model.Process
	if _, group, _ := strings.Cut(userAndGroup, ":"); group != "" {
		table := Load(files)
		gid, ok := table.GID(group)
		if !ok {
			return model.Identity{}, table.missing(group)
		}
		process.GID, process.StrictGroups = new(int64(gid)), true
	}
	id, err := Identify(files, model.Config{User: userAndGroup}, process)
	if id.Injected {
		id.Name, id.Injected = "", false
	}
	return id, err
}

func (t Table) missing(name string) error {
	if t.Partial {
		return fmt.Errorf("USER %s %w", name, ErrUnreadUser)
	}
	return fmt.Errorf("USER %s %w", name, ErrNoUser)
}

func explicitHome(config model.Config, process model.Process) (string, bool) {
	for _, v := range slices.Backward(process.Env) {
		if v.Name == "HOME" {
			return v.Value, !v.Unknown
		}
	}
	for _, v := range slices.Backward(config.Env) {
		if home, ok := strings.CutPrefix(v, "HOME="); ok {
			return home, true
		}
	}
	return "", false
}

// injectable mirrors CRI-O, which leaves alone a file that the container could
// edit for itself. A file that was not read is taken to be the usual 0644.
func injectable(files *tree.Tree, name string, uid uint32, mounts []model.Mount) bool {
	for _, mount := range mounts {
		if at := path.Clean(mount.Path); at == "/etc" || at == name {
			return false
		}
	}
	found, err := files.Resolve(name, tree.Lookup{})
	if err != nil {
		return errors.Is(err, tree.ErrUnknown)
	}
	if content, err := found.Node.Read(); err == nil && len(content) == 0 {
		return false
	}
	mode := found.Node.Mode
	return mode&0o022 == 0 && (found.Node.UID != uid || mode&0o200 == 0)
}

// endsLine is false for a file whose last line would swallow an added entry.
func endsLine(files *tree.Tree, name string) bool {
	content, err := files.ReadFile(name)
	return err != nil || strings.HasSuffix(string(content), "\n")
}

// Inject adds to files the passwd and group entries that CRI-O adds for id.
func Inject(files *tree.Tree, id model.Identity, mounts []model.Mount) {
	uid, gid := uint32(id.UID), uint32(id.GID)
	if id.Injected {
		name := Decimal(uid)
		appendLine(files, PasswdFile, User{Name: name, UID: uid, Comment: name + " user", Home: id.Home, Shell: "/sbin/nologin"}.String())
	}
	if _, listed := Load(files).GroupByID(gid); !listed && injectable(files, GroupFile, uid, mounts) {
		appendLine(files, GroupFile, Group{Name: Decimal(gid), GID: gid}.String())
	}
}

func appendLine(files *tree.Tree, name, line string) {
	found, err := files.Resolve(name, tree.Lookup{})
	if err != nil {
		return
	}
	content, err := found.Node.Read()
	files.Update(found.Path, func(meta *tree.Meta) {
		text := string(content) + line + "\n"
		meta.Content, meta.Size = tree.Text(text), int64(len(text))
		meta.Unsettled = meta.Unsettled || err != nil
	})
}
