package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// pgbouncer does without its Unix socket while it listens on TCP.
func pgbouncer(p *proc.Process) {
	flags, operands := getopt(p, "user|u=")
	config, ok := reader{parse: conf.INI, log: `ERROR could not load file "{path}": {error}`, include: func(s conf.Setting) []string {
		if name, ok := strings.CutPrefix(s.Name, "%include "); ok {
			return []string{strings.TrimSpace(name)}
		}
		return nil
	}}.load(p, value(operand(operands, 0)))
	if !ok {
		return
	}
	config = append(config.In("pgbouncer", ""), flags...)
	switchUser(p, config.Last("user"), "FATAL failed to assume identity of user: {error}")
	if !refuseRoot(p, "FATAL PgBouncer should not run as root") {
		return
	}
	scratchFile(p, config.Last("logfile"), "FATAL Cannot open logfile: '{path}': {error}")
	if users := config.Last("auth_file"); p.Exists(users.Value()) && users.Set() {
		_, err := p.Open(users.Value())
		p.Need(err, proc.Note{Step: users.Step, Log: "ERROR could not open auth_file {path}: {error}", Doubt: "PgBouncer starts, but knows none of its users"})
	}
	listen(p, config.Last("listen_port").Or("6432"), "FATAL failed to listen on any address in listen_addr list")
	replacedFile(p, config.Last("pidfile"), "FATAL could not open pidfile '{path}': {error}")
}
