package input

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes stored text, as its byte order mark says. Without one it stays as it is.
// Windows PowerShell writes UTF-16 whenever output is redirected.
func Text(stored []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), stored) // what is damaged becomes U+FFFD
	return string(text)
}

// Encode is the reverse of Text: it stores text in the encoding of the file that it will replace.
func Encode(text string, replaced []byte) []byte {
	encoder := encoding.Nop
	switch {
	case bytes.HasPrefix(replaced, []byte("\xff\xfe")):
		encoder = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(replaced, []byte("\xfe\xff")):
		encoder = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(replaced, []byte("\ufeff")):
		text = "\ufeff" + text
	}
	stored, _ := encoder.NewEncoder().Bytes([]byte(text)) // each of them holds every character
	return stored
}

// Lines is strings.Lines for lines that end in LF, CRLF or CR alone, as YAML's do.
func Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range strings.Lines(text) {
			for piece != "" {
				end := strings.IndexByte(piece, '\r') + 1
				if end == 0 || piece[end:] == "\n" {
					end = len(piece)
				}
				if !yield(piece[:end]) {
					return
				}
				piece = piece[end:]
			}
		}
	}
}

// WithLF gives a text whose lines all end in CR alone an LF for each, for code that knows no other line end.
func WithLF(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}
