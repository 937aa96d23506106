package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
)

// Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct {
	mark  string                 // the byte order mark, as stored
	order binary.AppendByteOrder // nil for UTF-8
}

// Text returns the content of a file as UTF-8 with no byte order mark.
// Windows PowerShell writes UTF-16 whenever output is redirected.
func Text(stored []byte) (string, Encoding, error) {
	switch {
	case bytes.HasPrefix(stored, []byte("\xef\xbb\xbf")):
		return string(stored[3:]), Encoding{mark: "\xef\xbb\xbf"}, nil
	case bytes.HasPrefix(stored, []byte("\xff\xfe")):
		text, err := fromUTF16(stored[2:], binary.LittleEndian)
		return text, Encoding{"\xff\xfe", binary.LittleEndian}, err
	case bytes.HasPrefix(stored, []byte("\xfe\xff")):
		text, err := fromUTF16(stored[2:], binary.BigEndian)
		return text, Encoding{"\xfe\xff", binary.BigEndian}, err
	}
	return string(stored), Encoding{}, nil
}

func fromUTF16(stored []byte, order binary.ByteOrder) (string, error) {
	if len(stored)%2 != 0 {
		return "", errors.New("the UTF-16 text ends in the middle of a character")
	}
	units := make([]uint16, len(stored)/2)
	for i := range units {
		units[i] = order.Uint16(stored[2*i:])
	}
	return string(utf16.Decode(units)), nil
}

// Store is the reverse of Text.
func (e Encoding) Store(text string) []byte {
	stored := []byte(e.mark)
	if e.order == nil {
		return append(stored, text...)
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		stored = e.order.AppendUint16(stored, unit)
	}
	return stored
}
