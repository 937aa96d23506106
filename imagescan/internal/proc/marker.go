package proc

import (
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Miss notes that a script tested for a path, and did not find it.
func (p *Process) Miss(name string) { p.run.missed = append(p.run.missed, p.Abs(name)) }

// Missed lists the paths given to Miss so far, so that a condition can tell which it tested for.
func (p *Process) Missed() []string { return p.run.missed }

// FirstRun says that a branch was run for want of these paths. One that is now a
// directory marks that branch as done, unless making it empty was all the work there was.
func (p *Process) FirstRun(names []string, ranApplication bool) {
	for _, name := range names {
		found, err := p.run.files.Resolve(name, tree.Lookup{})
		if err == nil && found.Node.IsDir() && (ranApplication || len(found.Node.Names()) > 0 || found.Node.Unlisted == filled) {
			p.run.seeded = append(p.run.seeded, found.Path)
		}
	}
}

// markDirectories sets Marker where the first directory that could not be made is such a mark.
func (e *exploration) markDirectories(faults []model.Fault) {
	for i, fault := range faults {
		if !fault.Directory || fault.Blocker == nil {
			continue
		}
		isMark := func(dir string) bool { return path.Dir(dir) == fault.Blocker.Path && model.Within(fault.Path, dir) }
		faults[i].Marker = slices.ContainsFunc(e.outcomes, func(o outcome) bool { return slices.ContainsFunc(o.seeded, isMark) })
	}
}
