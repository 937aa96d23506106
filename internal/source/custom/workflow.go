package custom

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

var argoVariable = lazy.Regexp(`\{\{(\s*(?:=|(?:inputs|outputs|workflow|steps|tasks|item|pod|node|retries|lastRetry|cronworkflow)\b)(?:[^{}]|\{[^{}]*\})*)\}\}`)

var argoWorkflows = workload.Controller{
	Name: "Argo Workflows", Adds: "its executor as the containers init and wait, and the workflowDefaults of its own configuration",
}

// workflow is the specs of a workflow: that of the template that it is made from, if there is one, and then its own.
type workflow []part

// get returns the uppermost place where a field is written, or else where it would go.
func (w workflow) get(keys ...string) (found part) {
	for _, spec := range slices.Backward(w) {
		found = found.or(spec.get(keys...))
	}
	return found
}

func (r *reader) workflow(resource part) {
	spec := resource.get("spec")
	if r.head.Kind == "CronWorkflow" {
		spec = spec.get("workflowSpec")
	}
	ref := spec.get("workflowTemplateRef")
	if !ref.written() {
		r.templates(workflow{spec})
		return
	}
	for _, base := range r.workflowTemplates(ref) {
		r.templates(workflow{base, spec})
	}
}

// workflowTemplates returns the specs that a reference may mean.
func (r *reader) workflowTemplates(ref part) (specs []part) {
	kind := "WorkflowTemplate"
	if ref.text("clusterScope") == "true" {
		kind = "ClusterWorkflowTemplate"
	}
	for _, found := range r.find(r.head, Reference{Kind: kind, Name: ref.text("name")}) {
		specs = append(specs, found.root().get("spec"))
	}
	if len(specs) == 0 {
		r.missing(ref, kind+"/"+ref.text("name"))
	}
	return specs
}

// calls returns all that a template runs: its steps, its tasks and their hooks.
func calls(template part) (all []part) {
	all = template.get("dag").items("tasks")
	for _, group := range template.items("steps") {
		for i, step := range group.node.All() {
			all = append(all, part{group.in, group.path.Item("", document.IndexName(i)), step})
		}
	}
	for _, call := range append(slices.Clone(all), template) {
		for _, hook := range call.node.All("hooks") {
			all = append(all, call.get("hooks", hook.Key))
		}
	}
	return all
}

// reached is a template that a workflow may run.
type reached struct {
	name            string
	template, owner part // the owner is the spec that has it
	callers         []part
}

// templates makes a pod of each template of a workflow that runs one, and of each that it calls in other resources.
func (r *reader) templates(w workflow) {
	var all []*reached
	reach := func(name string, template, owner part, callers ...part) {
		i := slices.IndexFunc(all, func(other *reached) bool { return other.template.node == template.node })
		if i < 0 {
			i, all = len(all), append(all, &reached{name: name, template: template, owner: owner})
		}
		all[i].callers = append(all[i].callers, callers...)
	}
	for _, spec := range w {
		reach("", spec, spec) // for its hooks
		for i, template := range spec.items("templates") {
			reach(template.nameOr("template-", i), template, spec)
		}
		if entry := itemNamed(spec, "templates", w.get("entrypoint").text()); entry.written() {
			reach("", entry, spec, parentOf(w.get("arguments")))
		}
	}
	for i := 0; i != len(all); i++ { // the list grows
		for j, call := range calls(all[i].template) {
			for _, called := range r.called(all[i], call, j) {
				reach(called.name, called.template, called.owner, call)
			}
		}
	}
	for _, each := range all {
		if each.name != "" {
			r.template(each.name, each.template, w, argoValues(w, each.template, each.callers))
		}
	}
}

// called returns the templates that a step, a task or a hook may mean.
func (r *reader) called(from *reached, call part, index int) (all []reached) {
	if inline := call.get("inline"); inline.written() {
		return []reached{{name: path.Join(from.name, call.nameOr("inline-", index)), template: inline, owner: from.owner}}
	}
	owners, name := []part{from.owner}, call.text("template")
	if ref := call.get("templateRef"); ref.written() {
		owners, name = r.workflowTemplates(ref), ref.text("template")
	}
	for _, owner := range owners {
		if template := itemNamed(owner, "templates", name); template.written() {
			all = append(all, reached{name: path.Join(owner.in.Name, name), template: template, owner: owner})
		}
	}
	return all
}

func itemNamed(in part, list, name string) part {
	if i := slices.IndexFunc(in.items(list), func(item part) bool { return item.text("name") == name }); i >= 0 && name != "" {
		return in.items(list)[i]
	}
	return part{}
}

// argoValues has the workflow's parameters, and each input of a template on which all its callers agree.
func argoValues(w workflow, template part, callers []part) variables {
	values := newVariables(argoVariable)
	valueOf := func(param *document.Node) *document.Node { return cmp.Or(param.Get("value"), param.Get("default")) }
	for _, spec := range w {
		for _, param := range spec.node.All("arguments", "parameters") {
			values.set("workflow.parameters."+param.Text("name"), valueOf(param))
		}
	}
	for _, input := range template.node.All("inputs", "parameters") {
		given := []*document.Node{valueOf(input)}
		if len(callers) > 0 {
			given = nil
		}
		for _, caller := range callers {
			given = append(given, cmp.Or(valueOf(caller.node.Get("arguments", "parameters").Named(input.Text("name"))), valueOf(input)))
		}
		if given = slices.CompactFunc(given, (*document.Node).Equal); len(given) == 1 {
			values.set("inputs.parameters."+input.Text("name"), values.resolve(given[0]))
		}
	}
	for _, artifact := range template.node.All("inputs", "artifacts") {
		values.set("inputs.artifacts."+artifact.Text("name")+".path", artifact.Get("path"))
	}
	return values
}

// template makes the pod of a template, if it has one: steps, dag, suspend, http and plugin templates have none of their own.
func (r *reader) template(name string, template part, w workflow, values variables) {
	kinds := []string{"container", "script", "containerSet", "resource", "data"}
	i := slices.IndexFunc(kinds, func(kind string) bool { return template.get(kind).written() })
	if i < 0 {
		return
	}
	p, defaults := r.newPod(name, template, argoWorkflows), w.get("templateDefaults")
	p.runs(template)
	p.takeWorkflow(w, defaults, template)
	for _, container := range p.addMain(kinds[i], defaults, template) {
		for j, artifact := range template.get("inputs").items("artifacts") {
			if at := artifact.text("path"); at != "" {
				p.mount(container, "input-artifact-"+strconv.Itoa(j), filledVolume, at)
			}
		}
	}
	for list, key := range map[string]string{"initContainers": "initContainers", "containers": "sidecars"} {
		for j, own := range slices.Concat(defaults.items(key), template.items(key)) {
			p.addContainer(list, own.nameOr(key+"-", j), own)
		}
	}
	if resource := template.get("resource"); resource.written() && template.in == r.head && !slices.Contains([]string{"get", "delete"}, resource.text("action")) {
		r.Manifests = append(r.Manifests, resource.text("manifest"))
		if resource.get("manifestFrom").written() {
			r.gap("its template "+name+" applies a manifest from an artifact", "scan that manifest by itself")
		}
	}
	for _, patch := range []part{w.get("podSpecPatch"), template.get("podSpecPatch").or(defaults.get("podSpecPatch"))} {
		if !p.patch(patch, values) {
			r.gap("the podSpecPatch of its template "+name+" is filled in only when it runs", "give its parameters values in the workflow")
		}
	}
	if main := p.Template.Get("spec", "containers").Named("main"); kinds[i] == "resource" && main.Get("securityContext", "runAsUser") == nil {
		r.gap("its resource templates run Argo's executor as UID 8737, unless the controller's configuration gives the executor a securityContext",
			"set executor.securityContext in workflow-controller-configmap, with no runAsUser")
	}
	p.fill(values)
	p.settleMounts()
}

func (p *Pod) takeWorkflow(w workflow, defaults, template part) {
	p.put(podSpec, mapping("restartPolicy", "Never"))
	p.takeMetadata(w.get("podMetadata"))
	p.takeMetadata(defaults.get("metadata"))
	p.takeMetadata(template.get("metadata"))
	p.take(podSpec.Child("hostNetwork"), w.get("hostNetwork"))
	for _, key := range []string{"serviceAccountName", "securityContext", "nodeSelector", "automountServiceAccountToken"} {
		// A template's own replaces the workflow's whole. So an edit goes where the field is now, unless it is the account's name.
		field, own := podSpec.Child(key), template.get(key).or(defaults.get(key))
		if own.written() || key == "serviceAccountName" {
			p.places = append(p.places, place{field: field, part: w.get(key)})
			p.put(field, cmp.Or(own.node, w.get(key).node, &document.Node{}))
			p.places = append(p.places, place{field: field, part: template.get(key).or(own)})
		} else {
			p.take(field, own.or(w.get(key)))
		}
	}
	for _, layer := range slices.Concat(w, []part{defaults, template}) {
		p.takeSpec(layer, "volumes")
	}
	// A workflow's volumes reach only the pods that mount them.
	if volumes := p.Template.Get("spec", "volumes"); volumes != nil {
		mounted := map[string]bool{}
		for _, holder := range []part{template, defaults} {
			holder.node.Walk(func(node *document.Node) {
				mounted[node.Text("name")] = mounted[node.Text("name")] || node.Get("mountPath") != nil
			})
		}
		volumes.Children = slices.DeleteFunc(volumes.Children, func(volume document.Node) bool { return !mounted[volume.Text("name")] })
	}
}

// addMain adds the containers that do a template's work.
func (p *Pod) addMain(kind string, defaults, template part) (containers []result.Path) {
	own := template.get(kind)
	switch kind {
	case "containerSet":
		for i, member := range own.items("containers") {
			containers = append(containers, p.addContainer("containers", member.nameOr("main-", i), member))
			p.takeAs(place{field: containers[i].Child("volumeMounts"), part: own.get("volumeMounts"), fixed: "all the containers of the set share that mount"})
		}
		return containers
	case "resource", "data":
		p.Controller.AdmissionOnly = true
		p.addContainer("containers", "main")
		return nil
	}
	main := p.addContainer("containers", "main", defaults.get(kind), own)
	if interpreter := textsOf(p.reach(main).Get("command")); kind == "script" && len(interpreter) > 0 && own.get("source").written() {
		p.runScript(main, interpreter, own.get("source"))
	}
	return []result.Path{main}
}

// patch reports whether a podSpecPatch, if there is one, could be read.
func (p *Pod) patch(text part, values variables) bool {
	if text.text() == "" {
		return true
	}
	patch, err := document.Parse(values.expand(text.text(), func(use string) string { return "<" + values.standIn(use) + ">" }))
	if err != nil || patch == nil || patch.Kind != document.Mapping {
		return false
	}
	for _, container := range slices.Concat(patch.All("initContainers"), patch.All("containers")) {
		container.Set(container.Only(append([]string{"name"}, containerKeys...)...))
	}
	p.places = append(p.places, place{field: podSpec, part: part{text.in, text.path, patch}, fixed: "that field is set in a podSpecPatch, so change it there"})
	p.put(podSpec, patch.Only("containers", "initContainers", "securityContext", "serviceAccountName", "volumes", "hostNetwork", "hostPID", "hostIPC", "hostUsers"))
	for _, container := range p.containers() { // the executor's, which only the patch names
		p.Controller.AdmissionOnly = p.Controller.AdmissionOnly || container.Get("image") == nil
	}
	return true
}
