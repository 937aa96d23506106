package program

import "github.com/sccfit/sccfit/imagescan/internal/proc"

// cron runs each job as its user, which only root can do. Vixie cron and cronie
// find that out at once. BusyBox's starts, and then fails every job. A crond that is
// known only by its name may be either.
func cron(p *proc.Process) {
	p.Serve()
	if p.IsBusyBox() || p.Exe.Assumed && p.Name() == "crond" {
		p.Need(p.Fork().SwitchUser("root"), proc.Note{
			Action: "run jobs as their users", Log: "crond: can't set groups: {error}",
			Doubt: "crond starts, but every job fails",
		})
		return
	}
	scratchFile(p, value("/var/run/crond.pid"), "cron: can't open or create /var/run/crond.pid: {error}")
	p.Need(p.Fork().SwitchUser("root"), proc.Note{Action: "run jobs as their users", Log: "seteuid: {error}"})
}
