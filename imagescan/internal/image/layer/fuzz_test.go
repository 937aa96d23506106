package layer

import (
	"bytes"
	"errors"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// FuzzScan holds that a layer is either refused for a stated reason, or gives a
// tree of proper names whose kept text can all be read.
func FuzzScan(f *testing.F) {
	good := archiveOf(f, testimage.MustParse(f, "file /a/x caps=KILL\n| text\n link /b a\n hardlink /b/y /a/x\n opaque /a\n remove /b").Layers[0].Files...)
	f.Add(good)
	f.Add(gzipped(good))
	f.Add(zstd.EncodeTo(nil, good))
	for _, bad := range badLayers(f) {
		f.Add(bad.blob)
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		files, err := stackUp(good, blob)
		if err != nil {
			if failure.Reason(err) == nil {
				t.Fatalf("refused with no reason: %v", err)
			}
			return
		}
		_ = files.Walk("/", func(path string, node *tree.Node) error {
			if node.Child("..") != nil || node.Child(".") != nil {
				t.Errorf("%s holds %q", path, node.Names())
			}
			if text, err := node.Read(); node.Content != nil && (err != nil || int64(len(text)) != node.Size) {
				t.Errorf("%s has %d bytes, and reads as %d, %v", path, node.Size, len(text), err)
			}
			return nil
		})
	})
}

// FuzzIndex gives its frames a right checksum, so that the decoder behind that is reached.
func FuzzIndex(f *testing.F) {
	sample, _ := open(sampleIndex(f))
	entries, _ := sample.inflate(sample.entries[0], nil)
	f.Add(entries, []byte("text\n"))
	f.Add(entries[:len(entries)/2], []byte{})
	f.Add(sampleIndex(f), []byte{})
	f.Fuzz(func(t *testing.T, entries, text []byte) {
		if _, err := open(entries); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
		var written bytes.Buffer
		out, files := frameWriter{out: &written}, tree.New()
		out.write(textFrame, text)
		out.write(entryFrame, entries)
		_ = out.finish()
		index, err := open(written.Bytes())
		if err == nil {
			_, err = index.Apply(files, nil, 0)
		}
		if err != nil && !errors.Is(err, ErrDamaged) && failure.Reason(err) == nil {
			t.Fatal(err)
		}
		_ = files.Walk("/", func(path string, node *tree.Node) error {
			if got, _ := node.Read(); !bytes.Contains(text, got) {
				t.Errorf("%s reads as %q, which is not in the index", path, got)
			}
			return nil
		})
	})
}
