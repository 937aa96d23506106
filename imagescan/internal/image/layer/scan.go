package layer

import (
	"archive/tar"
	"bytes"
	"hash/maphash"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// The limits beyond which a layer is refused. docs/limits.md states them.
const (
	MaxEntries = 5_000_000 // in one layer, and in all of an image's together
	maxSize    = 64 << 30  // of a layer, inflated
	maxNames   = 512 << 20 // bytes of names and link targets in a layer
	maxPath    = 4096      // Linux's PATH_MAX
)

// CapabilityRecord is the PAX record that holds a file's capabilities.
const CapabilityRecord = "SCHILY.xattr.security.capability"

const (
	whiteoutPrefix = ".wh."
	opaqueName     = ".wh..wh..opq"
	sniffSize      = 512

	// plainACLSize is that of an ACL which says no more than a mode: a version, and three entries.
	plainACLSize = 4 + 3*8
)

// Scan reads a layer, compressed or not, and writes its index to out.
func Scan(blob io.Reader, out io.Writer) error {
	s := scanner{out: frameWriter{out: out}, seen: map[uint64]struct{}{}}
	if err := Walk(blob, s.add); err != nil {
		return err
	}
	s.out.write(textFrame, s.text)
	s.out.write(entryFrame, s.entries)
	return s.out.finish()
}

var seed = maphash.MakeSeed()

type scanner struct {
	out           frameWriter
	text, entries []byte // the frames being filled
	textFrames    uint32
	kept          int64 // bytes of text
	count, names  int
	seen          map[uint64]struct{} // the hashes of the names so far
	window        []byte              // of a binary that is being searched
}

func (s *scanner) add(header *tar.Header, content io.Reader) error {
	e, ok, err := newEntry(header)
	if err != nil {
		return err
	}
	if err := s.admit(header); err != nil || !ok {
		return err
	}
	if e.kind == otherFile && e.size > 0 {
		if err := s.readContent(&e, content); err != nil {
			return err
		}
	}
	if s.entries = e.appendTo(s.entries); len(s.entries) >= frameTarget {
		s.out.write(entryFrame, s.entries)
		s.entries = s.entries[:0]
	}
	return s.out.err
}

func (s *scanner) admit(header *tar.Header) error {
	s.count++
	s.names += len(header.Name) + len(header.Linkname)
	switch {
	case s.count > MaxEntries:
		return failure.New(failure.ErrTooLarge, "it has more than %d entries", MaxEntries)
	case s.names > maxNames:
		return failure.New(failure.ErrTooLarge, "its file names take more than %d MiB", maxNames>>20)
	}
	name := maphash.String(seed, path.Clean(header.Name))
	if _, again := s.seen[name]; again {
		return failure.New(failure.ErrCorrupt, "it lists %q twice, so CRI-O cannot pull it", header.Name)
	}
	s.seen[name] = struct{}{}
	return nil
}

// readContent tells text from binary, and stores the text that is worth keeping.
// It reads straight into the frame, and takes back what it does not keep.
func (s *scanner) readContent(e *entry, content io.Reader) error {
	start := len(s.text)
	head, err := extend(s.text, content, min(e.size, sniffSize))
	if err != nil {
		return err
	}
	s.text = head[:start]
	if isBinary(head[start:]) {
		e.kind = binaryFile
		return s.checkName(e, content)
	}
	if !worthKeeping(e, head[start:], s.kept) {
		return nil
	}
	whole, err := extend(head, content, e.size-int64(len(head)-start))
	if err != nil {
		return err
	}
	s.text = whole[:start]
	// A script with a payload appended is not binary: the kernel runs it as a script.
	if text := whole[start:]; bytes.IndexByte(text, 0) >= 0 || holdsPrivateKey(text) {
		return nil
	}
	blankLogins(e.path, whole[start:])
	e.kind, e.frame, e.offset = textFile, s.textFrames, uint32(start)
	s.text, s.kept = whole, s.kept+e.size
	if len(s.text) >= frameTarget {
		s.out.write(textFrame, s.text)
		s.text, s.textFrames = s.text[:0], s.textFrames+1
	}
	return nil
}

// extend appends the next n bytes of in to data.
func extend(data []byte, in io.Reader, n int64) ([]byte, error) {
	start := len(data)
	data = slices.Grow(data, int(n))[:start+int(n)]
	if _, err := io.ReadFull(in, data[start:]); err != nil {
		return nil, unreadable(err)
	}
	return data, nil
}

// newEntry translates a header. It reports false for one that a runtime ignores.
func newEntry(header *tar.Header) (e entry, ok bool, err error) {
	e = entry{mode: uint16(header.Mode & 0o7777), uid: uint32(header.Uid), gid: uint32(header.Gid)}
	e.acl = len(header.PAXRecords["SCHILY.xattr.system.posix_acl_access"]) > plainACLSize
	if e.path, err = CleanPath(header.Name); err != nil {
		return e, false, err
	}
	if uint64(header.Uid) > math.MaxUint32 || uint64(header.Gid) > math.MaxUint32 {
		return e, false, failure.New(failure.ErrCorrupt, "%q has the impossible owner %d:%d", e.path, header.Uid, header.Gid)
	}
	switch dir, name := path.Split(e.path); {
	case name == "" || header.Typeflag == tar.TypeXGlobalHeader:
		return e, false, nil // the runtime, not a layer, decides the root directory's owner and mode
	case name == opaqueName:
		return entry{kind: opaque, path: path.Clean(dir)}, true, nil
	case strings.Contains(e.path, "/"+whiteoutPrefix+whiteoutPrefix):
		return e, false, nil // AUFS's own bookkeeping
	case strings.HasPrefix(name, whiteoutPrefix):
		name = name[len(whiteoutPrefix):]
		return entry{kind: whiteout, path: dir + name}, name != "" && name != "." && name != "..", nil
	}
	err = e.setKind(header)
	return e, err == nil, err
}

func (e *entry) setKind(header *tar.Header) (err error) {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		e.size = header.Size
		if raw := header.PAXRecords[CapabilityRecord]; len(raw) <= maxCapabilitySize {
			e.capability = raw
		}
	case tar.TypeDir:
		e.kind = directory
	case tar.TypeSymlink:
		e.kind, e.link, e.mode = symlink, header.Linkname, 0o777
		if e.link == "" || len(e.link) > maxPath {
			err = failure.New(failure.ErrCorrupt, "the link %q has a target that Linux cannot store", e.path)
		}
	case tar.TypeLink:
		e.kind = hardLink
		e.link, err = CleanPath(header.Linkname)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		e.kind = special
		if header.Typeflag == tar.TypeChar && header.Devmajor == 0 && header.Devminor == 0 {
			e.kind = whiteout // as overlayfs spells it
		}
	default:
		err = failure.New(failure.ErrCorrupt, "%q has the unknown tar type %q", e.path, header.Typeflag)
	}
	return err
}

// CleanPath turns a name in a layer into an absolute path. Like the runtimes, it
// refuses one that climbs out of the root.
func CleanPath(name string) (string, error) {
	if len(name) > maxPath {
		return "", failure.New(failure.ErrTooLarge, "the name %.60q... is longer than %d bytes", name, maxPath)
	}
	switch clean := path.Clean(strings.TrimLeft(name, "/")); {
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return "", failure.New(failure.ErrCorrupt, "%q leads out of the image's root", name)
	case clean == ".":
		return "/", nil
	default:
		return "/" + clean, nil
	}
}
