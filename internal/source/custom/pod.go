package custom

import (
	"cmp"
	"path"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Pod is one that a resource makes.
type Pod struct {
	Name       string // tells it from the resource's other pods; empty where the kind has only one
	Template   *document.Node
	Controller workload.Controller
	Layout

	// Runs is the Task, or the template, that holds its containers, where several resources may run that.
	Runs *document.Node
	// Borrows is true where that is in another resource.
	Borrows bool
}

var (
	podMetadata = result.NewPath("metadata")
	podSpec     = result.NewPath("spec")
)

func (r *reader) newPod(name string, at part, controller workload.Controller) *Pod {
	p := &Pod{Name: name, Template: document.NewMapping(), Controller: controller, Layout: Layout{Head: r.head, At: at.path}}
	if at.in != r.head {
		p.At = nil
	}
	r.Pods = append(r.Pods, p)
	return p
}

func (p *Pod) runs(holder part) { p.Runs, p.Borrows = holder.node, holder.in != p.Head }

// take lays what is written in a part, or just some of its keys, over a field of the pod. Edits to the field go there.
func (p *Pod) take(field result.Path, from part, only ...string) {
	p.takeAs(place{field: field, part: from}, only...)
}

func (p *Pod) takeAs(at place, only ...string) {
	if at.in == nil {
		return
	}
	p.places = append(p.places, at)
	if node := at.node; at.written() {
		if len(only) > 0 && node.Kind == document.Mapping {
			node = node.Only(only...)
		}
		p.put(at.field, node)
	}
}

// takeSpec takes fields of the pod's spec that have the same keys in a part.
func (p *Pod) takeSpec(from part, keys ...string) {
	for _, key := range keys {
		p.take(podSpec.Child(key), from.get(key))
	}
}

func (p *Pod) takeMetadata(from part) {
	for _, key := range []string{"labels", "annotations"} {
		p.take(podMetadata.Child(key), from.get(key))
	}
}

// containerKeys are the fields of a container that bear on a verdict. Others may hold a variable where a pod takes none.
var containerKeys = strings.Fields(`image command args workingDir env envFrom ports volumeMounts volumeDevices securityContext
	lifecycle startupProbe readinessProbe livenessProbe`)

// addContainer makes one from layers, the lowest first, and returns its path.
func (p *Pod) addContainer(list, name string, layers ...part) result.Path {
	field := podSpec.Item(list, name)
	p.reach(field)
	for _, layer := range layers {
		p.take(field, layer, containerKeys...)
	}
	return field
}

// reach returns a field of the pod, which it makes if need be.
func (p *Pod) reach(field result.Path) *document.Node {
	at := p.Template
	for _, segment := range field {
		if at.Get(segment.Key) == nil {
			at.Set(&document.Node{}, segment.Key)
		}
		if at = at.Get(segment.Key); segment.Name == "" {
			continue
		}
		if at.Named(segment.Name) == nil {
			at.Append(mapping("name", segment.Name))
		}
		at = at.Named(segment.Name)
	}
	return at
}

// put lays over a field what the controller adds by itself.
func (p *Pod) put(field result.Path, value *document.Node) { merge(p.reach(field), value) }

// mergeKeys tell apart the items of the lists that a strategic merge patch merges.
var mergeKeys = map[string]string{"containers": "name", "initContainers": "name", "env": "name", "volumes": "name", "volumeMounts": "mountPath"}

func merge(into, over *document.Node) {
	switch key := mergeKeys[into.Key]; {
	case over.Kind == document.Null:
	case into.Kind == document.Mapping && over.Kind == document.Mapping:
		for _, member := range over.All() {
			if own := into.Get(member.Key); own != nil {
				merge(own, member)
			} else {
				into.Set(member, member.Key)
			}
		}
	case into.Kind == document.List && over.Kind == document.List && key != "":
		for _, item := range over.All() {
			if i := slices.IndexFunc(into.All(), func(own *document.Node) bool { return own.Text(key) == item.Text(key) }); i < 0 {
				into.Append(item)
			} else if strings.HasSuffix(into.Key, "ontainers") {
				merge(&into.Children[i], item)
			} else {
				into.Children[i].Set(item)
			}
		}
	default:
		into.Set(over)
	}
}

// mapping makes one from keys and their strings, in turn.
func mapping(pairs ...string) *document.Node {
	node := document.NewMapping()
	for pair := range slices.Chunk(pairs, 2) {
		node.Set(document.NewString(pair[1]), pair[0])
	}
	return node
}

func listOf(texts ...string) *document.Node {
	list := document.NewList()
	for _, text := range texts {
		list.Append(document.NewString(text))
	}
	return list
}

func (p *Pod) containers() []*document.Node {
	return slices.Concat(p.Template.All("spec", "initContainers"), p.Template.All("spec", "containers"))
}

// The types of the volumes that a controller adds.
const (
	emptyVolume  = "emptyDir"
	filledVolume = "ephemeral" // the pod may write to it, and what it holds is not known
)

func (p *Pod) addVolume(name, kind string) {
	if p.Template.Get("spec", "volumes").Named(name) == nil {
		p.reach(podSpec.Item("volumes", name)).Set(document.NewMapping(), kind)
	}
}

func (p *Pod) mount(container result.Path, name, kind, at string) {
	p.addVolume(name, kind)
	p.reach(container.Child("volumeMounts")).Append(mapping("name", name, "mountPath", at))
}

// settleMounts leaves one mount at each path, and stands in for the volumes that whoever starts the pod is to supply.
func (p *Pod) settleMounts() {
	var names []string
	for _, container := range p.containers() {
		taken := map[string]bool{} // its own mounts come first, and take the place of the controller's
		if mounts := container.Get("volumeMounts"); mounts != nil {
			mounts.Children = slices.DeleteFunc(mounts.Children, func(mount document.Node) bool {
				at := path.Clean(mount.Text("mountPath"))
				again := taken[at]
				taken[at], names = true, append(names, mount.Text("name"))
				return again
			})
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		p.addVolume(name, filledVolume)
	}
}

// runScript has a container give a script to an interpreter. The controller passes it as a file, which comes to the same.
func (p *Pod) runScript(container result.Path, interpreter []string, script part) {
	flag, after := "-c", []string(nil)
	program := interpreter[0]
	if path.Base(program) == "env" {
		program = interpreter[len(interpreter)-1]
	}
	switch name := path.Base(program); {
	case strings.HasSuffix(name, "sh"):
		after = []string{"script"} // a shell takes the next word as $0
	case slices.Contains([]string{"node", "perl", "ruby"}, name):
		flag = "-e"
	}
	command := slices.Concat(interpreter, []string{flag, script.text()}, after)
	p.reach(container.Child("command")).Set(listOf(command...))
	p.places = append(p.places, place{field: container.Child("command"), part: script, scriptAt: len(interpreter) + 1})
}

// Settings spells what, besides the commands of its containers, decides how the pod fares.
// Two pods that run the same thing with the same settings need only one verdict.
func (p *Pod) Settings() string {
	spec := p.Template.Get("spec")
	settings := document.NewList(spec.Only("serviceAccountName", "securityContext", "hostNetwork", "hostPID", "hostIPC", "hostUsers"))
	for _, container := range p.containers() {
		settings.Append(container.Only("image", "securityContext"))
	}
	for _, volume := range spec.All("volumes") {
		if cmp.Or(volume.Get("hostPath"), volume.Get("nfs")) != nil {
			settings.Append(volume)
		}
	}
	p.Template.Get("metadata").Walk(func(mark *document.Node) {
		if mark.Key == securityv1.RequiredSCCAnnotation || strings.Contains(mark.Key, "inject") {
			settings.Append(mapping(mark.Key, mark.Value))
		}
	})
	return p.Head.Namespace + string(settings.JSON())
}
