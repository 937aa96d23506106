package facts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/workload"
)

// Live is what a cluster shows of a workload's real pods, set against the prediction.
type Live struct {
	Refusal *workload.Refusal
	// Refused is what its message means, if an SCC or Pod Security is the cause.
	Refused  []diagnose.Reason
	Failures []Failure
	// Ready is a pod that works as the identity that is predicted, and Contradicted has the containers that were predicted not to.
	Ready        *workload.AdmittedPod
	Contradicted []string
	NoEvents     string
}

// Failure is a failing container, with what its status and logs mean.
type Failure struct {
	workload.Failure
	diagnose.Crash
	// AsJudged is true if its pod has the present template, and the SCC and UIDs that are predicted.
	AsJudged bool
	// OtherIdentity is true if its pod has the present template, and another SCC or UID than the cluster's own policy is predicted to give.
	OtherIdentity bool
	// Refused is why the node would not create it.
	Refused []diagnose.Reason
	// Unexplained are those of the Denials that are no fault of the pod as it was scanned.
	Unexplained []Unexplained
}

// ExplainLive is Explain, with what the cluster shows as evidence. A denial in a log becomes an input, so remedies are
// judged against it. supposed says that the policy is not the cluster's own, so that the cluster's refusal does not count.
func ExplainLive(w *workload.Workload, inputs Inputs, supposed bool) *Pod {
	return withStatus(Explain, w, inputs, supposed)
}

// GatherLive is to ExplainLive as Gather is to Explain.
func GatherLive(w *workload.Workload, inputs Inputs, supposed bool) *Pod {
	return withStatus(Gather, w, inputs, supposed)
}

func withStatus(predict func(*workload.Workload, Inputs) *Pod, w *workload.Workload, inputs Inputs, supposed bool) *Pod {
	pod, status := predict(w, inputs), &w.Observed.Status
	live, changed := Live{}, false
	if !supposed && !pod.isLeaving() {
		if live.NoEvents, live.Refusal = status.NoEvents, status.Refusal; live.Refusal != nil {
			live.Refused = reasonsAt(status.Refusal.Message, diagnose.Admission, diagnose.PodSecurity)
		}
	}
	for _, seen := range status.Failures {
		failure := readFailure(seen, pod.Container(seen.Container))
		failure.AsJudged = !seen.Outdated && pod.runsAs(seen.Pod)
		failure.OtherIdentity = !seen.Outdated && !failure.AsJudged && !supposed && !pod.isLeaving()
		if c := pod.Container(seen.Container); c != nil && c.Trace != nil && len(failure.Denials) > 0 && !seen.OtherProgram {
			pod.Inputs, failure.Unexplained = pod.WithDenials(c, failure.Denials)
			changed = true
		} else {
			for _, denial := range failure.Denials {
				failure.Unexplained = append(failure.Unexplained, Unexplained{Denial: denial})
			}
		}
		live.Failures = append(live.Failures, failure)
	}
	if status.Ready != nil && pod.runsAs(*status.Ready) && len(live.Failures) == 0 {
		live.Ready, live.Contradicted = status.Ready, pod.doubtFaults(status.Ready.Name)
	}
	if changed || len(live.Contradicted) > 0 {
		pod = predict(w, pod.Inputs)
	}
	pod.Live = live
	return pod
}

// isLeaving reports whether the pod is on a cluster with no SCCs, whose admission says nothing of OpenShift's.
func (p *Pod) isLeaving() bool {
	cluster := workload.ClusterOf(p.Workload)
	return cluster != nil && cluster.Leaving
}

// runsAs reports whether a real pod has the SCC and the UIDs that are predicted.
func (p *Pod) runsAs(running workload.AdmittedPod) bool {
	return !p.isLeaving() && p.Decision.Admitted && cmp.Or(running.SCC, p.Decision.SCC) == p.Decision.SCC && !slices.ContainsFunc(p.Containers, func(c *Container) bool {
		uid, given := running.UIDs[c.Name]
		return given && c.Process.UID != nil && uid != *c.Process.UID && !p.Allocation.Assumed
	})
}

// readFailure goes by the first text that names a cause: the status, then the log of the run that failed, then the other. c may be nil.
func readFailure(seen workload.Failure, c *Container) Failure {
	failure := Failure{Failure: seen}
	if seen.Trouble == workload.NotCreated {
		failure.Refused = reasonsAt(seen.Message, diagnose.Creation)
	}
	for _, text := range slices.Concat([]string{seen.Message}, seen.Logs) {
		crash := diagnose.ReadCrash(text)
		crash.Denials = slices.DeleteFunc(crash.Denials, c.goesPast)
		named := len(crash.Denials) > 0 || crash.OtherCause || crash.Suspect
		if named || failure.LastWords == "" {
			failure.Crash = crash
		}
		if named {
			break
		}
	}
	failure.Suspect = failure.Suspect && seen.Trouble == workload.Crashed
	switch {
	case seen.Container == "", seen.Trouble == workload.NotPulled, len(failure.Refused) > 0: // a registry or a volume's server refuses the node, and not the UID
		failure.Denials = nil
	case seen.Trouble == workload.NotReady, seen.Trouble == workload.Killed:
		for i := range failure.Denials {
			failure.Denials[i].Doubt = cmp.Or(failure.Denials[i].Doubt, "it logs this, and does not exit")
		}
	}
	return failure
}

// goesPast reports whether the container's script is known to go on after a denial, as its log does.
func (c *Container) goesPast(denial diagnose.Denial) bool {
	return c != nil && c.Trace != nil && denial.LinesAfter > 0 && slices.ContainsFunc(c.Trace.Unchecked, denial.Same)
}

func reasonsAt(message string, stages ...diagnose.Stage) (reasons []diagnose.Reason) {
	for _, diagnosis := range diagnose.Read(message) {
		if slices.Contains(stages, diagnosis.Stage) {
			reasons = append(reasons, diagnosis.Reasons...)
		}
	}
	return reasons
}

// doubtFaults records in the inputs that a pod is ready despite the faults that should have stopped it, and returns their containers.
func (p *Pod) doubtFaults(ready string) (containers []string) {
	observed := map[string]Observation{}
	maps.Copy(observed, p.Inputs.Observed)
	for _, c := range p.Containers {
		o := observed[c.Name]
		o.Doubted = nil
		for _, fault := range c.Faults() {
			if fault.Doubt == "" && fault.Consequence == "" && !fault.Logged && c.Run == nil {
				fault.Doubt = "pod " + ready + " is running and ready"
				o.Doubted = append(o.Doubted, fault)
			}
		}
		if len(o.Doubted) > 0 {
			observed[c.Name], containers = o, append(containers, c.Name)
			p.Inputs.Observed = observed
		}
	}
	return containers
}

// Denied reports whether the cluster shows for certain that this very pod is refused, or is stopped by a denial.
func (l Live) Denied() bool {
	return len(l.Refused) > 0 || slices.ContainsFunc(l.Failures, func(f Failure) bool { return f.AsJudged && f.IsDenied() })
}

// IsDenied reports whether it is certain that a denial stops the container.
func (f Failure) IsDenied() bool {
	return len(f.Refused) > 0 || f.State == workload.SysctlForbidden || slices.ContainsFunc(f.Denials, func(d diagnose.Denial) bool { return d.Doubt == "" })
}

// IsUnseen reports whether the container fails for a cause that may be a denial, and that could not be read.
func (f Failure) IsUnseen() bool {
	mayBeDenied := f.Trouble == workload.Crashed || f.NoLog != ""
	return (f.AsJudged || f.OtherIdentity) && mayBeDenied && len(f.Denials) == 0 && !f.OtherCause && !f.Suspect && (f.LastWords == "" || len(f.Logs) == 0)
}
