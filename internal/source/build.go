package source

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// addBuildConfig links a Docker build's output to its Dockerfile, if that is at hand.
func (l *loader) addBuildConfig(inv *Inventory, o object) {
	source, strategy := o.node.Get("spec", "source"), o.node.Get("spec", "strategy")
	if strategy.Get("customStrategy") != nil {
		inv.notJudged(o, result.CheckOperatorPods, "its custom strategy runs an image of its own in a privileged build pod", "use the Docker or Source strategy")
	}
	if strategy.Get("dockerStrategy") == nil && strategy.Text("type") != "Docker" {
		return
	}
	strategy = strategy.Get("dockerStrategy")
	file, namespace := o.place.source(o, o.node).File, o.key().Namespace
	build := Build{From: imageOf(strategy.Get("from"), namespace), Terms: o.terms}
	if image := imageOf(o.node.Get("spec", "output", "to"), namespace); image != "" {
		build.Images = []string{image}
	}
	for _, arg := range strategy.All("buildArgs") {
		if build.Args == nil {
			build.Args = map[string]string{}
		}
		build.Args[arg.Text("name")] = arg.Text("value")
	}
	context, inline := strings.TrimPrefix(source.Text("contextDir"), "/"), source.Text("dockerfile")
	dockerfile := path.Join(context, cmp.Or(strategy.Text("dockerfilePath"), "Dockerfile"))
	if inline != "" {
		build.Dockerfile, build.Inline = file, padInline(inline, o.place.source(o, source.Get("dockerfile")).Line)
		if root, ok := l.repositoryWith(file, source.Text("git", "uri"), path.Clean(context)); ok && source.Get("git") != nil {
			build.Context = path.Join(root, context)
		}
	} else if root, ok := l.repositoryWith(file, source.Text("git", "uri"), dockerfile); ok {
		build.Dockerfile, build.Context = path.Join(root, dockerfile), path.Join(root, context)
	} else {
		inv.note(o, o.node, "its %s is not in this tree, so the image that it builds is read from the registry", dockerfile)
		return
	}
	// The same Dockerfile may have been found by its name, with no image.
	inv.Builds = slices.DeleteFunc(inv.Builds, func(other Build) bool {
		return reflect.DeepEqual(other, build) ||
			other.Inline == nil && other.Images == nil && document.RealPath(other.Dockerfile) == document.RealPath(build.Dockerfile)
	})
	inv.Builds = append(inv.Builds, build)
}

var parserDirective = regexp.MustCompile(`(?i)^\s*#\s*escape\s*=`)

// padInline numbers a Dockerfile's lines as the YAML does, whose key is on the given line.
// An escape directive counts only at the very top, and so must stay there.
func padInline(text string, line int) []byte {
	if parserDirective.MatchString(text) {
		return []byte(text)
	}
	return []byte(strings.Repeat("\n", line) + text)
}

// imageOf returns the reference by which pods in the cluster know an image.
func imageOf(reference *document.Node, namespace string) string {
	name := reference.Text("name")
	if name == "" || reference.Text("kind") == "DockerImage" {
		return name
	}
	if !strings.Contains(name, ":") {
		name += ":latest"
	}
	return "image-registry.openshift-image-registry.svc:5000/" + cmp.Or(reference.Text("namespace"), namespace) + "/" + name
}

const triggersAnnotation = "image.openshift.io/triggers"

var triggerField = regexp.MustCompile(`(containers|initContainers)\[(?:(\d+)|\?\(@\.name==\\?["']([^"'\\]+)\\?["']\))\]\.image$`)

// followImageTriggers gives containers the images that OpenShift will give
// them. What is written there is often just a space.
func followImageTriggers(o object, w *workload.Workload) {
	set := func(from *document.Node, match func(list string, i int, name string) bool) {
		for list, containers := range map[string][]corev1.Container{"containers": w.Template.Spec.Containers, "initContainers": w.Template.Spec.InitContainers} {
			for i := range containers {
				if match(list, i, containers[i].Name) {
					containers[i].Image = cmp.Or(imageOf(from, w.Namespace), containers[i].Image)
				}
			}
		}
	}
	for _, trigger := range o.node.All("spec", "triggers") {
		for _, container := range trigger.All("imageChangeParams", "containerNames") {
			set(trigger.Get("imageChangeParams", "from"), func(_ string, _ int, name string) bool { return name == container.Value })
		}
	}
	annotation := o.node.Text("metadata", "annotations", triggersAnnotation)
	if annotation == "" {
		return
	}
	triggers, _ := document.ParseJSON([]byte(annotation)) // OpenShift ignores a broken one too
	for _, trigger := range triggers.All() {
		if field := triggerField.FindStringSubmatch(trigger.Text("fieldPath")); field != nil && trigger.Text("paused") != "true" {
			set(trigger.Get("from"), func(list string, i int, name string) bool {
				return list == field[1] && (strconv.Itoa(i) == field[2] || name == field[3])
			})
		}
	}
}
