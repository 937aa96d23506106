package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// monit takes only a control file of its own that nobody else may read, so no mode and no group can help.
func monit(p *proc.Process) {
	flags, _ := getopt(p, "conf|c= daemon|d= group|g= logfile|l= pidfile|p= statefile|s=")
	control := flags.Last("conf").Or("/etc/monit/monitrc")
	p.Blind(model.BlindProgram, "what monit's control file asks for was not followed")
	if file, ok := findKey(p, control.Value()); ok && isShared(p, file) {
		need(p, control, refuseKey("use a control file with group or world access, "), proc.Note{Log: "The control file '{path}' permission is wrong, maximum 0700 allowed"})
		return
	}
	need(p, control, func(p *proc.Process, name string) error { return ignoreMissing(p.Own(name)) },
		proc.Note{Log: "The control file '{path}' must be owned by you."})
}
