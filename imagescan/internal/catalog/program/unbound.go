package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// unbound does without its PID file and its log file. It changes its user even
// when it is not root, unless the name is empty.
func unbound(p *proc.Process) {
	flags, _ := getopt(p, "c=")
	file := flags.Last("c").Or(cmp.Or(firstExisting(p, installPrefix(p)+"/etc/unbound/unbound.conf"), "/etc/unbound/unbound.conf"))
	config, ok := reader{parse: conf.Lines, include: includes("include:", "include-toplevel:"), log: "error: Could not open {path}: {error}"}.load(p, file)
	if !ok {
		return
	}
	const bindFailed = "error: can't bind socket: {error} for 0.0.0.0 port {port}"
	for _, s := range config.AllOr("interface:", "localhost") {
		if _, port, ok := strings.Cut(s.Value(), "@"); ok {
			listen(p, s.With(port), bindFailed)
		} else {
			listen(p, config.Last("port:").Or("53"), bindFailed)
		}
	}
	if control := config.Last("control-interface:"); config.Last("control-enable:").On() && path.IsAbs(control.Value()) {
		socket(p, control, "error: Cannot bind local socket {path} ({error})")
	}
	jail := config.Last("chroot:")
	need(p, jail, func(p *proc.Process, dir string) error { return p.Capable("SYS_CHROOT", "chroot to "+dir) },
		proc.Note{Log: "fatal error: unable to chroot to " + jail.Value() + ": {error}"})
	user := config.Last("username:").Or("unbound")
	become(p, user, proc.Note{Log: "fatal error: unable to set group id of " + user.Value() + ": {error}", Repairs: clearUsername(p, config)})
	if anchor := config.Last("auto-trust-anchor-file:"); jail.Value() == "" {
		anchor = under(config.Last("directory:").Or(path.Dir(file.Value())).Value(), anchor)
		readable(p, anchor, "error: unable to open {path} for reading: {error}")
		need(p, anchor, createBeside, proc.Note{
			Use: model.UseData, Log: "fatal error: could not open autotrust file for writing, {path}: {error}",
			Doubt: "Unbound starts, and stops when it first refreshes its trust anchor",
		})
	}
}

// clearUsername offers an empty user name, since dropping the line would bring the default back.
func clearUsername(p *proc.Process, config conf.Settings) []model.Repair {
	const empty = "    username: \"\"\n"
	change, ok := editLine(p, config.Last("username:").Step, func(string) string { return empty })
	if !config.Has("username:") && len(config) > 0 {
		change, ok = editLine(p, config[0].Step, func(line string) string { return "server:\n" + empty + line })
	}
	if !ok {
		return nil
	}
	return []model.Repair{{Summary: "keep the user that the container starts as", Changes: []model.Change{change}}}
}
