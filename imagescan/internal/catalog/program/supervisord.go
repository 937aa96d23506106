package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var supervisorVariable = lazy.Regexp(`%\((\w+)\)\d*[sd]`)

// supervisord does without its PID file. A program that it cannot keep running
// is a failure, though the container stays up.
func supervisord(p *proc.Process) {
	p.Serve()
	flags, _ := getopt(p, "configuration|c= user|u= logfile|l= pidfile|j= childlogdir|q= directory|d= loglevel|e= y= z= m= i=")
	file := flags.Last("configuration").Or(cmp.Or(firstExisting(p, installPrefix(p)+"/etc/supervisord.conf", "supervisord.conf",
		"etc/supervisord.conf", "/etc/supervisord.conf", "/etc/supervisor/supervisord.conf"), proc.Unknown))
	config, ok := reader{
		parse: conf.PythonINI, log: "Error: could not read config file {path}",
		visit: func(s *conf.Setting) bool {
			*s = s.With(supervisorExpand(p, *s))
			return true
		},
		include: func(s conf.Setting) []string {
			s.Args = strings.Fields(s.Value())
			return includes("files")(s)
		},
	}.load(p, file)
	if !ok {
		return
	}
	own := append(config.In("supervisord"), flags...)
	switchUser(p, own.Last("user"), "Error: Can't drop privilege as nonroot user")
	scratchFile(p, unless(own.Last("logfile").Or("supervisord.log"), "syslog", "NONE"), "PermissionError: [Errno {errno}] {error}: '{path}'")
	const serverFailed = "Error: Cannot open an HTTP server: socket.error reported errno.EACCES ({errno})"
	unix := config.In("unix_http_server")
	replacedFile(p, unix.Last("file"), serverFailed)
	listen(p, config.In("inet_http_server").Last("port"), serverFailed)
	if owner := unix.Last("chown"); owner.Set() {
		user, _, _ := strings.Cut(owner.Value(), ":")
		switchUser(p.Fork(), owner.With(user), "Error: Not permitted to chown "+unix.Last("file").Value())
	}
	setEnvironment(p, own.Last("environment").Value())
	for _, section := range config.Sections() {
		if kind, _, _ := strings.Cut(section, ":"); value(kind).Is("program", "fcgi-program") {
			supervise(p.Fork(), config.In(section), own.Last("childlogdir").Or(p.TempDir()))
		}
	}
}

func supervisorExpand(p *proc.Process, s conf.Setting) string {
	return substitute(supervisorVariable, func(name string) (string, bool) {
		switch name {
		case "here":
			return path.Dir(s.Step.File), true
		case "program_name", "group_name":
			_, program, ok := strings.Cut(s.Section, ":")
			return program, ok
		}
		return p.LookupEnv(strings.TrimPrefix(name, "ENV_"))
	})(s.Value())
}

var environmentPair = lazy.Regexp(`(\w+)=("[^"]*"|'[^']*'|[^,]*)`)

func setEnvironment(p *proc.Process, pairs string) {
	for _, pair := range environmentPair.FindAllStringSubmatch(pairs, -1) {
		p.Setenv(pair[1], strings.Trim(pair[2], `"'`))
	}
}

func supervise(p *proc.Process, program conf.Settings, logDir conf.Setting) {
	command := program.Last("command")
	if !command.Set() || !program.Last("autostart").Or("true").On() {
		return
	}
	const log = "spawnerr: unknown error making dispatchers: EACCES"
	logs := conf.Settings{program.Last("stdout_logfile").Or("AUTO")}
	if !program.Last("redirect_stderr").On() {
		logs = append(logs, program.Last("stderr_logfile").Or("AUTO"))
	}
	for _, file := range logs {
		if file.Is("AUTO") {
			need(p, logDir, (*proc.Process).CreateIn, proc.Note{Use: model.UseScratch, Log: "PermissionError: [Errno {errno}] {error}: '{path}'"})
		} else {
			scratchFile(p, unless(file, "NONE", "syslog"), log)
		}
	}
	switchUser(p, program.Last("user"), "supervisor: couldn't setuid: Can't drop privilege as nonroot user")
	enter(p, program.Last("directory"), "supervisor: couldn't chdir to {path}: EACCES")
	setEnvironment(p, program.Last("environment").Value())
	status := p.At(command.Step).Spawn(conf.Words(command.Value())...)
	if status.Server || !program.Last("autorestart").Is("false") {
		p.Adopt(status)
	} else {
		p.Risk(status, proc.Note{Doubt: "supervisord goes on without this program, which it runs only once"})
	}
}
