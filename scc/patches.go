package scc

import (
	"slices"
	"strconv"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/lazy"
)

// backport is a change to the defaults that came to a release after it was out.
type backport struct {
	release Release
	// lackedUpTo is the last patch release that is sure to lack it. It is worked out from the date of the change.
	lackedUpTo int
	what       string
	undo       func(*Objects)
}

var backports = []backport{
	{Release{4, 17}, 30, "hostmount-anyuid-v2", withoutSCC("hostmount-anyuid-v2")},
	{Release{4, 18}, 20, "hostmount-anyuid-v2", withoutSCC("hostmount-anyuid-v2")},
	{Release{4, 20}, 7, "image volumes", func(o *Objects) {
		for i := range o.SCCs {
			o.SCCs[i].Volumes = slices.DeleteFunc(o.SCCs[i].Volumes, func(volume securityv1.FSType) bool { return volume == "image" })
		}
	}},
	{Release{4, 20}, 11, "restricted-v3's own UID range", withoutUIDRange("restricted-v3")},
	{Release{4, 20}, 20, "the grant of restricted-v3 to everyone", func(o *Objects) {
		o.ClusterRoleBindings = slices.DeleteFunc(o.ClusterRoleBindings, func(b rbacv1.ClusterRoleBinding) bool { return b.Name == RoleName("restricted-v3") })
	}},
	{Release{4, 20}, 20, "nested-container's own UID range", withoutUIDRange("nested-container")},
	{Release{4, 21}, 10, "nested-container's own UID range", withoutUIDRange("nested-container")},
}

func withoutSCC(name string) func(*Objects) {
	return func(o *Objects) {
		o.SCCs = slices.DeleteFunc(o.SCCs, func(c constraints) bool { return c.Name == name })
		o.ClusterRoles = slices.DeleteFunc(o.ClusterRoles, func(role rbacv1.ClusterRole) bool { return role.Name == RoleName(name) })
	}
}

func withoutUIDRange(name string) func(*Objects) {
	return func(o *Objects) {
		user := &o.SCCs[slices.IndexFunc(o.SCCs, func(c constraints) bool { return c.Name == name })].RunAsUser
		user.UIDRangeMin, user.UIDRangeMax = nil, nil
	}
}

var patchPattern = lazy.Regexp(`^v?\d+\.\d+\.(\d{1,4})\b`)

// DefaultsAt is Defaults for a version of the release, such as "4.20.5", whose SCCs may differ from its latest. It also
// names what it has left out. A version that names no patch release, or is of another release, gets the latest.
func DefaultsAt(release Release, version string) (objects Objects, lacks []string) {
	objects = Defaults(release)
	match := patchPattern.FindStringSubmatch(version)
	if of, err := ParseRelease(version); err != nil || of != release || match == nil {
		return objects, nil
	}
	patch, _ := strconv.Atoi(match[1]) // it is all digits
	for _, b := range backports {
		if b.release == release && patch <= b.lackedUpTo {
			b.undo(&objects)
			lacks = append(lacks, b.what)
		}
	}
	return objects, lacks
}
