package program

import (
	"cmp"
	"path"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// runsvdir keeps each service's state in the service's own directory.
func runsvdir(p *proc.Process) {
	_, operands := getopt(p, "")
	superviseServices(p, operand(operands, 0), "runsv: fatal: unable to open supervise/lock: file does not exist", "supervise")
}

func s6Svscan(p *proc.Process) {
	_, operands := getopt(p, "d= X= c= C= L= t=")
	dir := cmp.Or(operand(operands, 0), ".")
	directory(p, value(dir+"/.s6-svscan"), model.UseScratch, "s6-svscan: fatal: unable to mkdir .s6-svscan: {error}")
	superviseServices(p, dir, "s6-supervise: fatal: unable to mkdir {path}: {error}", "supervise", "event")
}

// superviseServices runs the script "run" of each directory in dir. One that
// cannot be kept running is a failure, though the container stays up.
func superviseServices(p *proc.Process, dir, log string, state ...string) {
	p.Serve()
	scripts, err := p.Glob(dir + "/*/run")
	p.Need(err)
	for _, script := range scripts {
		service := p.Fork()
		if !service.Need(service.Chdir(path.Dir(script))) {
			continue
		}
		for _, name := range state {
			ownTree(service, value(name), model.UseScratch, log)
		}
		if !service.Exists("down") {
			service.Adopt(service.Spawn(service.Abs("run")))
		}
	}
}

// s6Overlay is the first step of /init, which readies /run as root. Since
// version 3.2 it makes do with a /run that its user owns or that all may write.
func s6Overlay(p *proc.Process) {
	run, err := p.Stat("/run")
	if p.IsRoot() || err != nil || run.UID == p.UID() || run.Mode&0o002 != 0 {
		return
	}
	p.Need(p.Fork().SwitchUser("root"), proc.Note{
		Action: "set up /run as root",
		Log:    "preinit: fatal: /run belongs to uid 0 instead of " + account.Decimal(p.UID()) + " and we're lacking the privileges to fix it.",
	})
}
