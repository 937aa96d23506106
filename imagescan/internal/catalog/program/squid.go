package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// squid does without cache.log, but not without its access log.
func squid(p *proc.Process) {
	flags, _ := getopt(p, "f= a= d= l= n= u=")
	file := flags.Last("f").Or(cmp.Or(firstExisting(p, installPrefix(p)+"/etc/squid.conf"), "/etc/squid/squid.conf"))
	config, ok := reader{
		parse: conf.Lines, include: includes("include"), log: "FATAL: Unable to open configuration file: {path}: ({errno}) {error}",
	}.load(p, file)
	if !ok {
		return
	}
	pid, logs, user := "/run/squid.pid", "/var/log/squid", "squid"
	if fromDebian(p, "squid-common") {
		user = "proxy"
	} else if prefix := installPrefix(p); prefix != "/usr" {
		pid, logs, user = prefix+"/var/run/squid.pid", prefix+"/var/logs", "nobody"
	}
	scratchFile(p, unless(config.Last("pid_filename").Or(pid), "none"), "FATAL: failed to open {path}: ({errno}) {error}")
	if !flags.Has("z") {
		for _, s := range config.All("http_port", "https_port") {
			listen(p, s, "FATAL: Unable to open HTTP Socket")
		}
	}
	dropRoot(p, config.Last("cache_effective_user").Or(user))
	for _, s := range config.All("cache_dir") {
		ownTree(p, s.With(s.Arg(1)), model.UseScratch, "FATAL: Failed to make swap directory {path}: ({errno}) {error}")
	}
	if flags.Has("z") {
		return
	}
	for _, s := range config.AllOr("access_log", logs+"/access.log") {
		if name := strings.TrimPrefix(strings.TrimPrefix(s.Value(), "daemon:"), "stdio:"); path.IsAbs(name) {
			scratchFile(p, s.With(name), "FATAL: Cannot open '{path}' for writing.")
		}
	}
}
