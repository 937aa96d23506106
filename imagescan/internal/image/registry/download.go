package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
)

// maxResumes bounds the cuts in one layer, each of which came after some progress.
const maxResumes = 1000

// download is a blob's body. When the connection is cut it carries on from
// where it was, so the pass over the layer never has to start again.
type download struct {
	ctx     context.Context
	client  *Client
	at      mirror.Endpoint
	blob    v1.Descriptor
	body    io.ReadCloser
	offset  int64
	resumes int
}

func (d *download) Read(data []byte) (n int, err error) {
	n, err = d.readBody(data)
	if !isRetryable(err) || d.resumes >= maxResumes {
		return n, err
	}
	if n > 0 {
		return n, nil // the next Read meets the cut again
	}
	// An attempt counts as a success only once it has brought a byte more.
	d.resumes++
	var ended bool
	err = d.resume(func() (err error) {
		n, err = d.readBody(data)
		if ended = errors.Is(err, io.EOF); ended || n > 0 && isRetryable(err) {
			return nil
		}
		return err
	})
	if ended {
		return n, io.EOF
	}
	return n, err
}

func (d *download) readBody(data []byte) (int, error) {
	n, err := d.body.Read(data)
	switch d.offset += int64(n); {
	case d.blob.Size <= 0:
	case d.offset > d.blob.Size:
		err = failure.New(failure.ErrCorrupt, "%s sends more than the %d bytes that the manifest states", d.at.Host, d.blob.Size)
	case d.offset == d.blob.Size && isRetryable(err):
		err = io.EOF
	}
	return n, err
}

// resume asks for the rest of the blob, and then runs first, if there is one,
// as part of the same attempt.
func (d *download) resume(first func() error) error {
	return d.client.call(d.ctx, d.at, pullScope(d.at), func(s *session) error {
		d.Close()
		header := http.Header{}
		if d.offset > 0 {
			header.Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
			if d.blob.Size > 0 { // not every registry takes an open range
				header.Set("Range", fmt.Sprintf("bytes=%d-%d", d.offset, d.blob.Size-1))
			}
		}
		resp, err := s.request(d.ctx, http.MethodGet, d.at.Repository+"/blobs/"+d.blob.Digest.String(), header) //nolint:bodyclose // Close does
		if err != nil {
			return err
		}
		d.body = resp.Body
		if err := d.skipToOffset(resp); err != nil || first == nil {
			return err
		}
		return first()
	})
}

func (d *download) skipToOffset(resp *http.Response) error {
	if resp.StatusCode == http.StatusPartialContent {
		if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset)) {
			return failure.New(failure.ErrCorrupt, "%s sends another part of the layer than was asked for", d.at.Host)
		}
		return nil
	}
	_, err := io.CopyN(io.Discard, resp.Body, d.offset) // it ignores ranges
	return err
}

func (d *download) Close() error {
	if d.body == nil {
		return nil
	}
	return d.body.Close()
}
