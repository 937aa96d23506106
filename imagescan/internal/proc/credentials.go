package proc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// UID is the effective user ID.
func (p *Process) UID() uint32 { return p.creds.UID }

// GID is the effective group ID.
func (p *Process) GID() uint32 { return p.creds.GID }

// Groups lists the process's groups, the effective one first.
func (p *Process) Groups() []uint32 {
	others := slices.DeleteFunc(slices.Clone(p.creds.Groups), func(gid uint32) bool { return gid == p.creds.GID })
	return append([]uint32{p.creds.GID}, others...)
}

// IsRoot reports whether the effective UID is 0, which alone gives no capability.
func (p *Process) IsRoot() bool { return p.creds.UID == 0 }

// Can reports whether the process has an effective capability, named without "CAP_".
func (p *Process) Can(capability string) bool { return p.creds.Can(capability) }

// NoNewPrivileges reports whether setuid bits are ignored.
func (p *Process) NoNewPrivileges() bool { return p.creds.NoNewPrivileges }

// Capable is any call that needs a capability. The action completes "cannot ...".
func (p *Process) Capable(capability, action string) error {
	if p.Can(capability) {
		return nil
	}
	return p.Deny(model.Fault{Kind: model.FaultCapability, Action: action, Capabilities: []string{capability}})
}

// Bind listens on a port, and marks the program as a server. Port 0 is any port.
func (p *Process) Bind(port int) error {
	if p.Serve(); !slices.Contains(p.run.Ports, port) {
		p.run.Ports = append(p.run.Ports, port)
	}
	if port <= 0 || port >= p.run.machine.portFloor || p.Can("NET_BIND_SERVICE") {
		return nil
	}
	return p.Deny(model.Fault{
		Kind: model.FaultBind, Action: fmt.Sprintf("bind port %d", port),
		Port: port, Capabilities: []string{"NET_BIND_SERVICE"},
	})
}

// Listen is Bind for an address as people write it: "80", ":80", "[::]:80" or
// "http://0.0.0.0:80/". An address without a port binds none.
func (p *Process) Listen(address string) error {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address, _, _ = strings.Cut(rest, "/")
	}
	text := address[strings.LastIndexByte(address, ':')+1:]
	if !Known(text) {
		p.Blind(model.BlindValue, "the port that "+p.Name()+" listens on is not known")
	}
	port, _ := strconv.Atoi(text)
	return p.Bind(port)
}

// Accounts returns the users and groups that the C library would see.
func (p *Process) Accounts() account.Table {
	passwd, group := p.Getenv("NSS_WRAPPER_PASSWD"), p.Getenv("NSS_WRAPPER_GROUP")
	if strings.Contains(p.Getenv("LD_PRELOAD"), "nss_wrapper") && passwd != "" && group != "" {
		table := account.LoadFrom(p.run.Files, p.Abs(passwd), p.Abs(group))
		text, _ := p.ReadFile(passwd)
		table.Partial = table.Partial || !Known(text)
		return table
	}
	return account.Load(p.run.Files)
}

// LookupSelf is getpwuid(geteuid()).
func (p *Process) LookupSelf() (account.User, error) {
	table := p.Accounts()
	if user, ok := table.UserByID(p.UID()); ok {
		return user, nil
	}
	standIn := account.User{Name: account.Decimal(p.UID()), UID: p.UID(), GID: p.GID(), Home: p.Getenv("HOME")}
	if table.Partial && (p.run.machine.Identity.Injected || p.Building() || p.Getenv("NSS_WRAPPER_PASSWD") != "") {
		return standIn, nil
	}
	fault := model.Fault{Kind: model.FaultNoAccount, Action: "find UID " + standIn.Name + " in /etc/passwd", Path: account.PasswdFile}
	if found, err := p.run.Files.Resolve(account.PasswdFile, tree.Lookup{}); err == nil {
		fault.Blocker = p.describe(found.Path, found.Node)
	}
	return standIn, p.Deny(fault)
}

// SwitchUser is setgroups, setgid and setuid, to "user" or "user:group" by name
// or number. Like setgroups it needs SETGID even where nothing would change; a
// program that first compares UIDs should do the same. After a waived denial the
// process stays who it was, as it will once the fault is fixed.
func (p *Process) SwitchUser(userAndGroup string) error {
	name, group, _ := strings.Cut(userAndGroup, ":")
	if !p.Can("SETGID") || !p.Can("SETUID") {
		err := p.Deny(model.Fault{
			Kind: model.FaultSwitchUser, Action: "switch to user " + name, Capabilities: []string{"SETGID", "SETUID"},
		})
		// A script that runs itself again until it is that user must get there.
		if again := p.switched == userAndGroup; err != nil || !again {
			p.switched = userAndGroup
			return err
		}
	}
	table := p.Accounts()
	user, _ := table.User(name)
	uid, okUser := table.UID(name)
	gid, okGroup := table.GID(group)
	groups := []uint32{gid}
	if group == "" {
		gid, okGroup, groups = user.GID, true, append(table.Memberships(user.Name), user.GID)
	}
	switch {
	case okUser && okGroup:
		p.Become(uid, gid, groups)
		return nil
	case table.Partial || !Known(userAndGroup):
		p.Blind(model.BlindFile, "user "+userAndGroup+" is not among the accounts that could be read")
		p.guessing = true
		return nil
	}
	return &pathError{path: name, err: account.ErrNoUser}
}

// Become changes the process's IDs without a check.
func (p *Process) Become(uid, gid uint32, groups []uint32) {
	p.creds = p.creds.Become(uid, gid, groups)
}

// RealUID is who started the program, whatever its setuid bit.
func (p *Process) RealUID() uint32 { return p.creds.RealUID }

// BecomeRoot is the effect of a setuid bit, for a file that is known to have one but was not read.
func (p *Process) BecomeRoot() { p.creds = p.creds.AfterExec(tree.Meta{Mode: model.Setuid}) }

// HasNoOwnAccount reports whether the real UID is one that the image's authors made no account for.
func (p *Process) HasNoOwnAccount() bool {
	id := p.run.machine.Identity
	return int64(p.creds.RealUID) == id.UID && (id.Injected || id.Name == "") && !p.Building()
}

// AsImageUser returns this process as it would be under the image's own USER, to
// compare what the two are allowed. It returns nil if that USER is not known.
func (p *Process) AsImageUser() *Process {
	id, err := p.run.machine.ImageUser()
	if err != nil {
		return nil
	}
	other := p.Fork()
	other.creds = kernel.NewCredentials(id, nil, true)
	return other
}

// Guessing reports whether the process is a user whose IDs are not known.
func (p *Process) Guessing() bool { return p.guessing }

// describeSelf gives the lines of /proc/self/status that say who the process is.
func (p *Process) describeSelf() string {
	p.DependsOnUser()
	capabilities := Unknown
	if !slices.ContainsFunc(p.creds.Bounding, p.Can) {
		capabilities = strings.Repeat("0", 16)
	}
	ids := func(id uint32) string { return strings.Repeat("\t"+account.Decimal(id), 4) }
	return "Uid:" + ids(p.UID()) + "\nGid:" + ids(p.GID()) + "\nCapEff:\t" + capabilities + "\n"
}
