package repository

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// isExact reports whether a version can mean only one release.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// Meets reports whether a version is within a range, as Helm reads one. The empty range has every release.
func Meets(version, within string) bool {
	_, ok := highest([]string{version}, within, func(v string) string { return v })
	return ok
}

// highest returns the first of the items with the highest version within a range.
func highest[T any](items []T, within string, versionOf func(T) string) (best T, ok bool) {
	constraint, invalid := semver.NewConstraint(cmp.Or(within, "*"))
	var top *semver.Version
	for _, item := range items {
		if within != "" && versionOf(item) == within {
			return item, true
		}
		version, err := semver.NewVersion(versionOf(item))
		if invalid == nil && err == nil && constraint.Check(version) && (top == nil || version.GreaterThan(top)) {
			best, top = item, version
		}
	}
	return best, top != nil
}
