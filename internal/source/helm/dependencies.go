package helm

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Dependency is what became of a dependency that is not in its chart's charts/.
type Dependency struct {
	Of      string // the real path of the chart that declares it
	Wanted  repository.Chart
	Found   repository.Found
	Missing *repository.Missing
}

// FindDependencies does the work of helm dependency build for the release's chart, and writes nothing there.
func (r *Release) FindDependencies(finder *repository.Finder) {
	seen := map[string]bool{}
	for dirs := []string{r.Chart}; len(dirs) > 0; dirs = dirs[1:] {
		dir, of := dirs[0], document.RealPath(dirs[0])
		if seen[of] || IsPackage(dir) { // a package holds all of its own
			continue
		}
		seen[of] = true
		vendored := map[string]bool{}
		listed, _ := os.ReadDir(path.Join(dir, "charts")) // many have none
		for _, entry := range listed {
			below := path.Join(dir, "charts", entry.Name())
			vendored[repository.Metadata(below).Text("name")], dirs = true, append(dirs, below)
		}
		for _, declared := range declaredDependencies(dir) {
			wanted := repository.Chart{Repository: declared.Text("repository"), Name: declared.Text("name"), Version: declared.Text("version")}
			if !vendored[wanted.Name] {
				found, missing := findDependency(finder, dir, wanted)
				if r.Dependencies = append(r.Dependencies, Dependency{of, wanted, found, missing}); missing == nil {
					dirs = append(dirs, found.Path)
				}
			}
		}
	}
}

func findDependency(finder *repository.Finder, dir string, wanted repository.Chart) (repository.Found, *repository.Missing) {
	if local, ok := localDependency(dir, wanted.Repository); ok {
		if _, err := os.Stat(local); err != nil {
			return repository.Found{}, &repository.Missing{Cause: repository.NotThere, Reason: local + " is not there", Settle: "check it out, or correct the path"}
		}
		return repository.Found{Path: local}, nil
	}
	locked := wanted
	locked.Version = cmp.Or(lockedVersion(dir, wanted), wanted.Version)
	found, missing := finder.Chart(locked, dir)
	if missing != nil && locked != wanted {
		if other, stillMissing := finder.Chart(wanted, dir); stillMissing == nil {
			other.Note = fmt.Sprintf("%s; the lock file has %s", cmp.Or(other.Note, "another version of "+wanted.Name+" was judged"), locked.Version)
			return other, nil
		}
	}
	if missing != nil && wanted.Repository == "" {
		missing = &repository.Missing{Cause: repository.NotThere, Reason: "it names no repository, and is not in charts/", Settle: "put it there"}
	}
	return found, missing
}

func localDependency(dir, repository string) (string, bool) {
	local, ok := strings.CutPrefix(repository, "file://")
	if !filepath.IsAbs(local) {
		local = path.Join(dir, local)
	}
	return local, ok
}

// dependenciesIn returns the list in the first of a chart's files that has one. Charts of apiVersion v1 use the second name.
func dependenciesIn(dir string, names ...string) []*document.Node {
	for _, name := range names {
		if root, _ := document.Drafts(nil).Parse(path.Join(dir, name)); root.Get("dependencies") != nil { // rendering reports a broken one
			return root.All("dependencies")
		}
	}
	return nil
}

func declaredDependencies(dir string) []*document.Node {
	return dependenciesIn(dir, "requirements.yaml", ChartFile)
}

// lockedVersion ignores a lock file that the chart has outgrown.
func lockedVersion(dir string, wanted repository.Chart) string {
	for _, locked := range dependenciesIn(dir, "Chart.lock", "requirements.lock") {
		if locked.Text("name") == wanted.Name && repository.Meets(locked.Text("version"), wanted.Version) {
			return locked.Text("version")
		}
	}
	return ""
}

// LocalDependencies returns the directories of the charts that a chart includes by file://.
func LocalDependencies(dir string) (dirs []string) {
	for _, dependency := range declaredDependencies(dir) {
		if local, ok := localDependency(dir, dependency.Text("repository")); ok {
			dirs = append(dirs, local)
		}
	}
	return dirs
}

// assembly puts a chart together with its dependencies.
type assembly struct {
	dependencies []Dependency
	drafts       document.Drafts
}

func (a assembly) load(dir string, parents []string) (*chart.Chart, error) {
	if slices.Contains(parents, document.RealPath(dir)) {
		return nil, fmt.Errorf("%s depends on itself", dir)
	}
	if IsPackage(dir) {
		input.Record(dir)
		return loader.LoadFile(dir)
	}
	loaded, err := loadDir(dir, a.drafts)
	if err != nil {
		return nil, err
	}
	for _, file := range loaded.Raw {
		input.Record(path.Join(dir, file.Name))
	}
	return loaded, a.complete(loaded, dir, append(slices.Clip(parents), document.RealPath(dir)))
}

// complete adds what was found for a chart, and for those that are unpacked in its charts/.
func (a assembly) complete(loaded *chart.Chart, dir string, parents []string) error {
	listed, _ := os.ReadDir(path.Join(dir, "charts")) // many have none
	for _, entry := range listed {
		below := path.Join(dir, "charts", entry.Name())
		if IsPackage(below) {
			continue
		}
		if vendored := subchart(loaded, repository.Metadata(below).Text("name")); vendored != nil {
			if err := a.complete(vendored, below, parents); err != nil {
				return err
			}
		}
	}
	added := map[string]*chart.Chart{}
	for _, declared := range loaded.Metadata.Dependencies {
		i := slices.IndexFunc(a.dependencies, func(d Dependency) bool { return d.Of == document.RealPath(dir) && d.is(declared) })
		if i < 0 || a.dependencies[i].Missing != nil {
			continue
		}
		from := a.dependencies[i].Found.Path
		if added[from] == nil {
			found, err := a.load(from, parents)
			if err != nil {
				return fmt.Errorf("its dependency %s: %w", declared.Name, err)
			}
			added[from] = found
			loaded.AddDependency(found)
		}
		declared.Version = added[from].Metadata.Version // Helm gives an alias and a condition only to a chart of the declared version
	}
	return nil
}

// is holds also once Helm has put a dependency's alias in place of its name.
func (d Dependency) is(declared *chart.Dependency) bool {
	return d.Wanted.Repository == declared.Repository && d.Wanted.Version == declared.Version && (d.Wanted.Name == declared.Name || declared.Alias == declared.Name)
}

func subchart(parent *chart.Chart, name string) *chart.Chart {
	for _, dependency := range parent.Dependencies() {
		if dependency.Name() == name {
			return dependency
		}
	}
	return nil
}

// missingDependencies goes by the dependencies that are left once the disabled ones are dropped.
func (r *Release) missingDependencies(parent *chart.Chart) (omitted []result.NotJudged) {
	for _, declared := range parent.Metadata.Dependencies {
		if found := subchart(parent, declared.Name); found != nil {
			omitted = append(omitted, r.missingDependencies(found)...)
			continue
		}
		missing := &repository.Missing{Reason: "it is not in charts/", Settle: "run `helm dependency build`"}
		for _, d := range slices.Backward(r.Dependencies) {
			if d.Missing != nil && d.is(declared) {
				missing = d.Missing
			}
		}
		omitted = append(omitted, result.NotJudged{Reason: fmt.Sprintf("it depends on %s: %s", declared.Name, missing.Reason), Settle: missing.Settle})
	}
	return omitted
}

// templateFile returns the path of a template, which Helm names by its subchart's alias.
func templateFile(dir, relative string) string {
	parts := strings.SplitN(relative, "/", 3)
	if len(parts) < 3 || parts[0] != "charts" {
		return path.Join(dir, relative)
	}
	below := path.Join(dir, "charts", parts[1])
	for _, dependency := range declaredDependencies(dir) {
		if cmp.Or(dependency.Text("alias"), dependency.Text("name")) != parts[1] {
			continue
		}
		below = path.Join(dir, "charts", dependency.Text("name"))
		if local, ok := localDependency(dir, dependency.Text("repository")); ok {
			below = local
		}
	}
	return templateFile(below, parts[2])
}
