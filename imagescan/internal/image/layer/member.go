package layer

import (
	"archive/tar"
	"io"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// Member says where in an image's layers an entry's header and content are. The
// names of a file with hard links share one.
type Member struct {
	Layer    int // counted from 0
	Position int // counted from 1, as Members does
}

// Bytes lets a Member stand in a tree as content.
func (Member) Bytes() ([]byte, error) { return nil, tree.ErrNoContent }

// Locate is Apply, but gives every entry its Member for content.
func (x *Index) Locate(files *tree.Tree, layer int) error {
	a := applier{index: x, files: files, locate: &Member{Layer: layer}}
	return a.run()
}

// Members visits the members of a layer that its index has.
func Members(blob io.Reader, visit func(position int, header *tar.Header, content io.Reader) error) error {
	position := 0
	return Walk(blob, func(header *tar.Header, content io.Reader) error {
		if _, ok, err := newEntry(header); !ok {
			return err
		}
		position++
		return visit(position, header, content)
	})
}
