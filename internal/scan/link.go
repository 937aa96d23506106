package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// Refs lists the images that the workloads name, each once, sorted.
func (s *Scan) Refs() []string {
	var refs []string
	for _, w := range s.Inventory.Workloads {
		for _, c := range facts.Containers(&w.Template.Spec) {
			refs = append(refs, c.Image)
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// linkImages settles where each image comes from. A Dockerfile that builds none
// of the workloads' images is judged on its own.
func (s *Scan) linkImages() error {
	builds, err := s.builds()
	if err != nil {
		return err
	}
	library := &Library{sources: s.Config.Sources, entries: map[string]*entry{}, pulls: s.pulls}
	refs := s.Refs()
	var derived []linkedBuild
	for _, build := range builds {
		dockerfile := imagescan.Dockerfile{
			Path: build.Dockerfile, Text: build.Inline, Target: s.Config.Builds.Target,
			Context: cmp.Or(build.Context, filepath.Dir(build.Dockerfile)), Args: overlay(build.Args, s.Config.Builds.Args),
			From: build.From, NoContext: build.Inline != nil && build.Context == "",
		}
		used := false
		if build.Replaces != "" && !slices.Contains(s.Config.Targets, build.Dockerfile) {
			derived = append(derived, linkedBuild{ref: build.Replaces, dockerfile: dockerfile})
			continue
		}
		for _, ref := range build.Images {
			library.builds = append(library.builds, linkedBuild{ref: ref, dockerfile: dockerfile})
			used = used || slices.ContainsFunc(refs, func(named string) bool { return covers(ref, named) })
		}
		if !used && (!s.Config.NoImages || slices.Contains(s.Config.Targets, build.Dockerfile)) {
			source := result.Source{File: filepath.ToSlash(build.Dockerfile), Line: 1 + len(build.Inline) - len(bytes.TrimLeft(build.Inline, "\n"))}
			name := source.File
			for n := 2; slices.ContainsFunc(library.builds, func(other linkedBuild) bool { return other.ref == name }); n++ {
				name = fmt.Sprintf("%s#%d", source.File, n) // several BuildConfigs hold, or build, this file
			}
			library.builds = append(library.builds, linkedBuild{ref: name, dockerfile: dockerfile, bare: true})
			s.addBare(result.KindDockerfile, name, source)
		}
	}
	if s.Config.NoImages {
		return nil
	}
	library.derived = map[string]bool{}
	for _, build := range derived {
		if library.buildOf(build.ref) < 0 {
			library.builds, library.derived[build.ref] = append(library.builds, build), true
		}
	}
	s.Images = library
	library.reader, err = imagescan.NewReader(s.Config.Reader)
	return err
}

// builds returns the Dockerfiles named by flags, then the others that were found.
func (s *Scan) builds() ([]source.Build, error) {
	var named []source.Build
	for _, link := range s.Config.Builds.Dockerfiles {
		if _, err := os.Stat(link.To); err != nil {
			return nil, fmt.Errorf("--dockerfile: %w", err)
		}
		build := source.Build{Dockerfile: link.To, Context: s.Config.Builds.Context, Images: []string{link.Ref}}
		if link.Ref == "" {
			if build.Images = s.Refs(); len(build.Images) > 1 {
				return nil, fmt.Errorf("--dockerfile %s: say which image it builds, as in --dockerfile %s=%[1]s", link.To, build.Images[0])
			}
		}
		named = append(named, build)
	}
	builds := named
	for _, found := range s.Inventory.Builds {
		if slices.ContainsFunc(named, func(build source.Build) bool { return sameFile(build.Dockerfile, found.Dockerfile) }) {
			continue
		}
		if slices.Contains(s.Config.Targets, found.Dockerfile) {
			found.Context = cmp.Or(s.Config.Builds.Context, found.Context)
		}
		builds = append(builds, found)
	}
	return builds, nil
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
func (s *Scan) addBare(kind, name string, at result.Source) {
	s.Inventory.Workloads = append(s.Inventory.Workloads, Bare(kind, name, cmp.Or(s.Config.Files.Namespace, DefaultNamespace), at))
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
	if link == named {
		return true
	}
	linked, errLink := name.ParseReference(link)
	image, errImage := name.ParseReference(named)
	if errLink != nil || errImage != nil {
		return false
	}
	anyVersion := !strings.ContainsAny(link[strings.LastIndexByte(link, '/')+1:], ":@")
	return linked.Name() == image.Name() || anyVersion && linked.Context().Name() == image.Context().Name()
}
