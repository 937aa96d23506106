package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// loadRestrictors are kustomize's names. The first is the default.
var loadRestrictors = []string{"LoadRestrictionsRootOnly", "LoadRestrictionsNone"}

// sourceFlags say how charts, kustomizations and Templates are rendered, and where other repositories are.
type sourceFlags struct {
	standIns, apiVersions []string
	loadRestrictor        string
}

func (f *sourceFlags) add(set *pflag.FlagSet, files *source.Options) {
	set.StringArrayVar(&files.Values, "values", nil, "a Helm values `FILE`")
	set.StringArrayVar(&files.Set, "set", nil, "set a Helm value (`KEY=VALUE`)")
	set.StringVar(&files.Release, "release-name", "", "render charts as the Helm release of this `NAME` (default the chart's)")
	set.IntVar(&files.Helm, "helm-version", 0, "charts are installed with this `MAJOR` release of Helm, 3 or 4 (default either)")
	set.StringArrayVar(&f.apiVersions, "api-versions", nil, "tell charts that the cluster also serves this `API`, as GROUP/VERSION or GROUP/VERSION/KIND")
	set.StringVar(&f.loadRestrictor, "load-restrictor", "", "with the `NAME` "+loadRestrictors[1]+", a kustomization may load files from outside its directory")
	set.StringArrayVar(&files.Params, "param", nil, "set an OpenShift Template's parameter (`NAME=VALUE`)")
	set.BoolVar(&files.MeshCNI, "mesh-cni", false, "Istio or Linkerd has its CNI plugin on the cluster, as OpenShift Service Mesh always does")
	set.StringArrayVar(&f.standIns, "source", nil, "the git or chart repository at URL is in DIR (`URL=DIR`)")
	set.BoolVar(&files.Repositories.FetchCharts, "remote-charts", false, "fetch charts from HTTP and OCI repositories, into the cache")
	set.BoolVar(&files.Repositories.FetchGit, "remote-bases", false, "fetch git repositories and kustomize's remote files, into the cache")
}

// apply checks the flags, and adds what they say to a config that has its Reader.
func (f *sourceFlags) apply(config *scan.Config) error {
	files := &config.Files
	files.Repositories.Offline, files.Repositories.CacheDir = config.Reader.Offline, config.Reader.CacheDir
	files.Repositories.CAFiles, files.Repositories.Insecure = config.Reader.CAFiles, config.Reader.Insecure
	if f.loadRestrictor != "" && !slices.Contains(loadRestrictors, f.loadRestrictor) {
		return fmt.Errorf("--load-restrictor %s: give %s", f.loadRestrictor, strings.Join(loadRestrictors, " or "))
	}
	if !slices.Contains([]int{0, 3, 4}, files.Helm) {
		return fmt.Errorf("--helm-version %d: give 3 or 4", files.Helm)
	}
	files.Unrestricted = f.loadRestrictor == loadRestrictors[1]
	for _, list := range f.apiVersions {
		files.APIVersions = append(files.APIVersions, strings.Split(list, ",")...)
	}
	for _, text := range f.standIns {
		link := parseLink(text)
		if link.Ref == "" || link.To == "" {
			return fmt.Errorf("--source %s: give URL=DIR, as in --source https://git.example/shop/deploy.git=../deploy", repository.Shown(text))
		}
		if _, err := os.Stat(link.To); err != nil {
			return fmt.Errorf("--source %s: %w", repository.Shown(link.Ref), err)
		}
		files.Repositories.StandIns = append(files.Repositories.StandIns, repository.StandIn{URL: link.Ref, Dir: filepath.ToSlash(filepath.Clean(link.To))})
	}
	return nil
}
