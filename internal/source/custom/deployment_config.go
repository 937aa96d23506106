package custom

import (
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Hooks returns the pods that a DeploymentConfig runs during a rollout, besides those of its template.
func Hooks(config *Resource) Reading {
	r := &reader{head: config}
	strategy, template := config.root().get("spec", "strategy"), config.root().get("spec", "template", "spec")
	params := strategy.get("rollingParams")
	if strategy.text("type") == "Recreate" {
		params = strategy.get("recreateParams")
	}
	for _, when := range []string{"pre", "mid", "post"} {
		hook := params.get(when, "execNewPod")
		if container := itemNamed(template, "containers", hook.text("containerName")); container.written() {
			r.hook(when+"-hook", hook, container, template).takeMetadata(strategy)
		} else if hook.written() {
			r.gap("its "+when+" hook names a container that it does not have", "mend the hook's containerName")
		}
	}
	if own := strategy.get("customParams"); own.text("image") != "" {
		p := r.newPod("deployer", own, workload.Controller{Name: "OpenShift"})
		p.put(podSpec, mapping("serviceAccountName", "deployer", "restartPolicy", "Never"))
		p.takeMetadata(strategy)
		container := p.addContainer("containers", "deployment")
		for field, key := range map[string]string{"image": "image", "command": "command", "env": "environment"} {
			p.take(container.Child(field), own.get(key))
		}
	}
	return r.Reading
}

// hook copies a container, with the hook's command and only the volumes that the hook lists. It does not copy the account.
func (r *reader) hook(name string, hook, container, template part) *Pod {
	p := r.newPod(name, hook, workload.Controller{
		Name: "OpenShift", NoGrant: "a hook always runs as the account default, which other pods share; a Job can have an account of its own",
	})
	shared := "it has that from the template of " + r.head.String() + ", so that one's remedy has to change it"
	p.put(podSpec, mapping("restartPolicy", "Never"))
	for _, key := range []string{"securityContext", "nodeSelector", "volumes"} {
		p.takeAs(place{field: podSpec.Child(key), part: template.get(key), fixed: shared})
	}
	field := p.addContainer("containers", container.text("name"))
	for _, key := range []string{"image", "workingDir", "securityContext", "volumeMounts"} {
		p.takeAs(place{field: field.Child(key), part: container.get(key), fixed: shared})
	}
	if container.get("env").written() {
		p.put(field.Child("env"), container.get("env").node)
	}
	p.take(field.Child("command"), hook.get("command"))
	p.take(field.Child("env"), hook.get("env"))
	unlisted := func(item document.Node) bool {
		return !slices.Contains(textsOf(hook.node.Get("volumes")), item.Text("name"))
	}
	for _, list := range []*document.Node{p.Template.Get("spec", "volumes"), p.reach(field).Get("volumeMounts")} {
		if list != nil {
			list.Children = slices.DeleteFunc(list.Children, unlisted)
		}
	}
	return p
}
