package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// pm2 keeps its sockets, logs and PID files in a home of its own.
func pm2(p *proc.Process) {
	_, operands := conf.Flags{Known: "name|n= instances|i= env= only= interpreter= node-args= max-memory-restart= delay= web="}.Parse(p.Args[1:])
	home, use := value(p.Getenv("PM2_HOME")), model.UseScratch
	if home.Value() == "" {
		home, use = value(inHome(p, ".pm2")), model.UseHome
	}
	p.Serve()
	ownTree(p, home, use, "Error: EACCES: {reason}, mkdir '{path}/logs'")
	if operand(operands, 0) == "start" {
		operands = operands[1:]
	}
	switch entry := operand(operands, 0); {
	case entry == "npm" || entry == "yarn":
		runInstalled(p, operands)
	case path.Ext(entry) == ".js" && !strings.Contains(entry, ".config."):
		application(p, operands[1:], func(p *proc.Process) { evidence.Node(p, entry) })
	default:
		application(p, nil, evidence.General)
	}
}
