// Package account reads /etc/passwd and /etc/group, and works out from them who
// a container runs as.
package account

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/internal/memo"
)

// The files that hold the accounts.
const (
	PasswdFile = "/etc/passwd"
	GroupFile  = "/etc/group"
)

// User is a line of /etc/passwd.
type User struct {
	Name                 string
	UID, GID             uint32
	Comment, Home, Shell string
}

// String gives the user's line, without a newline.
func (u User) String() string {
	return fmt.Sprintf("%s:x:%d:%d:%s:%s:%s", u.Name, u.UID, u.GID, u.Comment, u.Home, u.Shell)
}

// Group is a line of /etc/group.
type Group struct {
	Name    string
	GID     uint32
	Members []string
}

// String gives the group's line, without a newline.
func (g Group) String() string {
	return fmt.Sprintf("%s:x:%d:%s", g.Name, g.GID, strings.Join(g.Members, ","))
}

// Table holds an image's accounts, in the order of their files.
type Table struct {
	Users  []User
	Groups []Group
	// Partial is true if there may be accounts that the table does not hold.
	Partial bool
}

// Load reads the accounts of a tree.
func Load(files *tree.Tree) Table { return LoadFrom(files, PasswdFile, GroupFile) }

var parsed memo.Map[[2]string, Table]

// LoadFrom reads accounts from the named files of a tree. The table's lists are shared, and must not be changed.
func LoadFrom(files *tree.Tree, passwdFile, groupFile string) Table {
	passwd, wholePasswd := read(files, passwdFile)
	group, wholeGroup := read(files, groupFile)
	table := parsed.Get([2]string{passwd, group}, func() Table { return Parse(passwd, group) })
	table.Partial = !wholePasswd || !wholeGroup
	if _, ok := table.User("root"); table.Partial && !ok {
		table.Users = append(slices.Clip(table.Users), User{Name: "root", Home: "/root", Shell: "/bin/sh"})
		table.Groups = append(slices.Clip(table.Groups), Group{Name: "root"})
	}
	return table
}

// read also reports whether the text is all there is: an installer that may
// have added files to /etc may have added accounts too.
func read(files *tree.Tree, name string) (text string, whole bool) {
	found, err := files.Resolve(name, tree.Lookup{})
	if err != nil {
		return "", !errors.Is(err, tree.ErrUnknown)
	}
	content, err := found.Node.Read()
	return string(content), err == nil && found.Dir.Unlisted == nil && !found.Node.Unsettled
}

// Parse reads the text of a passwd and a group file, and skips malformed lines.
func Parse(passwd, group string) Table {
	table := Table{Users: slices.Grow([]User(nil), strings.Count(passwd, "\n")), Groups: slices.Grow([]Group(nil), strings.Count(group, "\n"))}
	for line := range strings.Lines(passwd) {
		f := fields(line, 7)
		uid, okUID := ID(f[2])
		gid, okGID := ID(f[3])
		if okUID && okGID {
			table.Users = append(table.Users, User{Name: f[0], UID: uid, GID: gid, Comment: f[4], Home: f[5], Shell: f[6]})
		}
	}
	for line := range strings.Lines(group) {
		f := fields(line, 4)
		if gid, ok := ID(f[2]); ok {
			members := strings.FieldsFunc(f[3], func(r rune) bool { return r == ',' })
			table.Groups = append(table.Groups, Group{Name: f[0], GID: gid, Members: members})
		}
	}
	return table
}

// fields splits a line into n, of which the last has all that is left.
func fields(line string, n int) (all [7]string) {
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
		return all
	}
	for i := range n - 1 {
		all[i], line, _ = strings.Cut(line, ":")
	}
	all[n-1] = line
	return all
}

// ID parses a numeric user or group ID.
func ID(text string) (uint32, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err == nil
}

// Decimal spells an ID.
func Decimal(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// User finds the first user of that name or, for digits, of that UID.
func (t Table) User(nameOrID string) (User, bool) {
	if uid, ok := ID(nameOrID); ok {
		return t.UserByID(uid)
	}
	return first(t.Users, func(u User) bool { return u.Name == nameOrID })
}

// UserByID finds the first user with that UID.
func (t Table) UserByID(uid uint32) (User, bool) {
	return first(t.Users, func(u User) bool { return u.UID == uid })
}

// Group finds the first group of that name or, for digits, of that GID.
func (t Table) Group(nameOrID string) (Group, bool) {
	if gid, ok := ID(nameOrID); ok {
		return t.GroupByID(gid)
	}
	return first(t.Groups, func(g Group) bool { return g.Name == nameOrID })
}

// GroupByID finds the first group with that GID.
func (t Table) GroupByID(gid uint32) (Group, bool) {
	return first(t.Groups, func(g Group) bool { return g.GID == gid })
}

// UID resolves a name, or digits, which need no entry.
func (t Table) UID(nameOrID string) (uint32, bool) {
	if user, ok := t.User(nameOrID); ok {
		return user.UID, true
	}
	return ID(nameOrID)
}

// GID resolves a name, or digits, which need no entry.
func (t Table) GID(nameOrID string) (uint32, bool) {
	if group, ok := t.Group(nameOrID); ok {
		return group.GID, true
	}
	return ID(nameOrID)
}

// Memberships lists the groups that name the user as a member.
func (t Table) Memberships(name string) []uint32 {
	var gids []uint32
	for _, group := range t.Groups {
		if slices.Contains(group.Members, name) {
			gids = append(gids, group.GID)
		}
	}
	return gids
}

// UserName gives a UID's name, or its digits.
func (t Table) UserName(uid uint32) string {
	user, _ := t.UserByID(uid)
	return cmp.Or(user.Name, Decimal(uid))
}

// GroupName gives a GID's name, or its digits.
func (t Table) GroupName(gid uint32) string {
	group, _ := t.GroupByID(gid)
	return cmp.Or(group.Name, Decimal(gid))
}

// Owner spells an owner as ls does: "root:root".
func (t Table) Owner(uid, gid uint32) string { return t.UserName(uid) + ":" + t.GroupName(gid) }

func first[T any](all []T, match func(T) bool) (T, bool) {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i], true
	}
	var none T
	return none, false
}
