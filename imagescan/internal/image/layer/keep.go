package layer

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

// How much text is kept. docs/limits.md states these figures.
const (
	maxText        = 1 << 20   // of one file
	maxLibraryText = 64 << 10  // of one file of a dependency
	libraryBudget  = 64 << 20  // of a layer, after which dependencies are left out
	textBudget     = 256 << 20 // of a layer
)

// Which files are kept is decided before the pod is known, so these lists name
// only what no start-up reads. A script is kept wherever it lies.
var (
	inertDirs = []string{
		"/usr/include/", "/usr/local/include/", "/usr/share/i18n/", "/usr/share/info/", "/usr/share/locale/",
		"/usr/share/man/", "/usr/share/perl/", "/usr/share/perl5/", "/usr/share/vim/", "/usr/share/zoneinfo/",
		"/var/cache/debconf/", "/var/lib/apt/lists/", "/var/lib/dpkg/info/",
	}
	inertExtensions = []string{
		".c", ".cc", ".cpp", ".css", ".go", ".h", ".hpp", ".java", ".less", ".map", ".md", ".pm", ".po", ".pod",
		".pyi", ".rs", ".rst", ".scss", ".svg",
	}
	libraryDirs = []string{"/node_modules/", "/site-packages/", "/dist-packages/", "/lib/python", "/gems/", "/vendor/", "/share/doc/"}
)

// worthKeeping judges a text file by its name and its first bytes, given how
// much of the layer has been kept already.
func worthKeeping(e *entry, head []byte, kept int64) bool {
	switch {
	case e.size > maxText, kept+e.size > textBudget:
		return false
	case secret.IsLoginFile(e.path) && !isScript(head):
		return false
	case isScript(head), strings.HasPrefix(e.path, "/etc/"):
		return true
	case slices.Contains(inertExtensions, path.Ext(e.path)), strings.HasSuffix(e.path, ".d.ts"),
		slices.ContainsFunc(inertDirs, func(dir string) bool { return strings.HasPrefix(e.path, dir) }):
		return false
	case slices.ContainsFunc(libraryDirs, func(dir string) bool { return strings.Contains(e.path, dir) }):
		return e.size <= maxLibraryText && kept < libraryBudget
	}
	return true
}

func isScript(head []byte) bool { return bytes.HasPrefix(head, []byte("#!")) }

func isBinary(head []byte) bool {
	return !isScript(head) && (bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("\x7fELF")))
}
