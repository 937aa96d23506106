package repository

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/input"
)

// added is a repository as `helm repo add` keeps it.
type added struct {
	Name string `json:"name"`
	URL  string `json:"url"`

	Username        string `json:"username"`
	Password        string `json:"password"`
	PassCredentials bool   `json:"pass_credentials_all"`
	CAFile          string `json:"caFile"`
	CertFile        string `json:"certFile"`
	KeyFile         string `json:"keyFile"`
	Insecure        bool   `json:"insecure_skip_tls_verify"`
}

// addedToHelm returns the user's entry for a repository, which a chart may give as "@NAME" or "alias:NAME". If there is none, it has only the URL.
func addedToHelm(repository string) added {
	var file struct {
		Repositories []added `json:"repositories"`
	}
	text, _ := input.ReadText(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))) // many have none
	_ = yaml.Unmarshal([]byte(text), &file)                                                                          // Helm itself reports a broken one
	for _, entry := range file.Repositories {
		if repository == "@"+entry.Name || repository == "alias:"+entry.Name || Same(entry.URL, repository) {
			return entry
		}
	}
	return added{URL: repository}
}

func helmsRepositoryCache() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository"))
}

// chartsInHelmsCache lists what Helm 3 keeps by name, and Helm 4 by digest.
func chartsInHelmsCache() []localChart {
	byName, _ := filepath.Glob(filepath.Join(helmsRepositoryCache(), "*.tgz"))
	byDigest, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("HELM_CONTENT_CACHE"), helmpath.CachePath("content")), "*", "*.chart"))
	return readCharts(append(byName, byDigest...))
}

// inHelmsCache returns the packages there that are the wanted chart. The cache does not say where one came from, so
// it must have a digest that the repository's cached index gives or, with no index, the very version that is wanted.
func (f *Finder) inHelmsCache(wanted Chart) []localChart {
	charts := named(f.helmsCache(), wanted.Name)
	if len(charts) == 0 {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(helmsRepositoryCache(), addedToHelm(wanted.Repository).Name+"-index.yaml"))
	if err != nil {
		return slices.DeleteFunc(charts, func(c localChart) bool { return !sameVersion(c.version, wanted.Version) })
	}
	listed, _ := parseIndex(text) // a broken one vouches for nothing
	return slices.DeleteFunc(charts, func(c localChart) bool {
		content, _ := os.ReadFile(c.path)
		return !slices.ContainsFunc(listed.Entries[wanted.Name], func(e indexEntry) bool { return e.vouchesFor(content) })
	})
}

// index is a chart repository's index.yaml.
type index struct {
	Entries map[string][]indexEntry `json:"entries"`
}

type indexEntry struct {
	Version string   `json:"version"`
	Digest  string   `json:"digest"`
	URLs    []string `json:"urls"`
}

func parseIndex(text []byte) (listed index, err error) {
	err = yaml.Unmarshal(text, &listed)
	return listed, err
}

func (e indexEntry) vouchesFor(content []byte) bool {
	sum := sha256.Sum256(content)
	return strings.TrimPrefix(e.Digest, "sha256:") == hex.EncodeToString(sum[:])
}
