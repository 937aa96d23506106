package layer

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func archiveOf(t testing.TB, files ...testimage.File) []byte {
	t.Helper()
	archive, err := testimage.Layer{Files: files}.Tar()
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func open(index []byte) (*Index, error) {
	return Open(io.NewSectionReader(bytes.NewReader(index), 0, int64(len(index))))
}

func stackUp(blobs ...[]byte) (*tree.Tree, error) {
	files := tree.New()
	for i, blob := range blobs {
		var written bytes.Buffer
		if err := Scan(bytes.NewReader(blob), &written); err != nil {
			return nil, err
		}
		index, err := open(written.Bytes())
		if err != nil {
			return nil, err
		}
		if _, err := index.Apply(files, &model.Origin{Layer: i + 1}, 0); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func TestApply(t *testing.T) {
	for name, test := range map[string]struct{ image, want string }{
		"whiteout":                       {"file /a/x\n file /a/y\n layer\n remove /a/x", "/a 0755@1 /a/y 0644@1"},
		"whiteout of a link":             {"file /a/x\n link /b a\n layer\n remove /b", "/a 0755@1 /a/x 0644@1"},
		"whiteout spares its own layer":  {"file /x\n layer\n file /x 0600\n remove /x", "/x 0600@2"},
		"whiteout with nothing below":    {"remove /x", ""},
		"opaque after its new entries":   {"file /a/old\n file /a/d/old\n layer\n file /a/d/new\n opaque /a", "/a 0755@1 /a/d 0755@2 /a/d/new 0644@2"},
		"opaque where a link was":        {"file /a/x\n link /b a\n layer\n dir /b\n opaque /b", "/a 0755@1 /a/x 0644@1 /b 0755@2"},
		"file replaces a directory":      {"file /a/x\n layer\n file /a", "/a 0644@2"},
		"repeated parent keeps origin":   {"dir /a 0700\n dir /b 0700\n layer\n dir /a 0700\n dir /b 0770", "/a 0700@1 /b 0770@2"},
		"implied parent is made anew":    {"dir /a 1777\n layer\n file /a/x", "/a 0755@2 /a/x 0644@2"},
		"so is a whiteout's":             {"dir /a 1777\n file /a/x\n layer\n remove /a/x", "/a 0755@2"},
		"parent listed after its entry":  {"dir /a 0700\n layer\n file /a/x\n dir /a 0700", "/a 0700@1 /a/x 0644@2"},
		"a lower link is not followed":   {"dir /run\n link /var/run ../run\n layer\n file /var/run/x", "/run 0755@1 /var 0755@1 /var/run 0755@2 /var/run/x 0644@2"},
		"whiteout, then made again":      {"file /a/x\n layer\n remove /a\n dir /a", "/a 0755@1 /a/x 0644@1"},
		"opaque root hides nothing":      {"file /x\n layer\n opaque /", "/x 0644@1"},
		"link cannot leave the root":     {"link /a ../../../b\n file /a/x", "/a 0777@1 /b 0755@1 /b/x 0644@1"},
		"hard link outlives its target":  {"file /a 4750\n hardlink /b /a 4750\n layer\n remove /a", "/b 4750@1"},
		"a hard link sets every name":    {"file /a 0600\n hardlink /b /a 0600\n hardlink /c /a 0664", "/a 0664@1 /b 0664@1 /c 0664@1"},
		"the root is left to the engine": {"dir . 0700\n file ./a/../x", "/x 0644@1"},
	} {
		t.Run(name, func(t *testing.T) {
			var blobs [][]byte
			for _, l := range testimage.MustParse(t, test.image).Layers {
				blobs = append(blobs, archiveOf(t, l.Files...))
			}
			files, err := stackUp(blobs...)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			_ = files.Walk("/", func(path string, node *tree.Node) error {
				if node.Origin != nil {
					got = append(got, fmt.Sprintf("%s %s@%d", path, node.Mode, node.Origin.Layer))
				}
				return nil
			})
			if strings.Join(got, " ") != test.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, " "), test.want)
			}
		})
	}
}

func TestWhatIsKept(t *testing.T) {
	const (
		kept = iota
		dropped
		binary
	)
	key := "-----BEGIN EC PRIVATE KEY-----\n" + strings.Repeat("QUJD", 16) + "\n"
	tests := []struct {
		path, content string
		want          int
	}{
		{"/etc/app.conf", "port 80\n", kept},
		{"/empty", "", kept},
		{"/app/server.js", strings.Repeat("x", maxText), kept},
		{"/app/bundle.js", strings.Repeat("x", maxText+1), dropped},
		{"/app/node_modules/a/index.js", "exports.a = 1", kept},
		{"/app/node_modules/a/dist.js", strings.Repeat("x", maxLibraryText+1), dropped},
		{"/app/node_modules/a/cli.js", "#!/usr/bin/env node\n" + strings.Repeat("x", maxLibraryText), kept},
		{"/usr/include/stdio.h", "int puts();", dropped},
		{"/usr/bin/app", testimage.ELF, binary},
		{"/installer.sh", "#!/bin/sh\nexit\n\x00payload", dropped},
		{"/etc/shadow", "root:hash", dropped},
		{"/etc/tls.key", key, dropped},
		{"/etc/account.json", fmt.Sprintf(`{"private_key": %q}`, key), dropped},
		{"/check.sh", "grep -q -- '-----BEGIN EC PRIVATE KEY-----' \"$1\"\n", kept},
		{"/last.conf", "after the rest\n", kept},
	}
	var all []testimage.File
	for _, test := range tests {
		all = append(all, testimage.File{Path: test.path, Content: test.content})
	}
	files, err := stackUp(archiveOf(t, all...))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		node := files.At(test.path)
		text, err := node.Read()
		if test.want == kept && (err != nil || string(text) != test.content) || test.want != kept && !errors.Is(err, tree.ErrNoContent) {
			t.Errorf("%s reads as %.20q, %v", test.path, text, err)
		}
		if node.Binary != (test.want == binary) {
			t.Errorf("%s: Binary = %t", test.path, node.Binary)
		}
	}
}

func TestDependenciesCannotCrowdOutTheApplication(t *testing.T) {
	library, app := &entry{path: "/app/node_modules/a.js", size: 10}, &entry{path: "/app/a.js", size: 10}
	if worthKeeping(library, nil, libraryBudget) || !worthKeeping(app, nil, libraryBudget) || worthKeeping(app, nil, textBudget) {
		t.Error("the budgets are not obeyed")
	}
}

func TestDecodeCapabilities(t *testing.T) {
	const bind, none = "\x00\x04\x00\x00", "\x00\x00\x00\x00"
	for raw, want := range map[string]*tree.Caps{
		"\x01\x00\x00\x02" + bind + none + none + none:                      {Permitted: []string{"NET_BIND_SERVICE"}, Effective: true},
		"\x00\x00\x00\x02" + none + bind + "\x40\x00\x00\x80" + none:        {Permitted: []string{"PERFMON"}},
		"\x01\x00\x00\x03" + bind + none + none + none + "\xe8\x03\x00\x00": {Permitted: []string{"NET_BIND_SERVICE"}, Effective: true},
		"\x01\x00\x00\x02" + bind:                                           nil,
	} {
		if diff := cmp.Diff(want, decodeCapabilities(raw)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", raw, diff)
		}
	}
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	_, _ = out.Write(data)
	out.Close()
	return packed.Bytes()
}

func headerOnly(header tar.Header) []byte {
	var archive bytes.Buffer
	_ = tar.NewWriter(&archive).WriteHeader(&header)
	return archive.Bytes()
}

type badLayer struct {
	blob []byte
	want error
}

func badLayers(t testing.TB) map[string]badLayer {
	good := archiveOf(t, testimage.File{Path: "/a", Content: strings.Repeat("text\n", 500)})
	of := func(text string) []byte { return archiveOf(t, testimage.MustParse(t, text).Layers[0].Files...) }
	wrongSum := gzipped(good)
	wrongSum[len(wrongSum)-6]++
	return map[string]badLayer{
		"not tar":              {bytes.Repeat([]byte("<html>"), 200), failure.ErrCorrupt},
		"cut in a file":        {good[:1500], failure.ErrCorrupt},
		"cut gzip":             {gzipped(good)[:60], failure.ErrCorrupt},
		"cut zstd":             {zstd.EncodeTo(nil, good)[:40], failure.ErrCorrupt},
		"wrong gzip checksum":  {wrongSum, failure.ErrCorrupt},
		"zstd window of 2 GiB": {[]byte("\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"), failure.ErrCorrupt},
		"dot dot":              {of("file a/../../x"), failure.ErrCorrupt},
		"hard link outside":    {of("hardlink /a ../x"), failure.ErrCorrupt},
		"hard link to nothing": {of("hardlink /a /b"), failure.ErrCorrupt},
		"a name twice":         {of("file /a\n file ./a"), failure.ErrCorrupt},
		"link loop":            {of("link /a b\n link /b a\n file /a/x"), failure.ErrCorrupt},
		"negative owner":       {of("file /a -1:0"), failure.ErrCorrupt},
		"long name":            {of("file " + strings.Repeat("/a", maxPath)), failure.ErrTooLarge},
		"bomb":                 {gzipped(headerOnly(tar.Header{Name: "zeros", Size: maxSize})), failure.ErrTooLarge},
	}
}

func TestBadLayersAreRefused(t *testing.T) {
	for name, test := range badLayers(t) {
		if _, err := stackUp(test.blob); !errors.Is(err, test.want) {
			t.Errorf("%s: %v, want %v", name, err, test.want)
		}
	}
}

func TestHardLinkIntoALowerLayer(t *testing.T) {
	_, err := stackUp(archiveOf(t, testimage.File{Path: "/a"}), archiveOf(t, testimage.File{Path: "/b", Type: testimage.HardLink, Link: "/a"}))
	if !errors.Is(err, failure.ErrCorrupt) || !strings.Contains(err.Error(), `"/b"`) {
		t.Error(err)
	}
}

func TestAnACLLeavesTheModeUnknown(t *testing.T) {
	withEntries := func(name string, count int) testimage.File {
		return testimage.File{Path: name, Xattrs: map[string]string{"system.posix_acl_access": "\x02\x00\x00\x00" + strings.Repeat("\x01\x00\x07\x00\x00\x00\x00\x00", count)}}
	}
	files, err := stackUp(archiveOf(t, withEntries("/plain", 3), withEntries("/named", 5)))
	if err != nil {
		t.Fatal(err)
	}
	if plain, named := files.At("/plain"), files.At("/named"); plain.Unsettled || named.Known() != 0 || named.Doubt != tree.HasACL || named.Mode != 0o644 {
		t.Errorf("%+v\n%+v", plain.Meta, named.Meta)
	}
}

func TestEntriesAreCounted(t *testing.T) {
	s := scanner{count: MaxEntries}
	if err := s.add(&tar.Header{Name: "a", Typeflag: tar.TypeDir}, nil); !errors.Is(err, failure.ErrTooLarge) {
		t.Errorf("one entry too many in a layer: %v", err)
	}
	index, _ := open(sampleIndex(t))
	if _, err := index.Apply(tree.New(), nil, MaxEntries-3); !errors.Is(err, failure.ErrTooLarge) {
		t.Errorf("too many in an image, counting implied directories: %v", err)
	}
}

func sampleIndex(t testing.TB) []byte {
	t.Helper()
	var index bytes.Buffer
	files := testimage.MustParse(t, "file /a/b/c/d caps=KILL\n| text\n hardlink /e /a/b/c/d\n remove /f").Layers[0].Files
	if err := Scan(bytes.NewReader(archiveOf(t, files...)), &index); err != nil {
		t.Fatal(err)
	}
	return index.Bytes()
}

func TestAnyDamageToAnIndexIsFound(t *testing.T) {
	index := sampleIndex(t)
	for i := range index {
		flipped := bytes.Clone(index)
		flipped[i] ^= 0x11
		for _, damaged := range [][]byte{flipped, index[:i], append(index[:len(index):len(index)], 0)} {
			if _, err := open(damaged); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at byte %d: %v", i, err)
			}
		}
	}
}
