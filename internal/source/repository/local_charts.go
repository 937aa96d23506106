package repository

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

const (
	chartFile    = "Chart.yaml"
	largestChart = 100 << 20 // Helm refuses more
)

// localChart is a chart's directory or package.
type localChart struct {
	path, name, version string
	wraps               bool // it depends on a chart of its own name, so it is not that chart
}

// ErrNotPacked says that an archive can be read, and does not hold a chart with the wanted file.
var ErrNotPacked = errors.New("the archive holds no such file")

// ReadPacked returns a file of a packaged chart.
func ReadPacked(chart, name string) ([]byte, error) {
	file, err := os.Open(chart)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(io.LimitReader(unpacked, largestChart)); ; {
		member, err := archive.Next()
		if err != nil {
			return nil, ErrNotPacked
		}
		if _, inside, _ := strings.Cut(strings.TrimPrefix(member.Name, "./"), "/"); inside == name {
			return input.ReadAll(archive)
		}
	}
}

// Metadata returns the Chart.yaml of a chart's directory or package, or nil if it has none that can be read.
func Metadata(chart string) *document.Node {
	content, err := input.ReadFile(path.Join(chart, chartFile))
	if err != nil {
		content, _ = ReadPacked(chart, chartFile)
	}
	metadata, _ := document.Parse(input.Text(content))
	return metadata
}

func readCharts(paths []string) (charts []localChart) {
	for _, name := range paths {
		if metadata := Metadata(name); metadata.Text("name") != "" {
			wraps := metadata.Get("dependencies").Named(metadata.Text("name")) != nil
			charts = append(charts, localChart{name, metadata.Text("name"), metadata.Text("version"), wraps})
		}
	}
	return charts
}

// chartsUnder returns the charts and packages in a directory, but not their subcharts. It may be a chart itself.
func chartsUnder(dir string) []localChart {
	if charts := readCharts([]string{dir}); charts != nil {
		return charts
	}
	var paths []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // what cannot be listed is not found
		if entry == nil || slices.Contains([]string{".git", "node_modules"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		}
		_, err := os.Stat(path.Join(dir, name, chartFile))
		if err == nil || strings.HasSuffix(name, ".tgz") {
			paths = append(paths, path.Join(dir, name))
		}
		if err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return readCharts(paths)
}
