package remedy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// likeness is the same for plans that the search must take the same way, provided that no start-up
// reads a variable in which they differ. It leaves out a workload's name, namespace and labels.
type likeness struct {
	policy *scc.Policy
	scope  *workload.Scope
	digest [sha256.Size]byte
}

// finding is what the search came to for one workload. It never changes.
type finding struct {
	containers []*facts.Container // as they were before
	failed     *failure

	steps        []step
	cleared      []obstacle
	gaveUp       string
	onKubernetes *outcome
}

// findings are those of one likeness, which differ in their variables.
type findings struct {
	mutex sync.Mutex
	all   []*finding
}

const mostFindings = 32

// settleOnce is settle, but takes its steps from a workload that is alike, if there is one. They are judged again for this one.
func (p *plan) settleOnce() (*plan, failure) {
	like, ok := p.likeness()
	if !ok {
		return p.settle()
	}
	earlier := p.planner.findings.Get(like, func() *findings { return &findings{} })
	if found := earlier.forPod(p.before); found != nil && found.failed != nil {
		return nil, *found.failed
	} else if found != nil {
		if same := p.with(found.steps); same != nil && same.admitted() && !blocked(same.after) {
			same.cleared, same.gaveUp, same.onKubernetes = found.cleared, found.gaveUp, found.onKubernetes
			return same, failure{}
		}
	}
	p.onlyItsOwn = new(bool)
	settled, failed := p.settle()
	found := &finding{containers: p.before.Containers, failed: &failed}
	if settled != nil {
		found.failed, found.steps, found.cleared, found.gaveUp = nil, slices.Clip(settled.steps), slices.Clip(settled.cleared), settled.gaveUp
		found.onKubernetes = settled.outcomeOnKubernetes()
	}
	if !*p.onlyItsOwn && !found.refersTo(p.before.Workload) {
		earlier.add(found)
	}
	return settled, failed
}

func (f *findings) add(found *finding) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.all) < mostFindings {
		f.all = append(f.all, found)
	}
}

func (f *findings) forPod(pod *facts.Pod) *finding {
	f.mutex.Lock()
	all := f.all
	f.mutex.Unlock()
	for _, found := range all {
		if slices.EqualFunc(found.containers, pod.Containers, func(theirs, own *facts.Container) bool {
			return theirs.Model == own.Model && !own.Model.Distinguishes(theirs.Process.Env, own.Process.Env)
		}) {
			return found
		}
	}
	return nil
}

// refersTo reports whether a finding holds anything that is one workload's own.
func (f *finding) refersTo(w *workload.Workload) bool {
	text := fmt.Sprint(f.failed, f.steps, f.cleared, f.gaveUp, f.onKubernetes)
	return strings.Contains(text, w.Name) || strings.Contains(text, w.Namespace) ||
		slices.ContainsFunc(f.steps, func(s step) bool { return len(s.objects)+len(s.scripts) > 0 || s.storage != nil })
}

// mayBeAlike is false for a pod whose search may rest on more than a likeness holds.
func mayBeAlike(pod *facts.Pod) bool {
	rest := *pod.Workload // so that a field which is added to it is safe until it is listed here
	rest.APIVersion, rest.Kind, rest.Namespace, rest.Name, rest.NamespaceAssumed = "", "", "", "", false
	rest.Template, rest.Replicas, rest.Origin, rest.Terms = corev1.PodTemplateSpec{}, 0, nil, 0
	return reflect.ValueOf(rest).IsZero() && len(pod.Inputs.Observed) == 0 && !ownership.HasClaims(pod) &&
		!slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return c.Model == nil })
}

// likeness is for a plan that has its first steps, and is admitted.
func (p *plan) likeness() (likeness, bool) {
	before, w := p.before, p.before.Workload
	if !mayBeAlike(before) {
		return likeness{}, false
	}
	digest := sha256.New()
	fmt.Fprintln(digest, w.Kind, w.Replicas, w.NamespaceAssumed, workload.IsPlatformOwn(w.Namespace), before.Allocation, p.grant != nil && p.grant.replaces != "")
	fmt.Fprintln(digest, *p.strategy, p.steps)
	template := w.Template.DeepCopy()
	template.Name, template.Labels = "", nil
	for _, c := range facts.Containers(&template.Spec) {
		for i := range c.Env {
			c.Env[i].Value = unlessPlain(c.Env[i].Value)
		}
	}
	written, err := template.Marshal()
	digest.Write(written)

	key := struct {
		Labels, Annotations map[string]string // of the namespace
		Volumes             []model.Volume
		Before, After       podLikeness
	}{Volumes: before.Volumes(), Before: likenessOf(before), After: likenessOf(p.after)}
	if project := before.Inputs.Policy.Namespace(w.Namespace); project != nil {
		key.Labels, key.Annotations = project.Labels, project.Annotations
	}
	if err != nil || json.NewEncoder(digest).Encode(key) != nil {
		return likeness{}, false
	}
	return likeness{before.Inputs.Policy, before.Inputs.Scope, [sha256.Size]byte(digest.Sum(nil))}, true
}

// podLikeness is what the policy and the other objects of its namespace make of a pod.
type podLikeness struct {
	Namespace, SCC, Skipped string
	Usable, Obstacles       []string
	Processes               []model.Process
}

func likenessOf(pod *facts.Pod) podLikeness {
	w, like := pod.Workload, podLikeness{SCC: pod.Decision.SCC, Skipped: pod.Decision.Skipped}
	for _, grant := range pod.Inputs.Policy.Grants(w.Namespace, accountOf(w)) {
		like.Usable = append(like.Usable, grant.SCC)
	}
	for _, o := range obstacles(pod) {
		like.Obstacles = append(like.Obstacles, o.message, o.fault.Doubt)
	}
	for _, c := range pod.Containers {
		process := c.Process
		process.Env = slices.Clone(process.Env)
		for i := range process.Env {
			process.Env[i].Value = unlessPlain(process.Env[i].Value)
		}
		if like.Processes = append(like.Processes, process); process.MoreEnv {
			like.Namespace = w.Namespace // which settles which of its ConfigMaps are in the scan
		}
	}
	return like
}

// unlessPlain hides a variable's value, unless something other than start-up may look at it: as a path, a reference, or for being empty.
func unlessPlain(value string) string {
	if value == "" || strings.ContainsAny(value, "/$") {
		return value
	}
	return "plain"
}
