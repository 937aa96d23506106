package evidence

import (
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// usePrivilege follows the calls that need an account or a capability, and reports whether c is one.
func (s scope) usePrivilege(c callee, args arguments) bool {
	p, first, line := s.p, args.get(0, ""), s.step(c.line).Text
	var err error
	switch name := c.last(); {
	case name == "getuser" && p.Getenv("USER")+p.Getenv("LOGNAME") != "":
	case name == "getpwuid", name == "userInfo", name == "getuser":
		_, err = p.LookupSelf()
	case name == "setuid", name == "seteuid", name == "setreuid", name == "setresuid":
		if !p.Can("SETUID") && first != strconv.Itoa(int(p.UID())) {
			err = p.Fork().SwitchUser(first)
		}
	case name == "setgroups", name == "initgroups", name == "setgid", name == "setegid":
		gid, isNumber := account.ID(first)
		if !p.Can("SETGID") && (strings.HasSuffix(name, "groups") || isNumber && gid != p.GID()) {
			err = p.Deny(model.Fault{Kind: model.FaultSwitchUser, Action: "set its groups", Capabilities: []string{"SETGID", "SETUID"}})
		}
	case c.name == "os.chroot":
		err = p.Capable("SYS_CHROOT", "change the root directory")
	case c.name == "os.nice" && strings.Contains(line, "nice(-"):
		err = p.Capable("SYS_NICE", "raise its priority")
	case name == "socket" && strings.Contains(line, "SOCK_RAW") && !strings.Contains(line, "AF_NETLINK"):
		err = p.Capable("NET_RAW", "open a raw socket")
	default:
		return false
	}
	s.need(err, c.line)
	return true
}
