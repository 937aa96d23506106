package dockerfile

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/klauspost/compress/zstd"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Limits on an archive that ADD unpacks.
const (
	maxArchiveBytes = 16 << 30
	maxArchiveText  = 64 << 20 // all of its text files together; further ones are unknown
	maxArchiveFile  = 256 << 10
)

// unpackArchive unpacks a file if its content, whatever its name, is a tar archive.
func (c *copier) unpackArchive(disk string) (unpacked bool, err error) {
	file, err := os.Open(disk)
	if err != nil {
		return false, err
	}
	defer file.Close()
	raw := bufio.NewReader(file)
	magic, _ := raw.Peek(6)
	if bytes.HasPrefix(magic, []byte("\xfd7zXZ")) {
		c.noteUnread("%s adds an archive compressed with xz, which is not read", c.step.Origin)
		c.makeDir(c.Dest)
		c.forArchive().unknownContents(c.Dest, true)
		return true, nil
	}
	plain := decompress(raw, magic)
	defer plain.Close()
	archive := tar.NewReader(io.LimitReader(plain, maxArchiveBytes))
	header, err := archive.Next()
	if header == nil {
		return false, nil
	}
	dest, remaining := c.makeDir(c.Dest), int64(maxArchiveText)
	c = c.forArchive()
	for count := 0; err == nil || errors.Is(err, tar.ErrInsecurePath); count++ {
		if count == maxContextEntries {
			return true, fmt.Errorf("%s holds more than %d entries", disk, maxContextEntries)
		}
		if err = c.unpackEntry(dest, header, archive, &remaining); err == nil {
			header, err = archive.Next()
		}
	}
	if !errors.Is(err, io.EOF) {
		return true, fmt.Errorf("%s is damaged, or unpacks to more than %d GiB: %w", disk, maxArchiveBytes>>30, err)
	}
	return true, nil
}

// forArchive returns the copier of an archive's entries. No builder applies --chmod to them. BuildKit
// applies --chown to those that are listed, and Buildah to the directories that are not.
func (c *copier) forArchive() *copier {
	inner := *c
	if inner.chmod, inner.inArchive = nil, true; c.owner != nil && c.asBuildah() {
		inner.owner = nil
	} else {
		inner.dirOwner = nil
	}
	return &inner
}

func decompress(raw io.Reader, magic []byte) io.ReadCloser {
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		if plain, err := gzip.NewReader(raw); err == nil {
			return plain
		}
	case bytes.HasPrefix(magic, []byte("BZh")):
		raw = bzip2.NewReader(raw)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		if plain, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1)); err == nil {
			return plain.IOReadCloser()
		}
	}
	return io.NopCloser(raw)
}

// unpackEntry keeps the archive's owners and modes. No name leads out of dest.
func (c *copier) unpackEntry(dest string, header *tar.Header, content io.Reader, remaining *int64) error {
	name := path.Join(dest, path.Join("/", header.Name))
	// Buildah gives the destination the owner and mode of an entry for ".".
	if header.Typeflag == tar.TypeXGlobalHeader || name == dest && (dest == "/" || header.Typeflag != tar.TypeDir || !c.asBuildah()) {
		return nil
	}
	meta := tree.Meta{Type: model.Special, Mode: model.Mode(header.Mode & 0o7777), UID: uint32(header.Uid), GID: uint32(header.Gid)}
	switch header.Typeflag {
	case tar.TypeDir:
		meta.Type = model.Directory
		c.putDir(path.Join(c.makeDir(path.Dir(name)), path.Base(name)), meta)
		return nil
	case tar.TypeSymlink:
		meta.Type, meta.Link = model.Symlink, header.Linkname
	case tar.TypeLink:
		found, err := c.state.Files.Resolve(path.Join(dest, path.Join("/", header.Linkname)), tree.Lookup{NoFollow: true})
		if err != nil || found.Node.IsDir() {
			return fmt.Errorf("%s is a hard link to no file", header.Name)
		}
		meta = found.Node.Meta
	case tar.TypeReg, tar.TypeGNUSparse:
		meta.Type, meta.Size = model.Regular, header.Size
		text, err := io.ReadAll(io.LimitReader(content, maxArchiveFile))
		if err != nil {
			return err
		}
		meta.Binary = bytes.IndexByte(text, 0) >= 0
		if !meta.Binary && meta.Size <= min(maxArchiveFile, *remaining) {
			meta.Content, *remaining = tree.Text(text), *remaining-meta.Size
		}
	}
	// The tree has no room for capabilities that were not decoded.
	meta.Unsettled = header.PAXRecords["SCHILY.xattr.security.capability"] != ""
	c.putFile(name, meta, Copied{})
	return nil
}
