package helm

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path"
	"regexp"
	"strings"
)

var environmentValues = regexp.MustCompile(`^(values[-._].+|.+[-._]values)\.ya?ml$`)

// environmentDirs are where a chart's authors keep a values file for each environment, under any name.
var environmentDirs = []string{"values", "env", "envs", "environments"}

// Environments returns the values files in a chart's directory that each stand for one way to deploy it.
func Environments(dir string) (files []string) {
	for _, below := range append([]string{"."}, environmentDirs...) {
		entries, _ := os.ReadDir(path.Join(dir, below)) // most charts have none of those
		for _, entry := range entries {
			name := entry.Name()
			isValues := environmentValues.MatchString(name) || below != "." && (path.Ext(name) == ".yaml" || path.Ext(name) == ".yml")
			isOurs := strings.HasPrefix(name, strings.TrimSuffix(OpenShiftValues, ".yaml"))
			if isValues && !isOurs && !strings.Contains(name, "schema") {
				files = append(files, path.Join(dir, below, name))
			}
		}
	}
	return files
}

// IsOtherArchive reports whether a file is surely an archive of something else than a chart.
func IsOtherArchive(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	const largestChart = 100 << 20 // Helm refuses more
	for archive := tar.NewReader(io.LimitReader(unpacked, largestChart)); ; {
		member, err := archive.Next()
		if err != nil {
			return true
		}
		if _, inside, _ := strings.Cut(strings.TrimPrefix(member.Name, "./"), "/"); inside == ChartFile {
			return false
		}
	}
}
