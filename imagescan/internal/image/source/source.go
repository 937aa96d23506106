// Package source finds an image's manifest, configuration and layers, wherever
// they are kept, and checks each against its digest.
package source

import (
	"context"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// maxDocument bounds a manifest, an index or a configuration.
const maxDocument = 16 << 20

// Store holds one image, or one index of images.
type Store interface {
	// Root returns the manifest or the index that the source names.
	Root(ctx context.Context) ([]byte, error)
	// Manifest returns a manifest that an index lists.
	Manifest(ctx context.Context, digest v1.Hash) ([]byte, error)
	// Config returns an image's configuration.
	Config(ctx context.Context, blob v1.Descriptor) ([]byte, error)
	// Layer opens a layer. Its last Read fails unless the digest is right.
	Layer(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error)
}

// Local opens an oci:, oci-archive: or docker-archive: source. For any other,
// it returns nil and no error.
func Local(source string) (Store, error) {
	transport, rest, _ := strings.Cut(source, ":")
	switch transport {
	case "oci":
		dir, tag := SplitPath(rest)
		return openLayout(directory(dir), dir, tag)
	case "oci-archive", "docker-archive":
		file, tag := SplitPath(rest)
		files, err := openArchive(file)
		if err != nil {
			return nil, err
		}
		// Docker's newer archives are both kinds, and people mistake one kind for the other.
		if files.has(dockerManifest) && (transport == "docker-archive" || !files.has(layoutIndex)) {
			return openDocker(files, tag)
		}
		return openLayout(files, file, tag)
	}
	return nil, nil
}

// SplitPath splits PATH[:TAG] or PATH@DIGEST. A path may hold a colon, and so
// may a tag that is a whole reference, so the longest path that exists wins.
func SplitPath(text string) (path, tag string) {
	for end := len(text); end > 0; end = strings.LastIndexAny(text[:end], ":@") {
		if _, err := os.Stat(text[:end]); err == nil {
			return text[:end], text[min(end+1, len(text)):]
		}
	}
	if i := strings.LastIndexByte(text, ':'); i > 1 && !strings.ContainsAny(text[i:], `/\`) {
		return text[:i], text[i+1:]
	}
	return text, ""
}

// Digest returns the SHA-256 digest of data.
func Digest(data []byte) v1.Hash {
	digest, _ := digestLike(v1.Hash{Algorithm: "sha256"}, data)
	return digest
}

// Matches reports whether data has the given digest.
func Matches(digest v1.Hash, data []byte) bool {
	actual, err := digestLike(digest, data)
	return err == nil && actual == digest
}

func digestLike(digest v1.Hash, data []byte) (v1.Hash, error) {
	sum, err := v1.Hasher(digest.Algorithm)
	if err != nil {
		return v1.Hash{}, err
	}
	sum.Write(data)
	return v1.Hash{Algorithm: digest.Algorithm, Hex: hex.EncodeToString(sum.Sum(nil))}, nil
}

// ReadDocument reads and closes a manifest, an index or a configuration.
func ReadDocument(in io.ReadCloser) ([]byte, error) {
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, maxDocument+1))
	if len(data) > maxDocument {
		return nil, failure.New(failure.ErrTooLarge, "a manifest or configuration is over %d MiB", maxDocument>>20)
	}
	return data, err
}

// verified fails at its end unless what it read has the right digest.
type verified struct {
	io.ReadCloser
	ctx  context.Context
	want v1.Hash
	sum  hash.Hash
}

// Verify returns a reader whose last Read fails unless the digest is right.
func Verify(ctx context.Context, in io.ReadCloser, want v1.Hash) (io.ReadCloser, error) {
	sum, err := v1.Hasher(want.Algorithm)
	if err != nil {
		in.Close()
		return nil, failure.New(failure.ErrCorrupt, "%v", err)
	}
	return &verified{in, ctx, want, sum}, nil
}

func (v *verified) Read(data []byte) (int, error) {
	if err := v.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := v.ReadCloser.Read(data)
	v.sum.Write(data[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(v.sum.Sum(nil)) != v.want.Hex {
		err = WrongDigest(v.want)
	}
	return n, err
}

// WrongDigest is the error for content that is not what its digest promises.
func WrongDigest(want v1.Hash) error {
	return failure.New(failure.ErrCorrupt, "the content of %.19s does not match that digest; it was cut short or altered", want.String())
}
