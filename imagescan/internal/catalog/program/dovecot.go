package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// dovecot gives its sockets to two accounts of its own, unless it is set up to run with no root.
func dovecot(p *proc.Process) {
	flags, operands := getopt(p, "c= i=")
	config, ok := reader{parse: conf.Lines, include: includes("!include", "!include_try")}.loadAny(p, flags.Last("c").Or("/etc/dovecot/dovecot.conf").Value())
	switch {
	case !ok || len(operands) > 0:
	case config.Has("default_login_user"):
		evidence.General(p)
	default:
		p.Blind(model.BlindProgram, "Dovecot's services were not followed")
		p.Serve()
		needRoot(p, "Fatal: fchown() failed for /run/dovecot/login: Operation not permitted")
	}
}
