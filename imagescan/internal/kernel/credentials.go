// Package kernel holds the rules of Linux, the runtime and the kubelet that decide
// who may do what to a file tree: credentials, permission checks, mounts and volumes.
// It knows no program and no repair.
package kernel

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Credentials are who a process is to the kernel. The slices are shared, and never changed.
type Credentials struct {
	UID, GID             uint32 // effective
	RealUID              uint32 // the UID before any setuid bit
	Groups               []uint32
	Bounding             []string
	permitted, effective []string
	NoNewPrivileges      bool
}

// NewCredentials are those of a first process, which holds its whole bounding set until it runs a program.
func NewCredentials(id model.Identity, capabilities []string, noNewPrivileges bool) Credentials {
	c := Credentials{
		UID: uint32(id.UID), RealUID: uint32(id.UID), GID: uint32(id.GID), NoNewPrivileges: noNewPrivileges,
		permitted: capabilities, effective: capabilities, Bounding: capabilities,
	}
	for _, gid := range id.Groups {
		c.Groups = append(c.Groups, uint32(gid))
	}
	return c
}

// Can reports whether a capability is effective.
func (c Credentials) Can(capability string) bool { return slices.Contains(c.effective, capability) }

// InGroup counts the primary group too.
func (c Credentials) InGroup(gid uint32) bool { return c.GID == gid || slices.Contains(c.Groups, gid) }

// Allowed mirrors generic_permission: only the first class that matches counts.
func (c Credentials) Allowed(node *tree.Node) model.Access {
	bits := node.Mode
	switch {
	case c.UID == node.UID:
		bits >>= 6
	case c.InGroup(node.GID):
		bits >>= 3
	}
	access := model.Access(bits & 7)
	if c.Can("DAC_OVERRIDE") {
		access |= model.Read | model.Write
		if node.IsDir() || node.Mode&0o111 != 0 {
			access |= model.Execute
		}
	}
	if c.Can("DAC_READ_SEARCH") {
		access |= model.Read
		if node.IsDir() {
			access |= model.Execute
		}
	}
	return access
}

// Owns reports whether the calls that are left to a file's owner are allowed.
func (c Credentials) Owns(node *tree.Node) bool { return c.UID == node.UID || c.Can("FOWNER") }

// AfterExec mirrors cap_bprm_creds_from_file, with empty inheritable and ambient sets.
func (c Credentials) AfterExec(file tree.Meta) Credentials {
	before := c.permitted
	if !c.NoNewPrivileges {
		if file.Mode&model.Setuid != 0 {
			c.UID = file.UID
		}
		if file.Mode&model.Setgid != 0 {
			c.GID = file.GID
		}
	}
	c.permitted, c.effective = nil, nil
	switch {
	case c.UID == 0:
		c.permitted = c.Bounding
	case file.Caps != nil:
		c.permitted = intersect(file.Caps.Permitted, c.Bounding)
	}
	if c.NoNewPrivileges {
		c.permitted = intersect(c.permitted, before)
	}
	if c.UID == 0 || file.Caps != nil && file.Caps.Effective {
		c.effective = c.permitted
	}
	return c
}

func intersect(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// Bounds says what an Unsettled entry is sure to allow, and what it may allow.
func (c Credentials) Bounds(node *tree.Node) (sure, possible model.Access) {
	const all = model.Read | model.Write | model.Execute
	sure = all
	least, most := node.Mode&node.Known(), node.Mode|^node.Known()
	packaged := func(gid uint32) bool { return gid != 0 && gid <= tree.HighestPackagedID }
	if node.Packaged && !node.GroupSet && !packaged(c.GID) && !slices.ContainsFunc(c.Groups, packaged) {
		most &^= 0o020
	}
	class := func(shift int, applies bool) {
		if applies {
			sure, possible = sure&model.Access(least>>shift), possible|model.Access(most>>shift)&all
		}
	}
	owner, member := node.OwnerSet && node.UID == c.UID, node.GroupSet && c.InGroup(node.GID)
	class(6, owner || !node.OwnerSet && c.UID <= tree.HighestPackagedID)
	class(3, !owner && (member || !node.GroupSet))
	class(0, !owner && !member)
	return sure, possible
}

// Become changes the IDs. Leaving UID 0 drops every capability.
func (c Credentials) Become(uid, gid uint32, groups []uint32) Credentials {
	if c.UID == 0 && uid != 0 {
		c.permitted, c.effective = nil, nil
	}
	c.UID, c.RealUID, c.GID, c.Groups = uid, uid, gid, groups
	return c
}
