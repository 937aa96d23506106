package model

import (
	"regexp"
	"strings"
)

// Within reports whether the clean path name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

var scratchPath = regexp.MustCompile(`^/(var/)?(run|lock)(/|$)|/\.?(tmp|temp|cache|logs?)(/|$)|\.(log|pid|lock|sock)$`)

// IsScratch reports whether a path's name says that nobody expects it to last.
func IsScratch(name string) bool { return scratchPath.MatchString(name) }
