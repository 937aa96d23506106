package model

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Within reports whether the clean path name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

var scratchPath = lazy.Regexp(`^/(var/)?(run|lock)(/|$)|/\.?(tmp|temp|cache|logs?)(/|$)|\.(log|pid|lock|sock)$`)

// IsScratch reports whether a path's name says that nobody expects it to last.
func IsScratch(name string) bool { return scratchPath.MatchString(name) }

var codeFile = lazy.Regexp(`\.(py|[cm]?js|ts|rb|ru|php|p[lm]|lua|exs?|sh|jar|war|class|dll|so)$`)

// IsCode reports whether a file's name is that of a script, a library or a program's archive.
func IsCode(name string) bool { return codeFile.MatchString(name) }

var (
	// plainName is made of words, each with at most one digit at its end: "App_Data", "db.sqlite3".
	plainName = lazy.Regexp(`^[._]*(?:(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+)\d?(?:[._ -]+|$))+$`)
	// temporaryName is what mkstemp and its kin make, where they happen to draw only letters.
	temporaryName = lazy.Regexp(`^\.?(?:tmp|sed|php)[._-]?\w{6,}|XXX|[^aeiouy._ -]{6}`)
)

// WithoutRunSpecificNames cuts a clean path off before the first part that is not in the image, and
// that looks as if the next run would name it otherwise: by a PID, a date, an ID or a random draw.
func WithoutRunSpecificNames(name string, exists func(string) bool) string {
	kept := name
	for at := name; at != path.Dir(at) && !exists(at); at = path.Dir(at) {
		if part := path.Base(at); !plainName.MatchString(part) || temporaryName.MatchString(part) {
			kept = path.Dir(at)
		}
	}
	return kept
}
