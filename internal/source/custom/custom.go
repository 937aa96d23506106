// Package custom finds the pods that a custom resource describes. It puts each
// together as the resource's controller would, and remembers where every part is written.
package custom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Resource is an object that may describe pods.
type Resource struct {
	Node                         *document.Node
	Group, Kind, Namespace, Name string
}

func (r *Resource) String() string { return r.Kind + "/" + r.Name }

// Reference is how one resource names another: by its name, or as a file in a git repository.
type Reference struct {
	Kind, Name          string
	URL, Revision, File string
}

// Finder returns the resources that another one may mean by a reference.
type Finder func(from *Resource, wanted Reference) []*Resource

// Reading is what one resource comes to.
type Reading struct {
	Pods []*Pod
	Gaps []Gap
	// Manifests is the text of the objects that its pods create.
	Manifests []string
}

// Gap is a pod that cannot be put together.
type Gap struct{ Reason, Settle string }

// reader gathers the Reading of one resource.
type reader struct {
	Reading
	head *Resource
	find Finder
}

// kinds lists those whose controller is known, so that the resource shows all that decides how its pods fare.
var kinds = []struct {
	group string
	names []string
	read  func(*reader, part)
}{
	{TektonGroup, []string{"Task", "ClusterTask", "StepAction", "Condition", "Pipeline", "TaskRun", "PipelineRun"}, (*reader).tekton},
	{"triggers.tekton.dev", []string{"TriggerTemplate", "Trigger", "EventListener"}, (*reader).triggers},
	{"argoproj.io", []string{"WorkflowTemplate", "ClusterWorkflowTemplate", "Workflow", "CronWorkflow"}, (*reader).workflow},
	{"argoproj.io", []string{"AnalysisTemplate", "ClusterAnalysisTemplate", "AnalysisRun", "Experiment"}, templatesOf("Argo Rollouts")},
	{"serving.knative.dev", []string{"Service", "Configuration", "Revision"}, (*reader).knative},
	{"sources.knative.dev", []string{"ContainerSource"}, (*reader).knative},
	{"sinks.knative.dev", []string{"JobSink"}, templatesOf("Knative")},
	{"operators.coreos.com", []string{OperatorKind}, (*reader).operator},
	{"keda.sh", []string{"ScaledJob"}, templatesOf("KEDA")},
	{"jobset.x-k8s.io", []string{"JobSet"}, templatesOf("JobSet")},
	{"leaderworkerset.x-k8s.io", []string{"LeaderWorkerSet"}, templatesOf("LeaderWorkerSet")},
}

func readerOf(group, kind string) func(*reader, part) {
	for _, known := range kinds {
		if known.group == group && slices.Contains(known.names, kind) {
			return known.read
		}
	}
	return nil
}

// Knows reports whether a kind's controller is known.
func Knows(group, kind string) bool { return readerOf(group, kind) != nil }

// Read returns the pods of a resource. For a kind that is not known, they are as much of each as is written.
func Read(resource *Resource, find Finder) Reading {
	r := &reader{head: resource, find: find}
	if read := readerOf(resource.Group, resource.Kind); read != nil {
		read(r, resource.root())
	} else {
		r.unknown(resource.root())
	}
	return r.Reading
}

// Refers reports whether a resource names others, so that it can be read only once all are known.
func (r *Resource) Refers() (found bool) {
	r.Node.Get("spec").Walk(func(node *document.Node) {
		found = found || slices.Contains([]string{"ref", "taskRef", "pipelineRef", "templateRef", "workflowTemplateRef"}, node.Key)
	})
	return found
}

func (r *reader) gap(reason, settle string) {
	if gap := (Gap{reason, settle}); !slices.Contains(r.Gaps, gap) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// missing records a reference that leads nowhere, unless it is in another resource, which answers for it.
func (r *reader) missing(reference part, what string) {
	if reference.in == r.head {
		r.gap("it runs "+what+", which is not in the scan", "add that to the targets")
	}
}

// part is a place in a resource, whether or not anything is written there. The zero part is no place.
type part struct {
	in   *Resource
	path result.Path
	node *document.Node
}

func (r *Resource) root() part { return part{in: r, node: r.Node} }

func (p part) get(keys ...string) part { return part{p.in, p.path.Child(keys...), p.node.Get(keys...)} }

func (p part) text(keys ...string) string { return p.node.Text(keys...) }

func (p part) written() bool { return !p.node.IsEmpty() }

// or returns p if something is written there, else the other if it has something, else p.
func (p part) or(other part) part {
	if p.in == nil || !p.written() && other.written() {
		return other
	}
	return p
}

// items returns those of the list at a key. One that its name does not single out goes by its index.
func (p part) items(key string) (items []part) {
	list := p.node.Get(key)
	if list == nil || list.Kind != document.List {
		return nil
	}
	for i, item := range list.All() {
		name := item.Text("name")
		if name == "" || strings.Contains(name, "$") || list.Named(name) != item {
			name = document.IndexName(i)
		}
		items = append(items, part{p.in, p.path.Item(key, name), item})
	}
	return items
}

// nameOr returns an item's name, or one that is made from its index.
func (p part) nameOr(prefix string, index int) string {
	return cmp.Or(p.text("name"), prefix+strconv.Itoa(index))
}
