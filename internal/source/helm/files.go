package helm

import (
	"path"
	"strings"
)

// Files in a chart's directory.
const (
	ChartFile       = "Chart.yaml"
	OpenShiftValues = "values-openshift.yaml"
)

const packageExtension = ".tgz"

// IsPackage reports whether a file is named as helm package names its output, or as Helm 4 names one in its cache.
func IsPackage(name string) bool {
	return strings.HasSuffix(name, packageExtension) || strings.HasSuffix(name, ".chart")
}

// File is the file that stands for the chart as a whole.
func (r *Release) File() string {
	if IsPackage(r.Chart) {
		return r.Chart
	}
	return path.Join(r.Chart, ChartFile)
}

// Dir is the directory for the files that go with the chart. Those of
// shop-1.0.0.tgz, which cannot hold them, go in shop-1.0.0-openshift.
func (r *Release) Dir() string {
	if stem, packaged := strings.CutSuffix(r.Chart, packageExtension); packaged {
		return stem + "-openshift"
	}
	return r.Chart
}
