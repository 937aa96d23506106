package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var uwsgiVariable = lazy.Regexp(`[$%]\(([\w-]+)\)`)

// uwsgi takes uid only as root.
func uwsgi(p *proc.Process) {
	flags, operands := getopt(p, "ini= yaml|y= socket|s= http= http-socket= https= uwsgi-socket= fastcgi-socket= stats= pidfile= pidfile2= "+
		"safe-pidfile= logto= logto2= daemonize|d= chdir= chown-socket= uid= gid= module|w= wsgi= wsgi-file= plugin= plugins= "+
		"processes|p= workers= threads= callable= virtualenv|H=")
	flags = append(variables(p, "UWSGI_", "-"), flags...)
	file := flags.Last("ini").Or(operand(operands, 0))
	if flags.Has("yaml", "xml", "json", "emperor") || file.Value() != "" && !flags.Has("ini") && path.Ext(file.Value()) != ".ini" {
		evidence.General(p)
		return
	}
	config, ok := reader{parse: conf.INI, include: includes("ini", "include"), log: "open(\"{path}\"): {error} [core/io.c]"}.load(p, file)
	if !ok {
		return
	}
	config = append(config.In("uwsgi"), flags...)
	config = config.Expand(substitute(uwsgiVariable, func(name string) (string, bool) {
		if s := config.Last(name); s.Set() && s.Step.File != "" {
			return s.Value(), !strings.Contains(s.Value(), "%")
		}
		return p.LookupEnv(name)
	})).Expand(strings.NewReplacer("%d", path.Dir(p.Abs(file.Value()))+"/", "%n", proc.Unknown).Replace)
	const openFailed = `open("{path}"): {error} [core/utils.c]`
	for _, name := range []string{"logto", "daemonize", "pidfile"} {
		scratchFile(p, config.Last(name), openFailed)
	}
	enter(p, config.Last("chdir"), "chdir(): {error} [core/uwsgi.c]")
	for _, s := range config.All("socket", "http", "https", "http-socket", "uwsgi-socket", "fastcgi-socket", "stats") {
		uwsgiSocket(p, s, config.Last("chown-socket"))
	}
	dropRoot(p, config.Last("uid"))
	for _, name := range []string{"logto2", "pidfile2", "safe-pidfile"} {
		scratchFile(p, config.Last(name), openFailed)
	}
	if entry := config.Last("wsgi-file", "file"); entry.Set() {
		application(p, nil, func(p *proc.Process) { evidence.Python(p, entry.Value()) })
	} else {
		pythonModule(p, config.Last("module", "wsgi").Value(), nil)
	}
}

func uwsgiSocket(p *proc.Process, s, owner conf.Setting) {
	const log = "bind(): {error} [core/socket.c]"
	address, _, _ := strings.Cut(s.Value(), ",")
	if strings.Contains(address, ":") || isNumber(address) || proc.KnownPrefix(address) == "" || strings.ContainsAny(address[:1], "@=") {
		listen(p, s.With(address), log)
		return
	}
	socket(p, s, log)
	need(p, owner, func(p *proc.Process, userAndGroup string) error {
		user, group, _ := strings.Cut(userAndGroup, ":")
		return giveTo(p, address, user, group)
	}, proc.Note{
		Log:     "chown(): {error} [core/utils.c]",
		Repairs: dropLines(p, "leave the socket to the user that the container starts as", owner),
	})
}
