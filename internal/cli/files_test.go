package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func resave(ts *testscript.TestScript, negated bool, arguments []string) {
	if negated || len(arguments) < 2 {
		ts.Fatalf("usage: resave FROM TO [crlf|bom|utf16le|utf16be|OLD=>NEW]...")
	}
	text := ts.ReadFile(arguments[0])
	for _, change := range arguments[2:] {
		var err error
		switch from, to, replaces := strings.Cut(strings.ReplaceAll(change, `\n`, "\n"), "=>"); {
		case replaces && strings.Contains(text, from):
			text = strings.ReplaceAll(text, from, to)
		case change == "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case change == "cr":
			text = strings.ReplaceAll(text, "\n", "\r")
		case change == "bom":
			text = "\ufeff" + text
		case change == "utf16le", change == "utf16be":
			text, err = unicode.UTF16(unicode.Endianness(change == "utf16le"), unicode.UseBOM).NewEncoder().String(text)
		default:
			err = errors.New(change + " changes nothing")
		}
		ts.Check(err)
	}
	name := ts.MkAbs(arguments[1])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	ts.Check(os.WriteFile(name, []byte(text), 0o666))
}

func pack(ts *testscript.TestScript, negated bool, arguments []string) {
	if negated || len(arguments) != 2 {
		ts.Fatalf("usage: pack DIR FILE")
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	ts.Check(errors.Join(archive.AddFS(os.DirFS(ts.MkAbs(arguments[0]))), archive.Close(), zipped.Close()))
	ts.Check(os.WriteFile(ts.MkAbs(arguments[1]), packed.Bytes(), 0o666))
}
