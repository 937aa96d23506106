package proc

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// LostWrite is a write that was denied, and what became of its path afterwards.
type LostWrite struct {
	Key  uint64 // of the denial
	Path string
	tree bool // it would have made a directory, so all that is below is lost too
	Use  Use  // the strongest so far
	User string
}

// Use is how surely start-up depends on a file, weakest first.
type Use int

// The uses.
const (
	Unused   Use = iota
	LookedAt     // by a standard command, which may only print it
	Named        // in a variable or an argument, or read on a guess
	Needed       // run, sourced, read by an application, or given to one
)

// Inferring returns a Fork for calls that the program is only thought to make.
func (p *Process) Inferring() *Process {
	fork := p.Fork()
	fork.reads = Named
	return fork
}

// Use says that the program surely acts on what a file holds.
func (p *Process) Use(name string) { p.use(name, Needed) }

func (p *Process) use(name string, how Use) {
	if len(p.run.LostWrites) == 0 {
		return
	}
	found, _ := p.run.Files.Resolve(p.Abs(name), tree.Lookup{})
	for i := range p.run.LostWrites {
		w := &p.run.LostWrites[i]
		if how > w.Use && (found.Path == w.Path || w.tree && model.Within(found.Path, w.Path)) {
			w.Use, w.User = how, p.Name()
		}
	}
}

// useArguments notes the files that an application is handed as it starts.
func (p *Process) useArguments() {
	for _, arg := range p.Args[1:] {
		how, name := Needed, arg[strings.IndexByte(arg, '=')+1:]
		if p.IsDir(name) || IsLogOrLock(name) || !p.Exists(name) { // the program may only write there, or make it
			how = Named
		}
		p.use(name, how)
	}
	if len(p.run.LostWrites) == 0 {
		return
	}
	for _, value := range p.Variables("paths", func(_, value string) bool { return path.IsAbs(value) }) {
		p.use(value, Named)
	}
}
