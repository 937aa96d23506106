package result

import (
	"cmp"
	"fmt"
	"path"
)

// Source is a place in the user's files. It is zero for a live object.
type Source struct {
	File string `json:"file,omitempty"` // as the user named it, with forward slashes; "-" for stdin
	Line int    `json:"line,omitempty"`
	// Via names what rendered the object, if anything did: "overlay deploy/prod", "chart charts/web".
	Via string `json:"via,omitempty"`
}

func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Place is what the object is deployed with: its overlay or chart, or else its directory.
func (s Source) Place() string { return cmp.Or(s.Via, path.Dir(s.File)) }

// Problem is input that could not be read, and so was not judged, or that has a mistake.
type Problem struct {
	Source  Source `json:"source,omitzero"`
	Message string `json:"message"`
	Mistake bool   `json:"mistake,omitempty"` // it was read, but does not say what its author meant
	Terms   int    `json:"terms,omitempty"`   // see Gate.TermsAt
	Provenance
}

// Note is something that a reader should know, and that changes no status: an
// assumption, or an object that is out of scope by nature.
type Note struct {
	Source  Source `json:"source,omitzero"`
	Message string `json:"message"`
}
