package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func postfixDirectory(p *proc.Process, flags conf.Settings) string {
	return flags.Last("c").Or(cmp.Or(p.Getenv("MAIL_CONFIG"), "/etc/postfix")).Value()
}

// postfix is the command that starts and stops the mail system. Its daemons are not followed.
func postfix(p *proc.Process) {
	flags, operands := getopt(p, "c=")
	if !needRoot(p, "postfix: fatal: the postfix command is reserved for the superuser") || !strings.HasPrefix(operand(operands, 0), "start") {
		return
	}
	p.Blind(model.BlindProgram, "Postfix's daemons were not followed")
	services, _ := reader{parse: conf.Lines}.loadAny(p, postfixDirectory(p, flags)+"/master.cf")
	ports := map[string]string{"smtp": "25", "submission": "587", "smtps": "465", "submissions": "465"}
	for _, service := range services.Where(func(s conf.Setting) bool { return s.Arg(0) == "inet" }) {
		listen(p, service.With(cmp.Or(ports[service.Name], service.Name)), "fatal: bind 0.0.0.0 port {port}: {error}")
	}
	switchUser(p, value("postfix"), "fatal: set_ugid: {error}")
}

// postconf replaces main.cf if it is given a parameter to set or to remove.
func postconf(p *proc.Process) {
	flags, operands := getopt(p, "c= o= C=")
	if flags.Has("e", "X", "#") || slices.ContainsFunc(operands, func(arg string) bool { return strings.Contains(arg, "=") }) {
		need(p, value(postfixDirectory(p, flags)+"/main.cf"), createBeside, proc.Note{Log: "postconf: fatal: open {path}/main.cf.tmp: {error}"})
	}
}
