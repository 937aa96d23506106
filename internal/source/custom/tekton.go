package custom

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// TektonGroup is the API group of Tasks, Pipelines and their runs.
const TektonGroup = "tekton.dev"

var tektonVariable = lazy.Regexp(`\$\(((?:params|inputs|outputs|resources|results|artifacts|steps?|tasks|workspaces|context|credentials|tt)[.\[][^()\s]*)\)`)

var tekton = workload.Controller{Name: workload.Tekton, Adds: "init containers that set up its steps, and whatever podTemplate a run or its own defaults give"}

// run is what a pod has from the TaskRun, PipelineRun or Pipeline that starts it. Each list has its lowest layer first.
type run struct {
	name         string
	at           part
	accounts     []part
	podTemplates []part
	metadata     []part
	params       variables
}

func (r *reader) tekton(resource part) {
	r.tektonObject(resource, run{params: newVariables(tektonVariable)})
}

func (r *reader) tektonObject(object part, by run) {
	spec := object.get("spec")
	by.at, by.metadata = object, []part{object.get("metadata")}
	switch cmp.Or(object.text("kind"), r.head.Kind) {
	case "Task", "ClusterTask":
		r.task(spec, by)
	case "StepAction":
		r.steps(spec, []part{spec}, by)
	case "Condition":
		r.steps(spec, []part{spec.get("check")}, by)
	case "Pipeline":
		r.pipeline(spec, part{}, by, 0)
	case "TaskRun":
		by.accounts, by.podTemplates = []part{spec.get("serviceAccountName")}, []part{spec.get("podTemplate")}
		r.runTask(spec, by)
	case "PipelineRun":
		shared := spec
		if object.text("apiVersion") == TektonGroup+"/v1" {
			shared = spec.get("taskRunTemplate")
		}
		by.accounts, by.podTemplates = []part{shared.get("serviceAccountName")}, []part{shared.get("podTemplate")}
		r.runPipeline(spec, spec, by, 0)
	}
}

// passing returns the run with the params that a caller gives. Those of its own caller reach further down too.
func (by run) passing(caller part) run {
	outer := by.params
	by.params = outer.clone()
	for _, param := range slices.Concat(caller.items("params"), caller.get("inputs").items("params")) {
		by.params.set("params."+param.text("name"), outer.resolve(param.node.Get("value")))
	}
	for _, param := range caller.get("matrix").items("params") {
		by.params.setText("params."+param.text("name"), "$(params."+param.text("name")+")") // it has several values
	}
	return by
}

// withDefaults returns the variables, with the default of each declared param that has no value.
func (v variables) withDefaults(prefix string, declared []part) variables {
	v = v.clone()
	for _, param := range declared {
		if name := prefix + param.text("name"); v.values[name] == nil {
			v.set(name, v.resolve(param.node.Get("default")))
		}
	}
	return v
}

// only returns the run with just the params that a caller gives, as a resource that it refers to gets them.
func (by run) only(caller part) run {
	given := by.passing(caller).params
	by.params = newVariables(tektonVariable)
	for _, param := range slices.Concat(caller.items("params"), caller.get("inputs").items("params"), caller.get("matrix").items("params")) {
		by.params.set("params."+param.text("name"), given.values["params."+param.text("name")])
	}
	return by
}

// resolve returns the resources that a reference names, or records that it leads out of the scan.
func (r *reader) resolve(ref part, kind string) (found []part) {
	param := func(name string) string { return ref.node.Get("params").Named(name).Text("value") }
	name, resolver := cmp.Or(ref.text("name"), param("name")), ref.text("resolver")
	if ref.text("bundle") != "" {
		resolver = "bundles"
	}
	if written := ref.text("kind"); written != "" && !strings.EqualFold(written, kind) {
		kind = written
	}
	var resources []*Resource
	switch from := *ref.in; resolver {
	case "", "cluster":
		from.Namespace = cmp.Or(param("namespace"), r.head.Namespace)
		resources = r.find(&from, Reference{Kind: kind, Name: name})
	case "git":
		resources = r.find(&from, Reference{Kind: kind, URL: param("url"), Revision: param("revision"), File: param("pathInRepo")})
	}
	for _, resource := range resources {
		found = append(found, resource.root())
	}
	what := kind + "/" + name
	if name == "" {
		what = cmp.Or(param("pathInRepo"), "a "+kind)
	}
	if len(found) == 0 && resolver != "" {
		r.missing(ref, what+" from the "+resolver+" resolver")
	} else if len(found) == 0 {
		r.missing(ref, what)
	}
	return found
}

func (r *reader) runTask(caller part, by run) {
	if inline := caller.get("taskSpec"); inline.written() {
		if kind := inline.text("kind"); kind != "" && inline.node.Get("steps") == nil {
			r.missing(inline, "the controller of the custom task "+kind)
			return
		}
		if caller.path[len(caller.path)-1].Name != "" { // a TaskRun's taskSpec takes no metadata
			by.metadata = append(slices.Clip(by.metadata), inline.get("metadata"))
		}
		r.task(inline, by.passing(caller))
		return
	}
	by = by.only(caller)
	own := by.metadata
	for _, task := range r.resolve(caller.get("taskRef"), "Task") {
		by.metadata = append([]part{task.get("metadata")}, own...)
		r.task(task.get("spec"), by)
	}
}

// deepestPipeline bounds pipelines that run each other.
const deepestPipeline = 3

func (r *reader) runPipeline(caller, runSpec part, by run, depth int) {
	if inline := caller.get("pipelineSpec"); inline.written() {
		r.pipeline(inline, runSpec, by.passing(caller), depth)
		return
	}
	for _, pipeline := range r.resolve(caller.get("pipelineRef"), "Pipeline") {
		r.pipeline(pipeline.get("spec"), runSpec, by.only(caller), depth)
	}
}

func (r *reader) pipeline(spec, runSpec part, outer run, depth int) {
	outer.params = outer.params.withDefaults("params.", spec.items("params"))
	for i, task := range slices.Concat(spec.items("tasks"), spec.items("finally")) {
		by := outer
		if by.name = path.Join(outer.name, task.nameOr("task-", i)); task.in == r.head {
			by.at = task
		}
		for _, own := range slices.Concat(runSpec.items("serviceAccountNames"), runSpec.items("taskRunSpecs")) {
			if cmp.Or(own.text("pipelineTaskName"), own.text("taskName")) == task.text("name") {
				by.accounts = appendWritten(by.accounts, own.get("serviceAccountName"), own.get("taskServiceAccountName"))
				by.podTemplates = appendWritten(by.podTemplates, own.get("podTemplate"), own.get("taskPodTemplate"))
				by.metadata = appendWritten(by.metadata, own.get("metadata"))
			}
		}
		switch {
		case !task.get("pipelineRef").written() && !task.get("pipelineSpec").written():
			r.runTask(task, by)
		case depth < deepestPipeline:
			r.runPipeline(task, part{}, by, depth+1)
		default:
			r.gap("its pipelines run each other too many levels deep", "scan the inner pipelines by themselves")
		}
	}
}

func appendWritten(parts []part, more ...part) []part {
	return slices.Concat(parts, slices.DeleteFunc(more, func(p part) bool { return !p.written() }))
}

func (r *reader) task(spec part, by run) {
	if len(spec.items("steps")) == 0 {
		if spec.in == r.head {
			r.gap("it has no steps, so there is no pod to judge", "scan the whole Task, or leave this one out")
		}
		return
	}
	r.steps(spec, spec.items("steps"), by)
}

// steps makes the pod of a Task, or of what stands for one.
func (r *reader) steps(spec part, steps []part, by run) {
	p := r.newPod(by.name, by.at, tekton)
	p.runs(spec)
	p.takeRun(by)
	if spec.get("steps").written() || spec.get("volumes").written() {
		p.takeSpec(spec, "volumes")
	}
	values := by.params.withDefaults("params.", slices.Concat(spec.items("params"), spec.get("inputs").items("params")))
	var containers []result.Path
	for i, step := range steps {
		if container := r.step(p, "step-"+step.nameOr("unnamed-", i), spec.get("stepTemplate"), step); container != nil {
			containers = append(containers, container)
		}
	}
	if len(containers) == 0 { // each is a StepAction that is missing
		r.Pods = r.Pods[:len(r.Pods)-1]
		return
	}
	for i, sidecar := range spec.items("sidecars") {
		containers = append(containers, p.addContainer("containers", "sidecar-"+sidecar.nameOr("unnamed-", i), sidecar))
		p.runTektonScript(containers[len(containers)-1], sidecar.get("script"))
	}
	p.addTektonVolumes(containers, spec, values)
	for _, template := range by.podTemplates {
		for _, container := range containers {
			p.takeAs(place{field: container.Child("env"), part: template.get("env"), fixed: "the run's podTemplate sets that variable for every step"})
		}
	}
	p.fill(values)
	for _, container := range p.containers() {
		if dir := container.Get("workingDir"); dir.Text() != "" && !path.IsAbs(dir.Value) {
			dir.Value = path.Join("/workspace", dir.Value)
		}
	}
	p.settleMounts()
}

func (p *Pod) takeRun(by run) {
	p.put(podSpec, mapping("serviceAccountName", workload.PipelineAccount, "restartPolicy", "Never"))
	for _, metadata := range by.metadata {
		p.takeMetadata(metadata)
	}
	for _, account := range by.accounts {
		if account.text() == "" { // Tekton takes an empty name as none
			account.node = nil
		}
		p.take(podSpec.Child("serviceAccountName"), account)
	}
	for _, template := range by.podTemplates {
		if context := p.Template.Get("spec", "securityContext"); context != nil && template.get("securityContext").written() {
			context.Set(document.NewMapping()) // the upper one replaces it whole
		}
		p.takeSpec(template, "securityContext", "volumes", "hostNetwork", "hostUsers", "nodeSelector", "automountServiceAccountToken")
	}
}

// step returns nil for one whose StepAction is not in the scan.
func (r *reader) step(p *Pod, name string, template, step part) result.Path {
	own := step
	if ref := step.get("ref"); ref.written() {
		actions := r.resolve(ref, "StepAction")
		if len(actions) == 0 {
			return nil
		}
		context := func(action part) *document.Node { return action.node.Get("spec", "securityContext") }
		if slices.ContainsFunc(actions, func(other part) bool { return !context(other).Equal(context(actions[0])) }) && step.in == r.head {
			r.gap("StepActions with different security contexts are named "+actions[0].in.Name+", and it was judged with only one", "scan it with the one that is deployed")
		}
		own = actions[0].get("spec")
	}
	container := p.addContainer("containers", name, template, step)
	if own.node != step.node {
		p.take(container, own, containerKeys...)
	}
	p.runTektonScript(container, own.get("script"))
	if own.node != step.node {
		params := run{params: newVariables(tektonVariable)}.passing(step).params.withDefaults("params.", own.items("params"))
		p.reach(container).Set(params.resolve(p.reach(container)))
	}
	return container
}

func (p *Pod) runTektonScript(container result.Path, script part) {
	if script.text() == "" {
		return
	}
	interpreter := []string{"/bin/sh", "-e"}
	first, _, _ := strings.Cut(strings.TrimSpace(script.text()), "\n")
	if line, ok := strings.CutPrefix(first, "#!"); ok && strings.TrimSpace(line) != "" {
		interpreter = strings.Fields(line)
	}
	p.runScript(container, interpreter, script)
}

// addTektonVolumes mounts Tekton's own directories and the workspaces, and sets the variables that name them.
func (p *Pod) addTektonVolumes(containers []result.Path, spec part, values variables) {
	mount := func(name, kind, at string) {
		for _, container := range containers {
			p.mount(container, name, kind, at)
		}
	}
	mount("tekton-internal-workspace", filledVolume, "/workspace")
	for _, name := range []string{"home", "results", "creds", "artifacts"} {
		mount("tekton-internal-"+name, emptyVolume, "/tekton/"+name)
	}
	values.setText("credentials.path", "/tekton/creds")
	for _, result := range spec.items("results") {
		values.setText("results."+result.text("name")+".path", "/tekton/results/"+result.text("name"))
	}
	for i, workspace := range spec.items("workspaces") {
		name := workspace.nameOr("", i)
		at := values.expand(cmp.Or(workspace.text("mountPath"), "/workspace/"+name), asItIs)
		mount("ws-"+name, filledVolume, at)
		values.setText("workspaces."+name+".path", at)
		values.setText("workspaces."+name+".volume", "ws-"+name)
		if workspace.text("optional") != "true" {
			values.setText("workspaces."+name+".bound", "true")
		}
	}
}
