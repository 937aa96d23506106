package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// addSkaffold links each artifact that is built from a Dockerfile to it. A profile counts only for the images that it adds.
func (inv *Inventory) addSkaffold(o object) {
	artifacts, seen := o.node.All("build", "artifacts"), map[string]bool{}
	for _, profile := range o.node.All("profiles") {
		artifacts = append(artifacts, profile.All("build", "artifacts")...)
	}
	for _, artifact := range artifacts {
		image, at := artifact.Text("image"), o.place.source(o, artifact)
		hasOtherBuilder := slices.ContainsFunc([]string{"jib", "buildpacks", "bazel", "ko", "custom"}, func(key string) bool { return artifact.Get(key) != nil })
		if seen[image] || hasOtherBuilder || image == "" {
			continue
		}
		seen[image] = true
		docker := cmp.Or(artifact.Get("docker"), artifact.Get("kaniko"))
		dir := path.Join(path.Dir(at.File), artifact.Text("context"))
		build := Build{
			Images: []string{image}, Name: path.Base(image), At: at, Local: isLocalName(image), Terms: o.terms,
			Context: dir, Dockerfile: path.Join(dir, cmp.Or(docker.Text("dockerfile"), "Dockerfile")), Target: docker.Text("target"), Args: map[string]string{},
		}
		for _, arg := range docker.All("buildArgs") {
			if arg.Kind != document.Null && !strings.Contains(arg.Value, "{{") { // those come from the shell, and the Dockerfile's default holds
				build.Args[arg.Key] = arg.Value
			}
		}
		if exists(build.Dockerfile) {
			inv.addBuild(build)
		}
	}
}
