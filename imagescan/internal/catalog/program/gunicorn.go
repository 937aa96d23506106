package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var gunicornFlags = conf.Flags{Known: "bind|b= config|c= chdir= pidfile|pid|p= user|u= group|g= worker_tmp_dir|worker-tmp-dir= " +
	"errorlog|error-logfile|log-file= accesslog|access-logfile= keyfile= certfile= workers|w= worker-class|k= threads= timeout|t= " +
	"log-level= name|n= env|e= umask|m= pythonpath= graceful-timeout= keep-alive= max-requests= max-requests-jitter= " +
	"forwarded-allow-ips= access-logformat= log-config="}

func gunicorn(p *proc.Process) {
	flags, operands := gunicornFlags.Parse(p.Args[1:])
	extra, _ := gunicornFlags.Parse(conf.Words(p.Getenv("GUNICORN_CMD_ARGS")))
	flags = append(extra, flags...)
	enter(p, flags.Last("chdir"), "Error: can't chdir to '{path}'")
	file := flags.Last("config").Or(firstExisting(p, "gunicorn.conf.py"))
	if module, ok := strings.CutPrefix(file.Value(), "python:"); ok {
		file = value(firstExisting(p, strings.ReplaceAll(module, ".", "/")+".py"))
	}
	config, ok := reader{parse: assignments(p), log: "Failed to read config file: {path}"}.load(p, file)
	if !ok || flags.Has("check-config", "print-config") {
		return
	}
	binds := flags.All("bind")
	if len(binds) == 0 {
		binds = conf.Settings{config.Last("bind").Or(cmp.Or(p.Getenv("PORT"), "8000"))}
	}
	config = append(config, flags...)
	for _, name := range []string{"errorlog", "accesslog"} {
		scratchFile(p, unless(config.Last(name), "-"), "Error: '{path}' isn't writable [PermissionError({errno}, '{error}')]")
	}
	const denied = "PermissionError: [Errno {errno}] {error}: '{path}'"
	replacedFile(p, config.Last("pidfile"), denied)
	for _, bind := range binds {
		for _, address := range bind.Args {
			listenOrSocket(p, bind.With(address), "[ERROR] Can't connect to {address}")
		}
	}
	if dir := config.Last("worker_tmp_dir"); dir.Value() != "" {
		need(p, dir, (*proc.Process).CreateIn, proc.Note{Use: model.UseScratch, Log: denied})
	} else {
		temporaryFiles(p, "FileNotFoundError: [Errno 2] No usable temporary directory found in ['/tmp', '/var/tmp', '/usr/tmp']")
	}
	switchUser(p, config.Last("user"), "PermissionError: [Errno 1] {error}: '/tmp/wgunicorn-*'", config.Last("group"))
	readable(p, config.Last("keyfile"), denied)
	pythonModule(p, cmp.Or(operand(operands, 0), config.Last("wsgi_app").Value()), nil)
}

var (
	assignment = lazy.Regexp(`^(\s*)(\w+)\s*=\s*(.*?)\s*(#[^'"]*)?$`)
	literals   = lazy.Regexp(`^[\[(]?(\s*("[^"{]*"|'[^'{]*'|\d+)\s*,?)+[\])]?$`)
	literal    = lazy.Regexp(`"[^"]*"|'[^']*'|\d+`)
)

// assignments reads the variables that a Python file sets, each with its last value.
func assignments(p *proc.Process) conf.Parser {
	return func(file, text string) (settings conf.Settings) {
		values := evidence.PythonSettings(p, file)
		for i, line := range strings.Split(text, "\n") {
			match := assignment.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			s := conf.Setting{Name: match[2], Step: model.Step{File: file, Line: i + 1, Text: strings.TrimSpace(line)}}
			if expression := match[3]; match[1] == "" && literals.MatchString(expression) {
				for _, word := range literal.FindAllString(expression, -1) {
					s.Args = append(s.Args, strings.Trim(word, `"'`))
				}
			} else {
				s.Args = []string{strings.ReplaceAll(values[s.Name], proc.Maybe, proc.Unknown)}
			}
			settings = append(settings, s)
		}
		return settings
	}
}
