package source

// kind is a kind of source. To add one, implement this in a file of its own, and list it in kinds.
type kind interface {
	// detect reports whether a file or a directory is of this kind.
	detect(at entry) bool
	// read yields a piece for each environment in it. What it does not judge goes in the piece's coverage.
	read(l *loader, at entry) []piece
}

// composite is a kind that renders other files as part of itself.
type composite interface {
	kind
	// includes returns the paths that it renders, which are then not judged alone.
	includes(at entry) []string
}

// kinds lists them all. The first that detects a path reads it.
var kinds = []kind{chart{}, kustomization{}, dockerfile{}, composeFile{}, unrendered{}, manifests{}}

// entry is a file or a directory among the targets.
type entry struct {
	path  string // as the user named it
	real  string
	isDir bool
	named bool // it is a target itself
	kind  kind // nil if it is of none
}

func (e entry) detected() entry {
	for _, k := range kinds {
		if k.detect(e) {
			e.kind = k
			break
		}
	}
	return e
}

// piece is what came of one file, or of one rendering.
type piece struct {
	entry
	unit    *Unit // nil for a plain file
	objects *Inventory
	uses    []string // the real paths of the files that it was rendered from
}
