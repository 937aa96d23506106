package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// named does without its PID file. When it cannot bind, it stays up and answers nobody.
func named(p *proc.Process) {
	flags, _ := getopt(p, "c= u= p= t= d= n= L= U= S=")
	if jail := flags.Last("t"); jail.Set() {
		p.Need(p.Capable("SYS_CHROOT", "chroot to "+jail.Value()), proc.Note{Log: "named: chroot(): {error}"})
		p.Blind(model.BlindProgram, "what named does after chroot was not followed")
		return
	}
	file := flags.Last("c").Or(cmp.Or(firstExisting(p, "/etc/bind/named.conf"), "/etc/named.conf"))
	// It keeps NET_BIND_SERVICE when it changes its user.
	binder := p.Fork()
	switchUser(p, flags.Last("u"), "named: setgid(): {error}")
	config, ok := reader{parse: conf.CBraces, include: includes("include"), log: "open: {path}: {reason}"}.load(p, file)
	if !ok {
		return
	}
	options := config.Inside("options")
	dir := options.Last("directory").Or(".")
	need(p, dir, (*proc.Process).CreateIn, proc.Note{Use: model.UseScratch, Log: "directory '{path}' is not writable"})
	port := flags.Last("p").Or(options.Last("port").Or("53").Value())
	for _, s := range options.AllOr("listen-on", "any") {
		if s.Is("port") {
			listen(binder, s.With(s.Arg(1)), "no longer listening on 0.0.0.0#{port}: {reason}")
		} else if !s.Block.Has("none") {
			listen(binder, s.With(port.Value()), "no longer listening on 0.0.0.0#{port}: {reason}")
		}
	}
	if flags.Has("g") { // everything goes to standard error
		return
	}
	for _, s := range config.Inside("logging").Inside("channel").All("file") {
		scratchFile(p, under(dir.Value(), s), "isc_stdio_open '{path}' failed: {reason}")
	}
}
