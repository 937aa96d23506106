package scc

import (
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
)

// Decision is what admission does with a pod.
type Decision struct {
	Admitted bool
	SCC      string // empty if the pod is refused, or skips SCCs
	Pin      string // the SCC that the pod requires, where the release honours that

	// Skipped says why no SCC applies to an admitted pod.
	Skipped string
	// Refusal says why the pod is refused, where no violation does: a pin that
	// cannot be honoured, or a namespace that admits nothing.
	Refusal string

	// Contexts are as admission leaves them; for a refused pod, as they were written.
	Contexts
	// Injected are the containers that webhooks add. Each has a security context, in the same state as Contexts.
	Injected []corev1.Container

	// Candidates holds every SCC in admission order, whatever the pin. Only Explain fills it.
	Candidates []Candidate
}

// Contexts are a pod's security contexts. They share memory with the request.
type Contexts struct {
	Pod        corev1.PodSecurityContext
	Containers []corev1.SecurityContext // in the pod's order, init containers first
}

// Written returns a pod's security contexts as its author wrote them. Their
// fields may be replaced, though not written through.
func Written(spec *corev1.PodSpec) Contexts {
	contexts := Contexts{Containers: make([]corev1.SecurityContext, 0, len(spec.InitContainers)+len(spec.Containers))}
	if spec.SecurityContext != nil {
		contexts.Pod = *spec.SecurityContext
	}
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			var context corev1.SecurityContext
			if own := list[i].SecurityContext; own != nil {
				context = *own
			}
			contexts.Containers = append(contexts.Containers, context)
		}
	}
	return contexts
}

// Candidate is how one SCC meets a pod.
type Candidate struct {
	SCC        string
	Priority   int32
	Grants     []Grant
	Violations []Violation
}

// Usable reports whether the pod's account or its creator may use the SCC.
func (c Candidate) Usable() bool { return len(c.Grants) > 0 }

// Fits reports whether the SCC accepts the pod.
func (c Candidate) Fits() bool { return len(c.Violations) == 0 }

// Admit decides on a pod: the first usable SCC that accepts it wins.
func (p *Policy) Admit(request Request) Decision { return p.decide(request, explained{}) }

// Explain is Admit with every SCC tried, usable or not, and listed in Candidates.
func (p *Policy) Explain(request Request) Decision { return p.decide(request, explained{all: true}) }

// Try returns one of Explain's Candidates, without trying the others. It is zero where Explain lists no SCC of that name.
func (p *Policy) Try(request Request, name string) Candidate {
	if listed := p.decide(request, explained{only: name}).Candidates; len(listed) > 0 {
		return listed[0]
	}
	return Candidate{}
}

// explained says which SCCs a decision lists.
type explained struct {
	all  bool
	only string
}

func (p *Policy) decide(request Request, explain explained) Decision {
	if request.Webhooks == nil {
		return p.decideOnce(request, nil, explain)
	}
	written, first := Written(&request.Template.Spec), p.decideOnce(request, nil, explained{})
	request.Template = first.fill(request.Template)
	allocation, _ := p.Allocation(request.Namespace) // the decision has the error
	injected, err := request.Webhooks(request.Template, allocation)
	decision := p.decideOnce(request, injected, explain)
	if err != nil && first.Admitted {
		decision.Admitted, decision.SCC, decision.Refusal = false, "", err.Error()
	}
	if !decision.Admitted {
		decision.Contexts = written
	}
	return decision
}

// fill returns a copy of a pod that has these contexts.
func (c Contexts) fill(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	filled := *template
	spec := &filled.Spec
	all := withContexts(slices.Concat(spec.InitContainers, spec.Containers), c.Containers)
	spec.SecurityContext, spec.InitContainers, spec.Containers = &c.Pod, all[:len(spec.InitContainers)], all[len(spec.InitContainers):]
	return &filled
}

func withContexts(containers []corev1.Container, contexts []corev1.SecurityContext) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		containers[i].SecurityContext = &contexts[i]
	}
	return containers
}

func (p *Policy) decideOnce(request Request, injected []corev1.Container, explain explained) Decision {
	allocation, unallocated := p.Allocation(request.Namespace)
	seen := p.podOf(request, injected, allocation)
	decision := Decision{Contexts: Written(&request.Template.Spec), Skipped: p.skips(request)}
	decision.Injected = withContexts(injected, Written(&corev1.PodSpec{Containers: injected}).Containers)
	if decision.Skipped != "" {
		decision.Admitted = true
		return decision
	}
	if unallocated != nil {
		decision.Refusal = fmt.Sprintf("namespace %s admits no pod: %v", request.Namespace, unallocated)
		return decision
	}
	if p.release.HonoursPin() {
		decision.Pin = request.Template.Annotations[securityv1.RequiredSCCAnnotation]
	}

	account := AccountName(&request.Template.Spec)
	grants := p.Grants(request.Namespace, Account(request.Namespace, account), request.Creator)
	for _, s := range p.bearing(grants, decision.Pin, explain) {
		candidate := Candidate{SCC: s.Name, Priority: s.priority(), Grants: grantsOf(s.Name, grants)}
		pinned := s.Name == decision.Pin
		if pinned && !candidate.Usable() {
			decision.Refusal = fmt.Sprintf("the pod requires SCC %s, which service account %s may not use", s.Name, account)
		}
		eligible := !decision.Admitted && candidate.Usable() && (decision.Pin == "" || pinned)
		listed := explain.all || s.Name == explain.only && s.Name != ""
		if !eligible && !listed {
			continue
		}
		tried := try(s, seen)
		candidate.Violations = tried.violations
		if eligible && candidate.Fits() {
			own := len(tried.Containers) - len(injected)
			decision.Admitted, decision.SCC, decision.Injected = true, s.Name, withContexts(injected, tried.Containers[own:])
			decision.Contexts = Contexts{tried.Pod, tried.Containers[:own]}
		}
		if listed {
			decision.Candidates = append(decision.Candidates, candidate)
		}
	}
	if decision.Pin != "" && p.SCC(decision.Pin) == nil {
		decision.Refusal = fmt.Sprintf("the pod requires SCC %s, which does not exist", decision.Pin)
	}
	return decision
}

// bearing returns the SCCs that a decision must look at, in admission order.
func (p *Policy) bearing(grants []Grant, pin string, explain explained) []*stored {
	if explain.all {
		return p.sccs.all
	}
	names := []string{pin, explain.only}
	for i := range grants {
		names = append(names, grants[i].SCC)
	}
	return p.sccs.named(names)
}

func grantsOf(scc string, all []Grant) []Grant {
	var grants []Grant
	for i := range all {
		if all[i].SCC == scc {
			grants = append(grants, all[i])
		}
	}
	return grants
}

var exemptNamespaces = []string{"default", "kube-system", "kube-public", "openshift", "openshift-infra", "openshift-node"}

const runLevelLabel = "openshift.io/run-level"

func (p *Policy) skips(request Request) string {
	if os := request.Template.Spec.OS; os != nil && os.Name == corev1.Windows {
		return "Windows pods skip SCC admission"
	}
	if request.Ordinary || !p.release.AtLeast(4, 0) {
		return ""
	}
	if slices.Contains(exemptNamespaces, request.Namespace) {
		return fmt.Sprintf("namespace %s skips SCC admission", request.Namespace)
	}
	if namespace := p.Namespace(request.Namespace); namespace != nil {
		if level := namespace.Labels[runLevelLabel]; level == "0" || level == "1" {
			return fmt.Sprintf("namespace %s skips SCC admission, being labelled %s=%s", request.Namespace, runLevelLabel, level)
		}
	}
	return ""
}
