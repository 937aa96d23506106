package proc

import "slices"

// Adopt makes a child's failure the program's own, and reports whether the child succeeded.
func (p *Process) Adopt(child Status) bool {
	p.status.Server = p.status.Server || child.Server
	p.status.DependsOnUser = p.status.DependsOnUser || child.DependsOnUser
	if !child.Failed() {
		return true
	}
	p.Exit(child.Code)
	for _, cause := range child.Causes {
		p.blame(cause)
	}
	return false
}

// Risk reports what made a child fail as a risk, for a program that outlives it.
func (p *Process) Risk(child Status, note Note) {
	if child.Failed() {
		for _, cause := range child.Causes {
			p.run.Risk(cause.Fault, note)
		}
	}
}

// Ignore says that nothing looks at a child's status. If the child is a server
// that failed, that is a fault all the same: definite if no other server runs.
func (p *Process) Ignore(child Status) {
	switch {
	case !child.Failed():
	case child.Server:
		p.run.failedServers = append(p.run.failedServers, child.Causes...)
	default:
		p.run.Ignored, p.run.tolerated = addOnce(p.run.Ignored, child.Causes), p.run.tolerated+len(child.Causes)
	}
}

// addOnce adds the denials that a list does not hold yet, so that a loop does not fill it.
func addOnce(list, denials []*Denial) []*Denial {
	for _, denial := range denials {
		if !slices.ContainsFunc(list, func(d *Denial) bool { return d.Key == denial.Key }) {
			list = append(list, denial)
		}
	}
	return list
}

// Handle says that a script looks at a child's status. If the child is a server
// that failed, that is a fault all the same, unless another server runs.
func (p *Process) Handle(child Status) {
	switch {
	case !child.Failed():
	case child.Server && len(p.run.handledServerFailures) < MaxFaults:
		p.run.handledServerFailures = append(p.run.handledServerFailures, child.Causes...)
	case !child.Server:
		p.run.Handled, p.run.tolerated = addOnce(p.run.Handled, child.Causes), p.run.tolerated+len(child.Causes)
	}
}

// Tolerated counts the denials that Ignore and Handle have seen so far, so that a loop can tell whether it is trying again.
func (p *Process) Tolerated() int { return p.run.tolerated }

// fatal lists the denials that keep the container from doing its work.
func (r *Run) fatal(status Status) []*Denial {
	if status.Failed() && len(status.Causes) > 0 {
		return status.Causes
	}
	var lost []*Denial
	causes := r.failedServers
	if !r.serving { // nothing took the place of a server that failed
		causes = slices.Concat(causes, r.handledServerFailures)
	}
	for _, cause := range causes {
		denial := cause.Indirectly()
		if (r.serving || r.outlived) && denial.Fault.Doubt == "" {
			denial.Fault.Doubt = "the container goes on without " + denial.Fault.Actor
		}
		lost = append(lost, denial)
	}
	return lost
}
