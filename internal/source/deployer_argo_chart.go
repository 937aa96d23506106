package source

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/argocd"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// argoIgnores are the events of Helm's hooks that Argo CD has nothing like.
var argoIgnores = append([]string{"pre-rollback", "post-rollback"}, testEvents...)

// renderChart ranks values as Argo CD does: files, then inline values, then parameters.
func (s argoSource) renderChart(unit *Unit, in setting) (piece, []object) {
	settings, release := s.settings.Get("helm"), s.in.all.release(s.dir)
	release.Name, release.Namespace = cmp.Or(settings.Text("releaseName"), s.key().Name), cmp.Or(settings.Text("namespace"), in.namespace)
	for _, version := range settings.All("apiVersions") {
		release.APIVersions = append(slices.Clip(release.APIVersions), version.Value)
	}
	if release.Values = settings.Text("values"); !settings.Get("valuesObject").IsEmpty() {
		release.Values = string(settings.Get("valuesObject").JSON())
	}
	var gaps []*repository.Missing
	release.ValueFiles, unit.Application.OptionalValues, gaps = s.valueFiles()
	gaps = append(gaps, s.setParameters(release)...)
	release.Helm, unit.Release = cmp.Or(release.Helm, 3), release

	output, err := release.Render(s.drafts)
	rendered, objects := s.chartObjects(unit, in, output, err)
	objects = s.withoutHooks(rendered, objects, argoIgnores)
	for _, why := range gaps {
		rendered.objects.Merge(s.missing(why).objects)
	}
	rendered.use(unit.Application.OptionalValues...)
	return rendered, objects
}

func (s argoSource) setParameters(release *helm.Release) (gaps []*repository.Missing) {
	release.Set = nil
	for _, parameter := range s.settings.All("helm", "parameters") {
		list, value := &release.Set, s.expand(parameter.Text("value"))
		if parameter.Text("forceString") == "true" {
			list = &release.SetString
		}
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		*list = append(*list, parameter.Text("name")+"="+value)
	}
	for _, parameter := range s.settings.All("helm", "fileParameters") {
		root, name, missing := s.findValues(parameter.Text("path"))
		content, err := helm.ReadFile(path.Join(root, name), s.drafts)
		if missing == nil && err != nil {
			missing = valuesNotThere(parameter.Text("path"))
		}
		if missing != nil {
			gaps = append(gaps, missing)
			continue
		}
		release.SetString = append(release.SetString, parameter.Text("name")+"="+strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(input.Text(content)))
	}
	return gaps
}

func valuesNotThere(name string) *repository.Missing {
	return &repository.Missing{
		Cause: repository.NotThere, Reason: "its values in " + repository.Shown(name) + " are not in the files, and may change its pods", Settle: "put the file there, or " + settleArgo,
	}
}

// valueFiles returns the files that are there, those that need not be, and a reason for each that should be and is not.
func (s argoSource) valueFiles() (files, optional []string, gaps []*repository.Missing) {
	for _, item := range s.settings.All("helm", "valueFiles") {
		root, name, missing := s.findValues(item.Value)
		found := s.filesMatching(root, name)
		switch {
		case missing != nil:
			gaps = append(gaps, missing)
		case len(found) == 0 && s.settings.Text("helm", "ignoreMissingValueFiles") != "true":
			gaps = append(gaps, valuesNotThere(item.Value))
		case len(found) == 0 && !strings.ContainsAny(name, "*?[{"):
			optional = append(optional, path.Join(root, name))
		default:
			files = append(files, slices.DeleteFunc(found, func(file string) bool { return slices.Contains(files, file) })...)
		}
	}
	return files, optional, gaps
}

// referredValues returns the real paths of the values files of a chart that was not found. They are accounted for with it.
func (s argoSource) referredValues() (files []string) {
	for _, item := range s.settings.All("helm", "valueFiles") {
		if strings.HasPrefix(item.Value, "$") {
			root, name, _ := s.findValues(item.Value)
			for _, file := range s.filesMatching(root, name) {
				files = append(files, document.RealPath(file))
			}
		}
	}
	return files
}

// findValues returns the root of the repository that a values file is in, and its path there. The file need not exist.
func (s argoSource) findValues(given string) (root, name string, missing *repository.Missing) {
	first, rest, _ := strings.Cut(given, "/")
	sources := argocd.Sources(s.node)
	i := slices.IndexFunc(sources, func(source *document.Node) bool { return "$"+source.Text("ref") == first })
	switch root, name = s.root, s.expand(given); {
	case i >= 0:
		name = path.Join(".", s.expand(rest))
	case strings.HasPrefix(name, "/"):
		name = path.Join(".", name)
	case !s.isPublishedChart():
		name = path.Join(pathOf(s.settings), name)
	}
	if strings.Contains(given, "://") || !filepath.IsLocal(name) || HasPlaceholder(name) {
		return "", "", valuesNotThere(given)
	}
	if i < 0 {
		return root, name, nil
	}
	for wanted := argocd.FixedPart(name); ; wanted = path.Dir(wanted) {
		if root, missing = s.argoRepository(sources[i].Text("repoURL"), sources[i].Text("targetRevision"), wanted); missing == nil || wanted == "." {
			return root, name, missing
		}
	}
}

// filesMatching returns the files below a directory, or in a chart's package, that a name or a glob stands for.
func (d deployment) filesMatching(root, pattern string) (files []string) {
	compiled, err := glob.Compile(strings.ReplaceAll(pattern, "**/", "{,**/}"), '/')
	switch name := path.Join(root, pattern); {
	case root == "":
	case d.hasFile(name):
		return []string{name}
	case err == nil && strings.ContainsAny(pattern, "*?["):
		_ = fs.WalkDir(os.DirFS(root), argocd.FixedPart(pattern), func(name string, entry fs.DirEntry, err error) error { // what cannot be listed does not match
			if err == nil && !entry.IsDir() && compiled.Match(name) {
				files = append(files, path.Join(root, name))
			}
			return nil
		})
	}
	return files
}
