package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// Release returns the cluster's release of OpenShift. Few users may read the
// ClusterVersion, but anyone may read the version of Kubernetes, which pairs with it.
func (c *Client) Release(ctx context.Context) (scc.Release, error) {
	if c.serves(clusterVersions.group) {
		if version, err := c.config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{}); err == nil {
			if release, err := scc.ParseRelease(version.Status.Desired.Version); err == nil {
				c.Version = version.Status.Desired.Version
				return release, nil
			}
		}
	}
	switch minor, err := strconv.Atoi(strings.TrimSuffix(c.version.Minor, "+")); {
	case err != nil || c.version.Major != "1":
		return scc.Release{}, fmt.Errorf("the release of %s cannot be told from its version, %q: give it with --live --openshift RELEASE", c.Name, c.version.GitVersion)
	case minor <= 11:
		return scc.Release{Major: 3, Minor: minor}, nil
	default:
		return scc.Release{Major: 4, Minor: max(minor-13, 1)}, nil
	}
}

// inferRelease returns the likeliest release to have shipped these SCCs.
func inferRelease(all []securityv1.SecurityContextConstraints) scc.Release {
	find := func(name string) int {
		return slices.IndexFunc(all, func(c securityv1.SecurityContextConstraints) bool { return c.Name == name })
	}
	switch v2 := find("restricted-v2"); {
	case find("restricted-v3") >= 0:
		return scc.Release{Major: 4, Minor: 20}
	case find("hostmount-anyuid-v2") >= 0:
		return scc.Release{Major: 4, Minor: 18}
	case v2 >= 0 && slices.Contains(all[v2].Volumes, securityv1.FSTypeCSI):
		return scc.Release{Major: 4, Minor: 16}
	case v2 >= 0 && slices.Contains(all[v2].Volumes, securityv1.FSTypeEphemeral):
		return scc.Release{Major: 4, Minor: 12}
	case v2 >= 0:
		return scc.Release{Major: 4, Minor: 11}
	}
	// From 4.0 the cluster-version operator installs them, and marks them.
	for _, c := range all {
		for key := range c.Annotations {
			if strings.Contains(key, "release.openshift.io/") {
				return scc.Release{Major: 4, Minor: 10}
			}
		}
	}
	return scc.Release{Major: 3, Minor: 11}
}
