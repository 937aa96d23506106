package scc

import (
	"fmt"
	"strconv"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Release is a minor release of OpenShift, such as 4.20.
type Release struct{ Major, Minor int }

var releasePattern = lazy.Regexp(`^v?(\d{1,2})\.(\d{1,3})(?:[.+-].*)?$`)

// ParseRelease reads "4.20", and longer versions such as "4.20.3".
func ParseRelease(text string) (Release, error) {
	parts := releasePattern.FindStringSubmatch(text)
	if parts == nil {
		return Release{}, fmt.Errorf("%q is not an OpenShift release such as 4.20", text)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return Release{major, minor}, nil
}

// Releases lists the releases whose defaults are built in, oldest first.
// Any other release is judged by the rules of the nearest one that is known.
func Releases() []Release {
	var known []Release
	for minor := 11; minor <= 22; minor++ {
		known = append(known, Release{4, minor})
	}
	return known
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

// AtLeast reports whether r is the given release or a later one.
func (r Release) AtLeast(major, minor int) bool {
	return r.Major > major || r.Major == major && r.Minor >= minor
}

// KubernetesMinor is the minor version of the Kubernetes that the release is built on: 33 for 4.20.
func (r Release) KubernetesMinor() int {
	switch {
	case r.Major < 4:
		return r.Minor
	case r.Major == 4:
		return r.Minor + 13
	}
	return r.Minor + 36
}

// HonoursPin reports whether the release obeys the annotation openshift.io/required-scc.
func (r Release) HonoursPin() bool { return r.AtLeast(4, 14) }

// DefaultSCC is the SCC that every user holds, for a pod outside a user namespace.
func (r Release) DefaultSCC() string { return r.current("restricted") }

// NonRootSCC is the shipped SCC that allows any UID but root's.
func (r Release) NonRootSCC() string { return r.current("nonroot") }

func (r Release) current(legacy string) string {
	if r.AtLeast(4, 11) {
		return legacy + "-v2"
	}
	return legacy
}
