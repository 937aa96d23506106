package facts

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"
)

// MustBeNonRoot reports whether the kubelet checks that the container is not root.
func (p *Pod) MustBeNonRoot(c *Container) bool {
	return IsTrue(cmp.Or(c.Context.RunAsNonRoot, p.Decision.Pod.RunAsNonRoot))
}

// KubeletRefusal returns the error with which the kubelet's runAsNonRoot check
// stops an admitted container, if it does.
func (p *Pod) KubeletRefusal(c *Container) string {
	switch {
	case !p.Decision.Admitted || !p.MustBeNonRoot(c):
		return ""
	case c.Process.UID != nil && *c.Process.UID == 0:
		return "container's runAsUser breaks non-root policy"
	case c.Process.UID != nil || c.Model == nil:
		return ""
	}
	user, _, _ := strings.Cut(c.Model.Config().User, ":")
	switch uid, err := strconv.ParseInt(cmp.Or(user, "0"), 10, 64); {
	case user == "" && c.Model.Gap() != "":
		return "" // an unread base may set USER
	case err != nil:
		return fmt.Sprintf("container has runAsNonRoot and image has non-numeric user (%s), cannot verify user is non-root", user)
	case uid == 0:
		return "container has runAsNonRoot and image will run as root"
	case uid < 0 || uid > math.MaxInt32:
		return "container has runAsNonRoot and image has an invalid user id"
	}
	return ""
}

// Unmappable reports whether an admitted container has an ID that is beyond its user namespace.
func (p *Pod) Unmappable(c *Container) bool { return p.UnmappedID(c) != "" }

// UnmappedID names the first such ID, if there is one: "UID 1000190000", "group 70000".
func (p *Pod) UnmappedID(c *Container) string {
	if !p.Decision.Admitted || !p.InUserNamespace() {
		return ""
	}
	if uid := c.UID(); uid != nil && *uid > math.MaxUint16 {
		return fmt.Sprint("UID ", *uid)
	}
	groups := append([]int64{ptr.Deref(c.Process.GID, 0)}, c.Process.Groups...)
	if c.Identity != nil {
		groups = append(groups, c.Identity.Groups...)
	}
	if gid := slices.Max(groups); gid > math.MaxUint16 {
		return fmt.Sprint("group ", gid)
	}
	return ""
}

// InUserNamespace reports whether the pod asks for a user namespace, on a release that has them.
func (p *Pod) InUserNamespace() bool {
	return IsFalse(p.Spec().HostUsers) && p.Inputs.Policy.Release().AtLeast(4, 20)
}

// Confined reports whether SELinux keeps a container from the node's files.
func (p *Pod) Confined(c *Container) bool {
	label := cmp.Or(c.Context.SELinuxOptions, p.Decision.Pod.SELinuxOptions)
	return !IsTrue(c.Context.Privileged) && (label == nil || label.Type != "spc_t")
}
