package program

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func haproxy(p *proc.Process) {
	flags, more := goFlags(p, "f= p= C= S= n= N= m= L= x=")
	enter(p, flags.Last("C"), "")
	config, ok := haproxyConfig(p, flags, more)
	if !ok {
		return
	}
	for _, s := range config.All("bind") {
		if i := slices.Index(s.Args, "crt"); i > 0 {
			readable(p, under(config.Last("crt-base").Value(), s.With(s.Arg(i+1))), "[ALERT] config : cannot open the file '{path}'.")
		}
	}
	if flags.Has("c") {
		return
	}
	for _, s := range slices.Concat(config.All("bind", "stats"), flags.All("S")) {
		if s.Name != "stats" {
			haproxyBind(p, s)
		} else if s.Is("socket") {
			haproxyBind(p, s.With(s.Arg(1)))
		}
	}
	if flags.Has("W", "Ws", "D") || config.Has("master-worker") || config.Has("daemon") && !flags.Has("db", "d") {
		scratchFile(p, append(config, flags...).Last("pidfile", "p"), "[ALERT] [haproxy.main()] Cannot create pidfile {path}")
	}
	jail := config.Last("chroot")
	need(p, unless(jail, "auto"), func(p *proc.Process, dir string) error { return p.Capable("SYS_CHROOT", "chroot to "+dir) }, proc.Note{
		Log:     "[ALERT] [haproxy.main()] Cannot chroot(" + jail.Value() + ").",
		Repairs: dropLines(p, "drop chroot: the container confines HAProxy already", jail),
	})
	// A userlist has lines that start with "user" and "group" too.
	ids := config.In("global")
	switchUser(p, ids.Last("user", "uid"), "[ALERT] [haproxy.main()] Cannot set gid.", ids.Last("group", "gid"))
}

// haproxyConfig reads every file and directory that is given, and notes each directive's section.
func haproxyConfig(p *proc.Process, flags conf.Settings, more []string) (conf.Settings, bool) {
	for _, flag := range flags.All("f") {
		more = append(more, flag.Value())
	}
	var config conf.Settings
	for _, name := range more {
		files := []string{name}
		if p.IsDir(name) {
			files, _ = p.Glob(name + "/*.cfg")
		}
		for _, file := range files {
			settings, ok := reader{parse: conf.Lines, log: "[ALERT] config : Could not open configuration file {path} : {error}"}.load(p, value(file))
			if !ok {
				return nil, false
			}
			config = append(config, settings...)
		}
	}
	section := ""
	for i, s := range config {
		if value(s.Name).Is("global", "defaults", "frontend", "backend", "listen", "userlist", "program") {
			section = s.Name
		}
		config[i].Section = section
	}
	return config.Expand(substitute(bracedVariable, p.LookupEnv)), true
}

func haproxyBind(p *proc.Process, s conf.Setting) {
	const log = "[ALERT] Binding: cannot bind socket ({error}) for [{address}]"
	for address := range strings.SplitSeq(s.Value(), ",") {
		kind, rest, found := strings.Cut(address, "@")
		switch {
		case !found:
			rest = address
		case kind == "unix":
			rest = "unix:" + rest
		case value(kind).Is("fd", "abns", "sockpair"):
			continue
		}
		if colon := strings.LastIndexByte(rest, ':'); colon >= 0 && kind != "unix" {
			first, _, _ := strings.Cut(rest[colon:], "-") // of a range of ports
			rest = rest[:colon] + first
		}
		listenOrSocket(p, s.With(rest), log)
	}
}
