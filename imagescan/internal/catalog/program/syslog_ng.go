package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var syslogNGPort = lazy.Regexp(`^source\b.*\bport\(\s*"?(\d+)`)

// syslogNG needs its persistent state. Of its configuration, only a source on one line is understood.
func syslogNG(p *proc.Process) {
	p.Serve()
	p.Blind(model.BlindProgram, "of the configuration of syslog-ng, only sources on one line were read")
	flags, _ := getopt(p, "cfgfile|f= persist-file|R= pidfile|p= control|c= user|u= group|g= chroot|C= caps= fd-limit= process-mode= worker-threads=")
	config, ok := reader{parse: conf.Lines, log: "Error opening configuration file; filename='{path}', error='{error} ({errno})'"}.
		loadAny(p, flags.Last("cfgfile").Or("/etc/syslog-ng/syslog-ng.conf").Value())
	if !ok {
		return
	}
	state := flags.Last("persist-file")
	if p.IsDir("/var/lib/syslog-ng") {
		state = state.Or("/var/lib/syslog-ng/syslog-ng.persist")
	}
	replacedFile(p, state, "Error creating persistent state file; filename='{path}-', error='{error} ({errno})'")
	for _, s := range config {
		listen(p, s.With(operand(syslogNGPort.FindStringSubmatch(s.Step.Text), 1)), "Error binding socket; addr='AF_INET(0.0.0.0:{port})', error='{error} ({errno})'")
	}
}
