package helm

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/sccfit/sccfit/scc"
)

// openShiftKinds are what charts look for to tell that they are on OpenShift.
var openShiftKinds = map[string][]string{
	"security.openshift.io/v1":      {"SecurityContextConstraints"},
	"route.openshift.io/v1":         {"Route"},
	"apps.openshift.io/v1":          {"DeploymentConfig"},
	"build.openshift.io/v1":         {"Build", "BuildConfig"},
	"image.openshift.io/v1":         {"ImageStream", "ImageStreamTag"},
	"project.openshift.io/v1":       {"Project"},
	"template.openshift.io/v1":      {"Template"},
	"config.openshift.io/v1":        {"ClusterVersion"},
	"console.openshift.io/v1":       {"ConsoleLink"},
	"authorization.openshift.io/v1": {"RoleBinding"},
	"monitoring.coreos.com/v1":      {"ServiceMonitor", "PodMonitor", "PrometheusRule"},
}

// apiVersions has each version both alone and with each kind, as a cluster
// gives them. Helm's defaults include betas that no cluster serves any more.
var apiVersions = sync.OnceValue(func() (versions common.VersionSet) {
	for kind := range scheme.Scheme.AllKnownTypes() {
		if version := kind.GroupVersion().String(); !strings.ContainsAny(kind.Version, "ab_") {
			versions = append(versions, version, version+"/"+kind.Kind)
		}
	}
	for version, kinds := range openShiftKinds {
		for _, kind := range kinds {
			versions = append(versions, version, version+"/"+kind)
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
})

func capabilitiesOf(openShift string, plain bool) (*common.Capabilities, error) {
	release, err := scc.ParseRelease(openShift)
	if err != nil {
		return nil, err
	}
	version, err := common.ParseKubeVersion(fmt.Sprintf("v1.%d.0", release.KubernetesMinor()))
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, apiVersions()
	if plain {
		capabilities.APIVersions = slices.DeleteFunc(slices.Clone(apiVersions()), func(version string) bool { return strings.Contains(version, ".openshift.io/") })
	}
	return capabilities, nil
}
