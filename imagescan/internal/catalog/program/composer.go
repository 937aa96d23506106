package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// composer does without a HOME, and leaves alone the files that would not change.
func composer(p *proc.Process) {
	flags, operands := getopt(p, "working-dir|d=")
	enter(p, flags.Last("working-dir"), "")
	const log = "file_put_contents({path}): Failed to open stream: {error}"
	command := value(operand(operands, 0))
	if command.Is("update", "require") || command.Is("install") && !p.Exists("composer.lock") {
		need(p, value("composer.lock"), (*proc.Process).Touch, proc.Note{Log: log})
	}
	if command.Is("install", "update", "require", "dump-autoload", "dumpautoload") {
		vendor, note := value(cmp.Or(p.Getenv("COMPOSER_VENDOR_DIR"), "vendor")+"/composer"), proc.Note{Log: log}
		if p.IsDir(vendor.Value()) {
			note.Doubt = "Composer writes nothing if what is there is up to date"
		}
		need(p, vendor, makeWritable, note)
	}
	application(p, nil, evidence.General)
}
