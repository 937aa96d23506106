package remedy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// likeness is the same for pods that the search must take the same way, provided that no
// start-up reads a variable in which they differ. It leaves out a workload's name, namespace and labels.
type likeness struct {
	policy *scc.Policy
	scope  *workload.Scope
	digest memo.Digest
}

// opening is where a search starts from.
type opening struct {
	likeness
	strategy   string
	newAccount bool
}

// finding is what the search came to for one workload. It never changes.
type finding struct {
	containers []*facts.Container // as they were before
	plan       *plan              // nil if it failed
	failed     failure
}

// findings are those of one opening, which differ in their variables.
type findings struct {
	mutex sync.Mutex
	all   []*finding
}

const mostFindings = 32

// searchOnce is search, but takes what was found for a workload that is alike, if there is one. like may be nil.
func (p *plan) searchOnce(like *likeness) (*plan, failure) {
	if like == nil {
		return p.search()
	}
	key := opening{*like, fmt.Sprint(*p.strategy), p.strategy.grants && p.planner.needsOwnAccount(p.before)}
	earlier := p.planner.findings.Get(key, func() *findings { return &findings{} })
	if found := earlier.forPod(p.before); found != nil && found.plan == nil {
		return nil, found.failed
	} else if found != nil {
		if same := found.plan.forAlike(p.before); same != nil {
			return same, failure{}
		}
	}
	p.onlyItsOwn = new(bool)
	own, failed := p.search()
	found := &finding{containers: p.before.Containers, failed: failed}
	if own != nil {
		found.plan = new(*own) // the caller adds to its own
		found.plan.onlyItsOwn = nil
	}
	if !*p.onlyItsOwn && !found.refersTo(p.before.Workload) {
		earlier.add(found)
	}
	return own, failed
}

// forAlike returns the plan for a pod that is like its own, or nil if it does not serve that one.
// A grant and a harm name workloads, so a plan that has either is judged again.
func (p *plan) forAlike(pod *facts.Pod) *plan {
	same := *p
	same.before, same.outcome.openShiftOnly = pod, slices.Clone(p.outcome.openShiftOnly)
	if p.grant == nil && p.harmless() {
		return &same
	}
	own := same.judge(p.steps, p.images)
	if own == nil || !own.admitted() || blocked(own.after) {
		return nil
	}
	own.onKubernetes = p.onKubernetes
	own.outcome = own.check()
	return own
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
	text := f.failed.reason
	if p := f.plan; p != nil {
		if slices.ContainsFunc(p.steps, func(s step) bool { return len(s.objects)+len(s.scripts) > 0 || s.storage != nil }) {
			return true
		}
		text = fmt.Sprint(p.steps, p.cleared, p.gaveUp, *p.onKubernetes, p.doubts())
	}
	return strings.Contains(text, w.Name) || strings.Contains(text, w.Namespace)
}

// mayBeAlike is false for a pod whose search may rest on more than a likeness holds.
func mayBeAlike(pod *facts.Pod) bool {
	rest := *pod.Workload // so that a field which is added to it is safe until it is listed here
	rest.APIVersion, rest.Kind, rest.Namespace, rest.Name, rest.NamespaceAssumed = "", "", "", "", false
	rest.Template, rest.Replicas, rest.Origin, rest.Terms = corev1.PodTemplateSpec{}, 0, nil, 0
	return reflect.ValueOf(rest).IsZero() && len(pod.Inputs.Observed) == 0 && !ownership.HasClaims(pod) &&
		!slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return c.Model == nil })
}

// likenessOf returns nil for a pod that can share no search.
func likenessOf(pod *facts.Pod) *likeness {
	if !mayBeAlike(pod) {
		return nil
	}
	w, policy := pod.Workload, pod.Inputs.Policy
	template := w.Template
	template.Name, template.Labels = "", nil
	template.Spec.InitContainers, template.Spec.Containers = slices.Clone(template.Spec.InitContainers), slices.Clone(template.Spec.Containers)
	for _, c := range facts.Containers(&template.Spec) {
		c.Env = slices.Clone(c.Env)
		for i := range c.Env {
			c.Env[i].Value = unlessPlain(c.Env[i].Value)
		}
	}
	written, err := template.Marshal()
	if err != nil {
		return nil
	}
	return &likeness{policy, pod.Inputs.Scope, memo.DigestOf(new(traitsOf(pod, written)))}
}

// traits are a pod as it is written, and what the policy and the other objects of its namespace make of it.
type traits struct {
	Kind, Namespace, SCC, Skipped  string
	Template                       []byte
	Replicas                       int32
	NamespaceAssumed, PlatformsOwn bool
	Allocation                     scc.Allocation
	Labels, Annotations            map[string]string // of the namespace
	Usable, Obstacles              []string
	Volumes                        []model.Volume
	Processes                      []model.Process
}

func traitsOf(pod *facts.Pod, template []byte) traits {
	w := pod.Workload
	like := traits{
		Kind: w.Kind, SCC: pod.Decision.SCC, Skipped: pod.Decision.Skipped, Template: template, Replicas: w.Replicas,
		NamespaceAssumed: w.NamespaceAssumed, PlatformsOwn: workload.IsPlatformOwn(w.Namespace), Allocation: pod.Allocation, Volumes: pod.Volumes(),
	}
	if project := pod.Inputs.Policy.Namespace(w.Namespace); project != nil {
		like.Labels, like.Annotations = project.Labels, project.Annotations
	}
	// An account that a grant makes has only what the namespace's groups have.
	for _, holder := range []scc.Subject{accountOf(w), {Groups: accountOf(w).Groups}} {
		for _, grant := range pod.Inputs.Policy.Grants(w.Namespace, holder) {
			like.Usable = append(like.Usable, grant.SCC)
		}
		like.Usable = append(like.Usable, "")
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
