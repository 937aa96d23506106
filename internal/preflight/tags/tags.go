// Package tags orders an image's tags as versions.
package tags

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/sccfit/sccfit/internal/lazy"
)

// commitID matches a short commit ID, which would otherwise pass for a huge version if it has only digits.
var commitID = lazy.Regexp(`^([0-9]{7}|[0-9]{15,})$`)

// Version returns the version that a tag names, or nil.
func Version(tag string) *semver.Version {
	parsed, err := semver.NewVersion(tag)
	if err != nil || commitID.MatchString(tag) {
		return nil
	}
	return parsed
}

// HigherFirst orders tags by version, then those that are no version by name.
func HigherFirst(a, b string) int {
	switch x, y := Version(a), Version(b); {
	case x != nil && y != nil:
		return cmp.Or(y.Compare(x), strings.Compare(b, a))
	case x != nil:
		return -1
	case y != nil:
		return 1
	}
	return strings.Compare(a, b)
}
