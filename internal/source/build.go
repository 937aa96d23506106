package source

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Build is a way of making an image that was found among the targets.
type Build struct {
	Images     []string // the references that it is known to build, if any. One with no tag stands for every tag.
	Name       string   // of the Compose service or the BuildConfig that has it
	At         result.Source
	Dockerfile string // its path, or the path of the file that holds it
	Inline     []byte // its text, where another file holds it, after as many empty lines as keep its line numbers true
	Context    string // empty if it is not in the tree
	Target     string
	Args       map[string]string
	Env        []string // NAME=value, which a BuildConfig sets after each FROM
	From       string   // the image that a BuildConfig puts in place of the last FROM, if it does
	OpenShift  bool     // a BuildConfig has it, so OpenShift's own builder builds it
	// FromSource says that it has no Dockerfile, and that From is the builder image of a Source-to-Image build.
	FromSource bool
	Scripts    string // where that builder's scripts are, if the BuildConfig says

	Local    bool   // its images are in no registry, so one of the same name there is a stranger's
	DataOnly bool   // it has nothing to run
	Replaces string // the vendor's image that fix derived it from, if it did
	Terms    int
}

// addBuild adds a build that a file describes. It takes the place of its Dockerfile as that was found by its name.
func (inv *Inventory) addBuild(build Build) {
	for _, other := range inv.Builds {
		if other.At = build.At; reflect.DeepEqual(other, build) { // overlays of one base repeat it
			return
		}
	}
	inv.Builds = slices.DeleteFunc(inv.Builds, func(other Build) bool {
		if other.At.File != "" || build.Inline != nil || document.RealPath(other.Dockerfile) != document.RealPath(build.Dockerfile) {
			return false
		}
		build.DataOnly = other.DataOnly
		return true
	})
	inv.Builds = append(inv.Builds, build)
}

var parserDirective = lazy.Regexp(`(?i)^\s*#\s*escape\s*=`)

// padInline numbers a Dockerfile's lines as the YAML does, whose key is on the given line.
// An escape directive counts only at the very top, and so must stay there.
func padInline(text string, line int) []byte {
	if parserDirective.MatchString(text) {
		return []byte(text)
	}
	return []byte(strings.Repeat("\n", line) + text)
}

// isLocalName reports whether an image that is built here is named without a registry or an owner.
func isLocalName(ref string) bool { return !strings.Contains(ref, "/") }
