package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// tinyproxy logs to syslog when it cannot write its log file.
func tinyproxy(p *proc.Process) {
	flags, _ := getopt(p, "c=")
	file := flags.Last("c").Or(cmp.Or(firstExisting(p, installPrefix(p)+"/etc/tinyproxy/tinyproxy.conf"), "/etc/tinyproxy/tinyproxy.conf"))
	config, ok := reader{parse: conf.Lines, log: `tinyproxy: Could not open config file "{path}".`}.load(p, file)
	if !ok {
		return
	}
	listen(p, config.Last("Port"), "tinyproxy: Could not create listening sockets.")
	scratchFile(p, config.Last("PidFile"), "tinyproxy: Could not create file {path}: {error}")
	dropRoot(p, config.Last("User"))
}
