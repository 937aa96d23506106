package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// dnsmasq changes its user only as root, and otherwise does without its PID file.
func dnsmasq(p *proc.Process) {
	flags, _ := getopt(p, "conf-file|C= conf-dir|7= port|p= log-facility|8= dhcp-range|F= dhcp-leasefile|l= no-daemon|d user|u= group|g= "+
		"server|S= address|A= interface|i= listen-address|a= cache-size|c= resolv-file|r= addn-hosts|H= pid-file|x=")
	r := reader{parse: conf.INI, log: "dnsmasq: cannot read {path}: {error}", include: dnsmasqInclude}
	config, ok := r.load(p, unless(flags.Last("conf-file").Or(firstExisting(p, "/etc/dnsmasq.conf")), "-"))
	if !ok {
		return
	}
	// The file is read after the flags, and wins.
	config = append(r.resolve(p, flags.Where(func(s conf.Setting) bool { return s.Name != "conf-file" })), config...)
	listen(p, config.Last("port").Or("53"), "dnsmasq: failed to create listening socket for port {port}: {error}")
	if log := config.Last("log-facility"); strings.Contains(log.Value(), "/") {
		scratchFile(p, log, "dnsmasq: cannot open log {path}: {error}")
	}
	if dhcp := config.Last("dhcp-range"); dhcp.Set() {
		listen(p, dhcp.With("67"), "dnsmasq: failed to bind DHCP server socket: {error}")
		p.Need(p.Capable("NET_ADMIN", "serve DHCP"), proc.Note{Step: dhcp.Step, Log: "dnsmasq: process is missing required capability NET_ADMIN"})
		need(p, config.Last("dhcp-leasefile").Or("/var/lib/misc/dnsmasq.leases"), (*proc.Process).Touch,
			proc.Note{Use: model.UseData, Log: "dnsmasq: cannot open or create lease file {path}: {error}"})
	}
	if !flags.Has("no-daemon") {
		dropRoot(p, config.Last("user").Or("nobody"))
	}
}

func dnsmasqInclude(s conf.Setting) []string {
	parts := strings.Split(s.Value(), ",")
	switch {
	case s.Name == "conf-file":
		return parts[:1]
	case s.Name != "conf-dir":
		return nil
	case strings.HasPrefix(operand(parts, 1), "*"):
		return []string{path.Join(parts[:2]...)}
	}
	return []string{parts[0] + "/*"}
}
