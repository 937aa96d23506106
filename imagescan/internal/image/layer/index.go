// Package layer reads an image layer once, into an index: its entries, and the
// text files among them that start-up may depend on. Applying indexes in order
// gives the image's file tree, whose text is read from them on demand.
package layer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
)

// Version is part of an index's key in the cache. Raise it with any change to
// the format, or to what Scan keeps.
const Version = "3"

// An index is a series of frames: a kind, a length of four bytes, and that much
// S2-compressed data. Text and entries interleave, so that writing either needs
// constant memory. The last frame holds, in place of a length, the checksum of
// all before it.
const (
	textFrame  = 't'
	entryFrame = 'e'
	lastFrame  = '.'

	frameHeaderSize = 5
	frameTarget     = 64 << 10 // reading one file inflates about this much
	maxFrame        = frameTarget + maxText
)

// ErrDamaged reports an index that is not as Scan wrote it.
var ErrDamaged = errors.New("the cached index of a layer is damaged")

// Index is a scanned layer. It is safe for concurrent use.
type Index struct {
	file          io.ReaderAt
	text, entries []frame
}

type frame struct {
	offset int64
	size   uint32
}

// Open checks all that Scan wrote, so that damage is found while the layer can
// still be scanned again and not when a script is read.
func Open(file *io.SectionReader) (*Index, error) {
	index := &Index{file: file}
	in := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 128<<10)
	var sum uint32
	for offset := int64(0); ; {
		header, err := in.Peek(frameHeaderSize)
		if err != nil {
			return nil, ErrDamaged
		}
		next := frame{offset + frameHeaderSize, binary.LittleEndian.Uint32(header[1:])}
		switch kind := header[0]; {
		case kind == lastFrame && next.size == sum && next.offset == file.Size():
			return index, nil
		case int64(next.size) > int64(s2.MaxEncodedLen(maxFrame)):
			return nil, ErrDamaged
		case kind == textFrame:
			index.text = append(index.text, next)
		case kind == entryFrame:
			index.entries = append(index.entries, next)
		default:
			return nil, ErrDamaged
		}
		if sum, err = checksum(in, sum, frameHeaderSize+int(next.size)); err != nil {
			return nil, ErrDamaged
		}
		offset = next.offset + int64(next.size)
	}
}

// checksum adds the next n bytes to sum.
func checksum(in *bufio.Reader, sum uint32, n int) (uint32, error) {
	for n > 0 {
		data, err := in.Peek(min(n, max(in.Buffered(), 1)))
		if err != nil {
			return 0, err
		}
		sum, n = crc32.Update(sum, crc32.IEEETable, data), n-len(data)
		_, _ = in.Discard(len(data)) // they are buffered
	}
	return sum, nil
}

// inflate returns a frame's data, in buffer if it is large enough.
func (x *Index) inflate(f frame, buffer []byte) ([]byte, error) {
	packed := make([]byte, f.size)
	if _, err := x.file.ReadAt(packed, f.offset); err != nil {
		return nil, ErrDamaged
	}
	if size, err := s2.DecodedLen(packed); err != nil || size > maxFrame {
		return nil, ErrDamaged
	}
	data, err := s2.Decode(buffer[:cap(buffer)], packed)
	if err != nil {
		return nil, ErrDamaged
	}
	return data, nil
}

// each visits the entries in the layer's order. It reuses the entry.
func (x *Index) each(visit func(*entry) error) error {
	var (
		data []byte
		err  error
		e    entry
	)
	for _, f := range x.entries {
		if data, err = x.inflate(f, data); err != nil {
			return err
		}
		for in := (decoder{data: data}); len(in.data) > 0; {
			if !in.entry(&e) {
				return ErrDamaged
			}
			if err := visit(&e); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedText is a file's content, as a place in an index.
type storedText struct {
	index               *Index
	frame, offset, size uint32
	// read spares inflating a whole frame again: each trial of a remedy reads the same few files.
	read atomic.Pointer[[]byte]
}

// Bytes implements tree.Content.
func (t *storedText) Bytes() ([]byte, error) {
	if text := t.read.Load(); text != nil {
		return *text, nil
	}
	if int64(t.frame) >= int64(len(t.index.text)) {
		return nil, ErrDamaged
	}
	data, err := t.index.inflate(t.index.text[t.frame], nil)
	if err != nil {
		return nil, err
	}
	end := int64(t.offset) + int64(t.size)
	if end > int64(len(data)) {
		return nil, ErrDamaged
	}
	text := slices.Clip(bytes.Clone(data[t.offset:end]))
	t.read.Store(&text)
	return text, nil
}

// frameWriter writes an index. It keeps its first error for finish.
type frameWriter struct {
	out    io.Writer
	sum    uint32
	packed []byte
	err    error
}

func (w *frameWriter) write(kind byte, data []byte) {
	if len(data) == 0 || w.err != nil {
		return
	}
	if need := frameHeaderSize + s2.MaxEncodedLen(len(data)); len(w.packed) < need {
		w.packed = make([]byte, 2*need)
	}
	size := len(s2.Encode(w.packed[frameHeaderSize:], data))
	w.packed[0] = kind
	binary.LittleEndian.PutUint32(w.packed[1:], uint32(size))
	whole := w.packed[:frameHeaderSize+size]
	w.sum = crc32.Update(w.sum, crc32.IEEETable, whole)
	_, w.err = w.out.Write(whole)
}

func (w *frameWriter) finish() error {
	if w.err == nil {
		_, w.err = w.out.Write(binary.LittleEndian.AppendUint32([]byte{lastFrame}, w.sum))
	}
	return w.err
}
