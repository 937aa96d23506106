package layer

import (
	"bytes"
	"io"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// checkName marks a program that nowhere holds its own name, as a copy of another
// one would not. rest is what follows its header, and is read only up to the name.
func (s *scanner) checkName(e *entry, rest io.Reader) error {
	stem := []byte(tree.Stem(e.path))
	if e.mode&0o111 == 0 || e.size <= sniffSize || strings.Contains(path.Base(e.path), ".so") {
		return nil
	}
	s.window = s.window[:0]
	for left := e.size - sniffSize; left > 0 && !bytes.Contains(s.window, stem); left -= frameTarget {
		var err error
		overlap := s.window[max(0, len(s.window)-len(stem)):]
		if s.window, err = extend(append(s.window[:0], overlap...), rest, min(left, frameTarget)); err != nil {
			return err
		}
	}
	if !bytes.Contains(s.window, stem) {
		e.kind = misnamed
	}
	return nil
}
