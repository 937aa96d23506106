package layer

import "encoding/binary"

type kind uint8

const (
	otherFile  kind = iota // empty, or text that was not kept
	textFile               // its text is in the index
	binaryFile             // known not to be text
	directory
	symlink
	hardLink
	special
	whiteout // deletes path from the layers below
	opaque   // empties the directory path in the layers below
	misnamed // an executable binary that does not hold its own name
	kinds
)

// entry is one member of a layer's tar archive.
type entry struct {
	kind          kind
	path          string // clean and absolute
	mode          uint16
	uid, gid      uint32
	size          int64
	link          string
	capability    string // the security.capability attribute, raw
	acl           bool   // it has an access control list
	frame, offset uint32 // of a textFile's content
}

// aclBit is stored with the twelve bits of a mode.
const aclBit = 1 << 12

func (e *entry) appendTo(data []byte) []byte {
	mode := uint64(e.mode)
	if e.acl {
		mode |= aclBit
	}
	for _, number := range [...]uint64{
		uint64(e.kind), mode, uint64(e.uid), uint64(e.gid), uint64(e.size), uint64(e.frame), uint64(e.offset),
	} {
		data = binary.AppendUvarint(data, number)
	}
	for _, text := range [...]string{e.path, e.link, e.capability} {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return data
}

// decoder reads what appendTo wrote.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) entry(e *entry) bool {
	*e = entry{
		kind: kind(d.number()), mode: uint16(d.number()), uid: uint32(d.number()), gid: uint32(d.number()),
		size: int64(d.number()), frame: uint32(d.number()), offset: uint32(d.number()),
		path: d.text(), link: d.text(), capability: d.text(),
	}
	e.mode, e.acl = e.mode&^aclBit, e.mode&aclBit != 0
	return !d.failed && e.kind < kinds && e.path != "" && e.path[0] == '/'
}

func (d *decoder) number() uint64 {
	number, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.failed = true
		return 0
	}
	d.data = d.data[n:]
	return number
}

func (d *decoder) text() string {
	n := d.number()
	if n > uint64(len(d.data)) {
		d.failed = true
		return ""
	}
	text := string(d.data[:n])
	d.data = d.data[n:]
	return text
}
