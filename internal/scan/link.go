package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Refs lists the images that the workloads name, each once, sorted.
func (s *Scan) Refs() []string { return refsOf(s.Inventory.Workloads) }

func refsOf(workloads []*workload.Workload) []string {
	var refs []string
	for _, w := range workloads {
		for _, c := range facts.Containers(&w.Template.Spec) {
			refs = append(refs, c.Image)
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

func (s *Scan) workloadsAt(terms int) []*workload.Workload {
	return slices.DeleteFunc(slices.Clone(s.Inventory.Workloads), func(w *workload.Workload) bool { return w.Terms != terms })
}

// linkImages settles where each image comes from, under each config file.
func (s *Scan) linkImages() error {
	s.Inventory.FollowStreams(s.isLinked)
	store := &ImageStore{sets: map[imageSetKey]*imageSet{}, byRef: map[string][]*imageSet{}}
	for terms := range len(s.folders) + 1 {
		config := &s.at(terms).Config
		set, err := s.linkBuilds(terms)
		if err == nil && !config.NoImages {
			s.Images = store
			if set.reader, err = imagescan.NewReader(config.Reader); err == nil {
				err = store.add(set, terms, s.workloadsAt(terms))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isLinked reports whether the user, or a build among the files, says where an image comes from.
func (s *Scan) isLinked(terms int, ref string) bool {
	config, stands := &s.at(terms).Config, func(link string) bool { return covers(link, ref) }
	return slices.ContainsFunc(slices.Concat(config.Sources, config.Builds.Dockerfiles), func(link Link) bool { return stands(link.Ref) }) ||
		slices.ContainsFunc(s.Inventory.Builds, func(build source.Build) bool {
			return build.Terms == terms && slices.ContainsFunc(build.Images, stands)
		})
}

// linkBuilds ties images to their Dockerfiles. One that builds none of the workloads' images is judged on its own.
func (s *Scan) linkBuilds(terms int) (*imageSet, error) {
	config := &s.at(terms).Config
	builds, err := s.builds(terms)
	if err != nil {
		return nil, err
	}
	set := &imageSet{sources: config.Sources, entries: map[string]*entry{}, derived: map[string]bool{}, pulls: s.pulls}
	if set.profiles, err = profile.Load(config.Profiles...); err != nil {
		return nil, fmt.Errorf("--profiles: %w", err)
	}
	refs := s.Refs()
	var derived []linkedBuild
	judged := map[string]bool{} // by recipe, so that an image with several names is judged once
	isUsed := func(build source.Build) bool {
		return slices.ContainsFunc(build.Images, func(link string) bool {
			return slices.ContainsFunc(refs, func(named string) bool { return covers(link, named) })
		})
	}
	for _, build := range builds {
		if isUsed(build) {
			judged[recipe(build)] = true
		}
	}
	for _, build := range builds {
		dockerfile := imagescan.Dockerfile{
			Path: build.Dockerfile, Text: build.Inline, Target: cmp.Or(config.Builds.Target, build.Target), Env: build.Env,
			Context: cmp.Or(build.Context, filepath.Dir(build.Dockerfile)), Args: overlay(build.Args, config.Builds.Args),
			From: build.From, OpenShift: build.OpenShift, NoContext: build.Inline != nil && build.Context == "",
		}
		isTarget := slices.Contains(s.Config.Targets, build.Dockerfile)
		if build.Replaces != "" && !isTarget {
			derived = append(derived, linkedBuild{ref: build.Replaces, dockerfile: dockerfile})
			continue
		}
		for _, ref := range build.Images {
			set.builds = append(set.builds, linkedBuild{ref: ref, dockerfile: dockerfile, found: build})
		}
		switch {
		case isUsed(build), build.FromSource, build.Terms != terms, s.isOutsideTargets(build, config):
		case judged[recipe(build)], build.At.File != "" && slices.ContainsFunc(config.Builds.Dockerfiles, func(link Link) bool { return sameFile(link.To, build.Dockerfile) }):
		case (config.NoImages || build.DataOnly) && !isTarget:
			judged[recipe(build)] = true
			s.Inventory.Coverage.PassOver(result.UnreadDockerfile, filepath.ToSlash(build.Dockerfile))
		default:
			at := result.Source{File: filepath.ToSlash(build.Dockerfile), Line: 1 + len(build.Inline) - len(bytes.TrimLeft(build.Inline, "\n"))}
			name := at.File
			judged[recipe(build)] = true
			for n := 2; slices.ContainsFunc(set.builds, func(other linkedBuild) bool { return other.ref == name }); n++ {
				name = fmt.Sprintf("%s#%d", at.File, n) // the file holds several Dockerfiles
			}
			set.builds = append(set.builds, linkedBuild{ref: name, dockerfile: dockerfile, bare: true})
			s.addBare(result.KindDockerfile, name, at, terms)
		}
	}
	for _, build := range derived {
		if set.buildOf(build.ref) < 0 {
			set.builds, set.derived[build.ref] = append(set.builds, build), true
		}
	}
	if !config.NoImages {
		s.suggestLinks(set, builds, terms)
	}
	return set, nil
}

// recipe is equal for builds that make the same image.
func recipe(build source.Build) string {
	return fmt.Sprint(document.RealPath(build.Dockerfile), string(build.Inline), build.Target, build.Args, build.Env, build.From)
}

// builds returns the Dockerfiles named by flags, then the others that were found.
func (s *Scan) builds(terms int) ([]source.Build, error) {
	config := &s.at(terms).Config
	var named []source.Build
	for _, link := range config.Builds.Dockerfiles {
		if _, err := os.Stat(link.To); err != nil {
			return nil, fmt.Errorf("--dockerfile: %w", err)
		}
		build := source.Build{Dockerfile: link.To, Context: config.Builds.Context, Images: []string{link.Ref}}
		if i := slices.IndexFunc(s.Inventory.Builds, func(found source.Build) bool { return found.Inline == nil && sameFile(found.Dockerfile, link.To) }); i >= 0 {
			build.Context = cmp.Or(build.Context, s.Inventory.Builds[i].Context) // as a Compose file or a BuildConfig has it
		}
		if !slices.Contains(s.Config.Builds.Dockerfiles, link) { // the folder's own
			build.Terms = terms
		}
		if link.Ref == "" {
			if build.Images = refsOf(s.workloadsAt(terms)); len(build.Images) > 1 {
				return nil, fmt.Errorf("--dockerfile %s: say which image it builds, as in --dockerfile %s=%[1]s", link.To, build.Images[0])
			}
		}
		named = append(named, build)
	}
	builds := named
	for _, found := range s.Inventory.Builds {
		if found.Terms != terms || len(found.Images) == 0 && slices.ContainsFunc(named, func(build source.Build) bool { return sameFile(build.Dockerfile, found.Dockerfile) }) {
			continue
		}
		if slices.Contains(s.Config.Targets, found.Dockerfile) {
			found.Context = cmp.Or(config.Builds.Context, found.Context)
		}
		builds = append(builds, found)
	}
	return builds, nil
}

// isOutsideTargets reports whether only a config file brought a Dockerfile into a scan of other files.
func (s *Scan) isOutsideTargets(build source.Build, config *Config) bool {
	return len(s.Config.Targets) > 0 &&
		slices.ContainsFunc(config.Builds.Dockerfiles, func(link Link) bool { return link.InFile && link.To == build.Dockerfile }) &&
		!slices.ContainsFunc(s.Inventory.Builds, func(found source.Build) bool { return sameFile(found.Dockerfile, build.Dockerfile) })
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func overlay(base, over map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

// addBare adds a one-container pod that stands in for an image or a Dockerfile.
func (s *Scan) addBare(kind, name string, at result.Source, terms int) {
	bare := Bare(kind, name, cmp.Or(s.at(terms).Config.Files.Namespace, workload.DefaultNamespace), at)
	bare.Terms = terms
	s.Inventory.Workloads = append(s.Inventory.Workloads, bare)
}

// Bare returns the pod, with no security context, as which an image or a Dockerfile is judged.
func Bare(kind, name, namespace string, at result.Source) *workload.Workload {
	return &workload.Workload{
		Kind: kind, Name: name, Namespace: namespace, NamespaceAssumed: true, Origin: fixedOrigin(at),
		Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: name}}}},
	}
}

type fixedOrigin result.Source

func (o fixedOrigin) Locate(result.Path) result.Source { return result.Source(o) }

// covers reports whether a link's reference stands for an image that a manifest
// names. One without a tag or digest stands for the whole repository.
func covers(link, named string) bool {
	if link == named || workload.Repository(named) == link { // even if its tag is filled in later
		return true
	}
	linked, errLink := name.ParseReference(link)
	image, errImage := name.ParseReference(named)
	if errLink != nil || errImage != nil {
		return false
	}
	anyVersion := workload.Repository(link) == link
	return linked.Name() == image.Name() || anyVersion && linked.Context().Name() == image.Context().Name()
}
