package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// ansible makes a directory for temporary files before it reads a playbook, and another on each host.
func ansible(p *proc.Process) {
	file := cmp.Or(p.Getenv("ANSIBLE_CONFIG"), firstExisting(p, "ansible.cfg", inHome(p, ".ansible.cfg"), "/etc/ansible/ansible.cfg"))
	files, _ := reader{parse: conf.PythonINI}.loadAny(p, file)
	config := append(files.In("defaults"), variables(p, "ANSIBLE_", "_")...)
	temporary := func(dir conf.Setting, note proc.Note) {
		note.Use = model.UseScratch
		if rest, ok := strings.CutPrefix(dir.Value(), "~/"); ok {
			dir, note.Use = dir.With(inHome(p, rest)), model.UseHome
		}
		if !strings.Contains(dir.Value(), "$") {
			need(p, dir, makeWritable, note)
		}
	}
	temporary(config.Last("local_tmp", "local_temp").Or(config.Last("home").Or("~/.ansible").Value()+"/tmp"),
		proc.Note{Log: "ERROR: Unable to create local directories({path}): [Errno {errno}] {error}"})
	if p.Name() == "ansible" || p.Name() == "ansible-playbook" {
		temporary(config.Last("remote_tmp", "remote_temp").Or("~/.ansible/tmp"),
			proc.Note{Log: "Failed to create temporary directory.", Doubt: "only a task that runs in this container needs it"})
	}
	p.Blind(model.BlindProgram, "what "+p.Name()+" is asked to do was not followed")
	p.MarkUnknownWrites()
}
