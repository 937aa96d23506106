package helm

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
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

// MayBePackage reports whether a file that nobody named is to be read as a packaged chart. A damaged one is.
func MayBePackage(name string) bool {
	if !strings.HasSuffix(name, packageExtension) {
		return false
	}
	_, err := repository.ReadPacked(name, ChartFile)
	return !errors.Is(err, repository.ErrNotPacked)
}

// ReadFile reads a file that may be inside a package, as in shop-1.0.0.tgz/values-prod.yaml.
func ReadFile(name string, drafts document.Drafts) ([]byte, error) {
	content, err := drafts.Read(name)
	for dir := path.Dir(name); err != nil && dir != path.Dir(dir); dir = path.Dir(dir) {
		if IsPackage(dir) {
			if content, err = repository.ReadPacked(dir, strings.TrimPrefix(name, dir+"/")); errors.Is(err, repository.ErrNotPacked) {
				err = &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
			}
			break
		}
	}
	return content, err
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
