// Package amend makes a new image from a built one with no builder: the same
// layers, one more that holds what changed, and a changed configuration. The
// same image and changes always give the same digest.
package amend

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/layer"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// maxCopied bounds one changed file. A sparse one can be far larger than its layer.
const maxCopied = 8 << 30

// entry is a member of the new layer.
type entry struct {
	path   string
	node   *tree.Node
	member layer.Member // zero for an entry that no layer has
}

// changed lists the entries that differ, with their parents and parents first.
// A runtime would make a parent that is left out root's and 0755.
func changed(at string, before, after, members *tree.Node) (entries []entry) {
	if before == after { // trees share what was not changed
		return nil
	}
	for _, name := range after.Names() {
		entries = append(entries, changed(path.Join(at, name), child(before, name), after.Child(name), child(members, name))...)
	}
	if at == "/" || len(entries) == 0 && before != nil && !differs(before, after) {
		return entries
	}
	own := entry{path: at, node: after}
	if members != nil {
		own.member, _ = members.Content.(layer.Member)
	}
	return slices.Insert(entries, 0, own)
}

func child(dir *tree.Node, name string) *tree.Node {
	if dir == nil {
		return nil
	}
	return dir.Child(name)
}

func differs(before, after *tree.Node) bool {
	_, edited := after.Content.(tree.Text)
	return edited || before.Mode != after.Mode || before.UID != after.UID || before.GID != after.GID || before.Caps != after.Caps
}

// original is an entry as its layer has it.
type original struct {
	header  *tar.Header
	content *io.SectionReader
}

// fetchOriginals reads again each layer that has one of the entries, for what an
// index leaves out: times, attributes and content, which goes to the spool.
func (a *Amendment) fetchOriginals(ctx context.Context, entries []entry, spool *os.File) (map[layer.Member]*original, error) {
	originals, layers := map[layer.Member]*original{}, map[int]bool{}
	for _, e := range entries {
		if e.member.Position > 0 {
			originals[e.member], layers[e.member.Layer] = nil, true
		}
	}
	var end int64
	for _, i := range slices.Sorted(maps.Keys(layers)) {
		blob, err := a.Store.Layer(ctx, a.Image.Manifest.Layers[i])
		if err == nil {
			err = layer.Members(blob, func(position int, header *tar.Header, content io.Reader) error {
				member := layer.Member{Layer: i, Position: position}
				if _, wanted := originals[member]; !wanted {
					return nil
				}
				if header.Size > maxCopied {
					return failure.New(failure.ErrTooLarge, "changing %q would copy over %d GiB into the new layer", header.Name, maxCopied>>30)
				}
				size, err := io.Copy(spool, content)
				originals[member], end = &original{header, io.NewSectionReader(spool, end, size)}, end+size
				return err
			})
			blob.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return originals, nil
}

// inode is what two names must share to stay one file.
type inode struct {
	member   layer.Member
	mode     model.Mode
	uid, gid uint32
	hasCaps  bool
}

func writeEntries(out *tar.Writer, entries []entry, originals map[layer.Member]*original, created time.Time) error {
	firstNames := map[inode]string{}
	for _, e := range entries {
		was := originals[e.member]
		header := e.header(was, created)
		var content io.Reader = strings.NewReader("")
		key := inode{e.member, e.node.Mode, e.node.UID, e.node.GID, e.node.Caps != nil}
		switch text, edited := e.node.Content.(tree.Text); {
		case edited:
			header.Size, header.ModTime, content = int64(len(text)), created, strings.NewReader(string(text))
		case e.node.Type != model.Regular || was == nil:
		case firstNames[key] != "":
			header.Typeflag, header.Linkname = tar.TypeLink, firstNames[key]
		default:
			header.Size, content = was.content.Size(), io.NewSectionReader(was.content, 0, was.content.Size())
			firstNames[key] = header.Name
		}
		if err := out.WriteHeader(header); err != nil {
			return fmt.Errorf("%s: %w", e.path, err)
		}
		if _, err := io.Copy(out, content); err != nil {
			return err
		}
	}
	return out.Close()
}

// header keeps an entry's time, on which Python's compiled files depend, and its attributes.
func (e entry) header(was *original, created time.Time) *tar.Header {
	header := &tar.Header{
		Typeflag: tar.TypeReg, Name: e.path[1:], Linkname: e.node.Link, Format: tar.FormatPAX,
		Mode: int64(e.node.Mode), Uid: int(e.node.UID), Gid: int(e.node.GID), ModTime: created,
	}
	if was != nil {
		header.ModTime, header.PAXRecords = was.header.ModTime, maps.Clone(was.header.PAXRecords)
		maps.DeleteFunc(header.PAXRecords, func(key, _ string) bool {
			return !strings.HasPrefix(key, "SCHILY.xattr.") || key == layer.CapabilityRecord && e.node.Caps == nil
		})
	}
	switch {
	case e.node.Type == model.Directory:
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
	case e.node.Type == model.Symlink:
		header.Typeflag = tar.TypeSymlink
	case e.node.Type == model.Special && was != nil:
		header.Typeflag, header.Devmajor, header.Devminor = was.header.Typeflag, was.header.Devmajor, was.header.Devminor
	}
	return header
}
