package source

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/imagestream"
)

// addBuildConfig links a build's output to its Dockerfile, or to its builder image and source code.
func (l *loader) addBuildConfig(inv *Inventory, o object) {
	source, strategies := o.node.Get("spec", "source"), o.node.Get("spec", "strategy")
	if strategies.Get("customStrategy") != nil {
		inv.notJudged(o, result.CheckOperatorPods, "its custom strategy runs an image of its own in a privileged build pod", "use the Docker or Source strategy")
	}
	strategy := cmp.Or(strategies.Get("dockerStrategy"), strategies.Get("sourceStrategy"))
	if strategy == nil && strategies.Text("type") != "Docker" {
		return
	}
	at, namespace := o.place.source(o, o.node), o.key().Namespace
	build := Build{
		Name: o.key().Name, At: at, From: imageOf(strategy.Get("from"), namespace), Terms: o.terms, OpenShift: true,
		FromSource: strategy != nil && strategy.Key == "sourceStrategy", Scripts: strategy.Text("scripts"), Args: map[string]string{},
	}
	if image := imageOf(o.node.Get("spec", "output", "to"), namespace); image != "" {
		build.Images = []string{image}
	}
	for _, arg := range strategy.All("buildArgs") {
		build.Args[arg.Text("name")] = arg.Text("value")
	}
	for _, variable := range strategy.All("env") {
		if variable.Get("valueFrom") == nil {
			build.Env = append(build.Env, variable.Text("name")+"="+variable.Text("value"))
		}
	}
	dir, inline := path.Clean(strings.TrimPrefix(source.Text("contextDir"), "/")), source.Text("dockerfile")
	wanted := path.Join(dir, cmp.Or(strategy.Text("dockerfilePath"), "Dockerfile"))
	if inline != "" || build.FromSource {
		wanted = dir
	}
	found, missing := l.findRepository(at.File, source.Text("git", "uri"), source.Text("git", "ref"), wanted)
	if missing == nil && (source.Get("git") != nil || wanted != dir) {
		build.Context = path.Join(found.Path, dir)
	}
	switch {
	case build.FromSource && build.Context == "":
		why := "it takes no git repository; to judge its image, pass --image REF=SOURCE"
		if missing != nil {
			why = missing.Reason + "; to judge that too, " + missing.Settle
		}
		inv.note(o, o.node, "it has the Source strategy, so an image that cannot be read is worked out from the builder %s, but without the code, since %s", build.From, why)
	case build.FromSource:
	case inline != "":
		build.Dockerfile, build.Inline = at.File, padInline(inline, o.place.source(o, source.Get("dockerfile")).Line)
	case missing == nil:
		build.Dockerfile = path.Join(found.Path, wanted)
	default:
		inv.note(o, o.node, "the image that it builds is read from the registry, since %s; to judge its Dockerfile, %s", missing.Reason, missing.Settle)
		return
	}
	inv.addBuild(build)
}

func imageOf(reference *document.Node, namespace string) string {
	return imagestream.Image(corev1.ObjectReference{Kind: reference.Text("kind"), Namespace: reference.Text("namespace"), Name: reference.Text("name")}, namespace)
}
