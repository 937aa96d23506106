package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// bundler does without a HOME, but writes a lock file if there is none.
func bundler(p *proc.Process) {
	_, operands := conf.Flags{Ordered: true}.Parse(p.Args[1:])
	if operand(operands, 0) != "exec" {
		evidence.General(p)
		return
	}
	const denied = "{error} @ rb_sysopen - {path} (Errno::EACCES)"
	if gemfile := cmp.Or(p.Getenv("BUNDLE_GEMFILE"), "Gemfile"); p.Exists(gemfile) && !p.Exists(gemfile+".lock") {
		need(p, value(gemfile+".lock"), (*proc.Process).Touch, proc.Note{Log: denied})
	}
	_, command := conf.Flags{Known: "gemfile=", Ordered: true}.Parse(operands[1:])
	runInstalled(p, command)
}
