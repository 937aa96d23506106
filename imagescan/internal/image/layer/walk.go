package layer

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

const (
	maxWindow  = 128 << 20 // what zstd itself accepts unless told otherwise
	maxPadding = 1 << 20   // inflated after the archive's end, to reach the stream's checksum
)

// Walk visits each member of a layer, compressed or not. Fetching, inflating and
// visiting run side by side, since one large layer is most of most images.
// Unless visit fails, the blob is read to its end, where its digest is checked.
func Walk(blob io.Reader, visit func(header *tar.Header, content io.Reader) error) error {
	fetched := readAhead(blob)
	defer fetched.Close()
	err := walkInflated(fetched, visit)
	if err != nil && !errors.Is(err, failure.ErrCorrupt) {
		return err
	}
	// A wrong digest or a lost connection explains a broken archive better than tar can.
	if _, drainErr := io.Copy(io.Discard, fetched); drainErr != nil {
		return unreadable(drainErr)
	}
	return err
}

func walkInflated(blob io.Reader, visit func(*tar.Header, io.Reader) error) error {
	stream, err := Inflate(blob)
	if err != nil {
		return err
	}
	defer stream.Close()
	inflated := readAhead(stream)
	defer inflated.Close()
	limited := &io.LimitedReader{R: inflated, N: maxSize}
	for archive := tar.NewReader(limited); ; {
		header, err := archive.Next()
		switch {
		case limited.N <= 0 || header != nil && header.Size > limited.N && !isSparse(header):
			return failure.New(failure.ErrTooLarge, "it inflates to more than %d GiB", maxSize>>30)
		case errors.Is(err, io.EOF):
			if _, err := io.CopyN(io.Discard, inflated, maxPadding); err != nil && !errors.Is(err, io.EOF) {
				return unreadable(err)
			}
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // CleanPath judges names
			return unreadable(err)
		}
		if err := visit(header, archive); err != nil {
			return err
		}
	}
}

// isSparse reports a file whose size is not the room that it takes in the
// archive, such as the lastlog of an image with a ten-digit UID.
func isSparse(header *tar.Header) bool {
	return header.Typeflag == tar.TypeGNUSparse ||
		header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.size"] != ""
}

// Compressed reports whether a stream that starts with head is gzip or zstd.
func Compressed(head []byte) bool { return isGzip(head) || isZstd(head) }

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1f, 0x8b}) }

func isZstd(head []byte) bool {
	skippable := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	return skippable || bytes.HasPrefix(head, []byte{0x28, 0xb5, 0x2f, 0xfd})
}

// Inflate decompresses a stream. Like the runtimes it goes by the first bytes,
// because media types are often wrong.
func Inflate(blob io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(blob, 64<<10)
	head, err := in.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, unreadable(err)
	case isGzip(head):
		stream, err := gzip.NewReader(in)
		if err != nil {
			return nil, unreadable(err)
		}
		return stream, nil
	case isZstd(head):
		stream, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, unreadable(err)
		}
		return stream.IOReadCloser(), nil
	}
	return io.NopCloser(in), nil
}

// unreadable blames the layer for an error that has no other reason.
func unreadable(err error) error {
	switch {
	case failure.Reason(err) != nil, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return failure.New(failure.ErrCorrupt, "the archive is cut short")
	}
	return failure.New(failure.ErrCorrupt, "not a readable tar archive (%v)", err)
}
