package evidence

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/quote"
)

// RubyTemporaryFiles is Ruby's Dir.tmpdir. It passes over a directory that all may
// write to unless that is sticky, as an emptyDir is not.
func RubyTemporaryFiles(p *proc.Process) error {
	const log = "could not find a temporary directory (ArgumentError)"
	shared := ""
	for _, name := range []string{p.Getenv("TMPDIR"), p.Getenv("TMP"), p.Getenv("TEMP"), "/tmp", "."} {
		switch dir, err := p.Stat(name); {
		case !proc.Known(name), err == nil && dir.Unsettled:
			return nil
		case err != nil || p.Allowed(name)&model.Write == 0:
		case dir.Mode&0o002 == 0 || dir.Mode&model.Sticky != 0:
			return nil
		default:
			shared = cmp.Or(shared, dir.Path)
		}
	}
	if shared == "" {
		return p.CreateIn("/tmp")
	}
	own := quote.Word(shared + "/ruby")
	return p.Deny(model.Fault{
		Kind: model.FaultNotOwner, Path: shared, Log: log,
		Action: "keep temporary files in " + shared + ", which all may write to and which has no sticky bit",
		Repairs: []model.Repair{{Summary: "make a private directory in " + shared + ", and name it in TMPDIR", Changes: []model.Change{
			p.StartWith("mkdir -p -m 700 " + own + " && export TMPDIR=" + own),
		}}},
	})
}
