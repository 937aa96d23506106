package proc

import "github.com/sccfit/sccfit/imagescan/internal/image/tree"

// Miss notes that a script tested for a path, and did not find it.
func (p *Process) Miss(name string) { p.run.Missed = append(p.run.Missed, p.Abs(name)) }

// Missed lists the paths given to Miss so far, so that a condition can tell which it tested for.
func (p *Process) Missed() []string { return p.run.Missed }

// FirstRun says that a branch was run for want of these paths. One that is now a
// directory marks that branch as done, unless making it empty was all the work there was.
func (p *Process) FirstRun(names []string, ranApplication bool) {
	for _, name := range names {
		found, err := p.run.Files.Resolve(name, tree.Lookup{})
		if err == nil && found.Node.IsDir() && (ranApplication || len(found.Node.Names()) > 0 || found.Node.Unlisted == filled) {
			p.run.Seeded = append(p.run.Seeded, found.Path)
		}
	}
}
