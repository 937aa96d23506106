package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// celerySettings matches code that may move beat's schedule, or keep it elsewhere.
var celerySettings = lazy.Regexp(`(?i)beat_schedule(r|_filename)|config_from_|add_defaults`)

func celery(p *proc.Process) {
	flags, operands := getopt(p, "app|A= broker|b= workdir= schedule|s= scheduler|S= pidfile= logfile|f= loglevel|l= uid= gid= beat|B "+
		"concurrency|c= queues|Q= hostname|n= pool|P= config= O=")
	enter(p, flags.Last("workdir"), "")
	command, module := operand(operands, 0), flags.Last("app").Or(p.Getenv("CELERY_APP")).Value()
	if command == "beat" || command == "worker" {
		p.Serve()
		switchUser(p, flags.Last("uid"), "PermissionError: [Errno 1] {error}")
		scratchFile(p, flags.Last("logfile"), pythonDenied)
		need(p, flags.Last("pidfile"), createBeside, proc.Note{Use: model.UseScratch, Log: "celery.platforms.LockFailed: [Errno {errno}] {error}: '{path}'"})
	}
	name, _, _ := strings.Cut(module, ":")
	name = strings.ReplaceAll(name, ".", "/")
	file := firstExisting(p, name+"/celery.py", name+".py", path.Dir(name)+".py")
	if (command == "beat" || flags.Has("beat")) && !flags.Has("scheduler") {
		note := proc.Note{Use: model.UseScratch, Log: "[Errno {errno}] {error}: 'celerybeat-schedule'"}
		if text, err := p.ReadFile(file); !flags.Has("schedule") && (module != "" && err != nil || celerySettings.MatchString(text)) {
			note.Doubt = "the application's settings may keep the schedule elsewhere"
		} else if command != "beat" {
			note.Doubt = "the worker goes on without its scheduler"
		}
		need(p, flags.Last("schedule").Or("celerybeat-schedule"), createBeside, note)
	}
	pythonModule(p, strings.TrimSuffix(file, ".py"), nil)
}
