package input_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/internal/input"
)

func TestTextAndEncodeUndoEachOther(t *testing.T) {
	for stored, want := range map[string]string{
		"":                                 "",
		"é\n":                              "é\n",
		"caf\xe9":                          "caf\xe9", // Latin-1, in a comment that an edit must keep
		"\xef\xbb\xbfcaf\xe9":              "caf\xe9",
		"\xff\xfe\xe9\x00\n\x00":           "é\n",
		"\xfe\xff\x00\xe9\xd8\x3d\xde\x00": "é😀",
	} {
		if got := input.Text([]byte(stored)); got != want {
			t.Errorf("%q reads as %q, want %q", stored, got, want)
		}
		if got := input.Encode(want, []byte(stored)); string(got) != stored {
			t.Errorf("%q is stored again as %q", stored, got)
		}
	}
}

func TestLines(t *testing.T) {
	want := []string{"a\n", "b\r\n", "c\r", "\r", "d\r", "\r\n", "e\r"}
	if got := slices.Collect(input.Lines("a\nb\r\nc\r\rd\r\r\ne\r")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFileThatWasReadIsKnownByAnyName(t *testing.T) {
	dir := t.TempDir()
	read, link, other := filepath.Join(dir, "read"), filepath.Join(dir, "link"), filepath.Join(dir, "other")
	if err := errors.Join(os.WriteFile(read, nil, 0o600), os.WriteFile(other, nil, 0o600), os.Link(read, link)); err != nil {
		t.Fatal(err)
	}
	if _, err := input.ReadText(read); err != nil {
		t.Fatal(err)
	}
	if names := input.Names(); !input.Among(link, names...) || input.Among(other, names...) {
		t.Errorf("%q should hold %s, and not %s", names, link, other)
	}
}
