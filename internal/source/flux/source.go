package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Location is a path in a repository.
type Location struct {
	URL      string // empty for the repository that is being scanned
	Revision string
	Path     string // from the repository's root
	Root     string // of the artifact that Flux makes of the repository, which nothing may reach out of
	Ignore   string // lines of a .sourceignore
}

// bootstrapSource is the GitRepository that flux bootstrap makes. It is often not in the files.
const bootstrapSource = "flux-system"

func notInFiles(source Reference) *repository.Missing {
	return &repository.Missing{
		Cause: repository.NotThere, Reason: "its source " + source.String() + " is not in the files", Settle: "add the file that has " + source.String() + " to the targets",
	}
}

// PathOf returns what a Kustomization in a namespace builds.
func (c Cluster) PathOf(spec *document.Node, namespace string) (Location, *repository.Missing) {
	return c.locate(referenceIn(spec.Get("sourceRef"), namespace), spec.Text("path"))
}

// inArtifact cleans a path as Flux does, which keeps it from leading out.
func inArtifact(name string) string { return path.Join(".", path.Clean("/"+name)) }

func (c Cluster) locate(source Reference, wanted string) (Location, *repository.Missing) {
	object, at := c(source), Location{Path: inArtifact(wanted), Root: "."}
	switch spec := object.Get("spec"); {
	case object == nil && cmp.Or(source.Kind, "GitRepository") == "GitRepository" && (at.Path != "." || source.Name == bootstrapSource):
		return at, nil
	case object == nil:
		return at, notInFiles(source)
	case object.Text("kind") == "ArtifactGenerator":
		return c.inGenerated(spec, source, at.Path)
	case source.Kind == "Bucket":
		at.URL = "s3://" + path.Join(spec.Text("endpoint"), spec.Text("bucketName"))
	default:
		ref := spec.Get("ref")
		at.URL, at.Ignore = spec.Text("url"), spec.Text("ignore")
		at.Revision = cmp.Or(ref.Text("commit"), ref.Text("name"), ref.Text("semver"), ref.Text("tag"), ref.Text("branch"))
	}
	return at, nil
}

// inGenerated finds a path of an artifact that is copied together from directories of other sources.
func (c Cluster) inGenerated(generator *document.Node, artifact Reference, wanted string) (Location, *repository.Missing) {
	type copied struct{ from, to string }
	var copies, covering []copied
	for _, operation := range generator.Get("artifacts").Named(artifact.Name).All("copy") {
		from, isContent := strings.CutSuffix(operation.Text("from"), "/**")
		to := inArtifact(strings.TrimPrefix(operation.Text("to"), "@artifact"))
		if !isContent && strings.HasSuffix(operation.Text("to"), "/") {
			to = path.Join(to, path.Base(from))
		}
		next := copied{path.Clean(from), to}
		if copies = append(copies, next); isBelow(wanted, to) || isBelow(to, wanted) {
			covering = append(covering, next)
		}
	}
	if len(covering) != 1 || !isBelow(wanted, covering[0].to) || strings.ContainsAny(covering[0].from, "*?[{") {
		return Location{}, &repository.Missing{
			Cause: repository.Invalid, Reason: wanted + " in " + artifact.String() + " is not a copy of one directory", Settle: "scan what the artifact renders to",
		}
	}
	from, to := covering[0].from, covering[0].to
	// Paths such as ../base hold only where all the copies keep their places.
	root := path.Clean(strings.TrimSuffix(from, "/"+to))
	for _, other := range copies {
		if path.Join(root, other.to) != other.from {
			root = from
			break
		}
	}
	alias, _, _ := strings.Cut(from, "/")
	for _, source := range generator.All("sources") {
		if reference := referenceIn(source, artifact.Namespace); "@"+source.Text("alias") == alias && reference.Kind != "ExternalArtifact" {
			at, missing := c.locate(reference, path.Join(strings.TrimPrefix(from, alias), strings.TrimPrefix(wanted+"/", to+"/")))
			at.Root = inArtifact(strings.TrimPrefix(root, alias))
			return at, missing
		}
	}
	return Location{}, notInFiles(artifact)
}

func isBelow(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

// Chart is where a HelmRelease's chart comes from: a chart repository, or else a Location.
type Chart struct {
	Published *repository.Chart
	Location
	// ValuesFiles replace the chart's values.yaml. They start at the Location's Root, or in a published chart.
	ValuesFiles        []string
	IgnoreMissingFiles bool
}

// ChartOf returns the chart of a HelmRelease in a namespace.
func (c Cluster) ChartOf(release *document.Node, namespace string) (chart Chart, missing *repository.Missing) {
	spec := release.Get("chart", "spec")
	source := referenceIn(spec.Get("sourceRef"), namespace)
	if reference := release.Get("chartRef"); !reference.IsEmpty() {
		if spec, source = nil, referenceIn(reference, namespace); source.Kind == "HelmChart" && c(source) != nil {
			spec = c(source).Get("spec")
			source = referenceIn(spec.Get("sourceRef"), source.Namespace)
		}
	}
	if source.Name == "" {
		return chart, &repository.Missing{Cause: repository.Invalid, Reason: "it names no source for its chart", Settle: "scan the kustomization that completes it"}
	}
	for _, file := range spec.All("valuesFiles") {
		chart.ValuesFiles = append(chart.ValuesFiles, inArtifact(file.Value))
	}
	chart.IgnoreMissingFiles = spec.Text("ignoreMissingValuesFiles") == "true"
	switch found := c(source).Get("spec"); {
	case found != nil && source.Kind == "HelmRepository":
		chart.Published = &repository.Chart{Repository: found.Text("url"), Name: spec.Text("chart"), Version: spec.Text("version")}
	case found != nil && source.Kind == "OCIRepository":
		registry, name := path.Split(strings.TrimSuffix(found.Text("url"), "/"))
		version := cmp.Or(found.Text("ref", "semver"), found.Text("ref", "tag"), found.Text("ref", "digest"))
		chart.Published = &repository.Chart{Repository: strings.TrimSuffix(registry, "/"), Name: name, Version: version}
	default:
		chart.Location, missing = c.locate(source, spec.Text("chart"))
	}
	return chart, missing
}
