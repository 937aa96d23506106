package document

import "github.com/sccfit/sccfit/internal/input"

// Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct{ stored []byte }

// Text is input.Text, with the means to undo it.
func Text(stored []byte) (string, Encoding, error) { return input.Text(stored), Encoding{stored}, nil }

// Store is the reverse of Text.
func (e Encoding) Store(text string) []byte { return input.Encode(text, e.stored) }
