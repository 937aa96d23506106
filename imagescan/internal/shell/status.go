package shell

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// maxReasons bounds what one value or status remembers.
const maxReasons = 16

// status is how a statement ends.
type status struct {
	proc.Status
	wanted  []string // the variables that it found empty
	guessed bool
}

// reason is what a value or a branch rests on.
type reason struct {
	causes        []*proc.Denial
	dependsOnUser bool     // who the process is
	wanted        []string // variables that are empty
	guessed       bool     // an answer that reading could not give
}

func code(n int) status { return status{Status: proc.Status{Code: n}} }

func truth(ok bool) status {
	if ok {
		return code(0)
	}
	return code(1)
}

func (st status) reason() reason { return reason{st.Causes, st.DependsOnUser, st.wanted, st.guessed} }

// because adds to what decided the status.
func (st status) because(why reason) status {
	all := st.reason().and(why)
	st.Causes, st.DependsOnUser, st.wanted, st.guessed = all.causes, all.dependsOnUser, all.wanted, all.guessed
	return st
}

func (r reason) and(other reason) reason {
	return reason{join(r.causes, other.causes), r.dependsOnUser || other.dependsOnUser, join(r.wanted, other.wanted), r.guessed || other.guessed}
}

// indirect keeps the denials alone, as ones that were tolerated and may matter later.
func (r reason) indirect() reason {
	var causes []*proc.Denial
	for _, cause := range r.causes {
		if cause.Fault.Kind != "" {
			causes = append(causes, cause.Indirectly())
		}
	}
	return reason{causes: causes}
}

func join[T comparable](a, b []T) []T {
	for _, item := range b {
		if len(a) < maxReasons && !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

// try runs a part of the shell that can fail by itself, such as a builtin.
func (s *shell) try(part proc.Program) status {
	guesses := s.p.Guesses()
	st := s.p.Try(part)
	return status{Status: st, guessed: s.p.Guesses() > guesses}
}

// decide settles a status that is only presumed.
func (s *shell) decide(st status) status {
	if st.Unsure {
		if st.Unsure, st.guessed = false, true; !s.p.Either("", true) {
			st.Code = 1
		}
	}
	return st
}

// quit ends the shell with a failure. If no denial is behind it, the failure is
// the script's own: a fault where it rests on who the process is, and otherwise
// no finding. Either is waived in the next run, which then goes on from here as
// if the variables that were missed had been set.
func (s *shell) quit(st status) status { return s.end(st, proc.Incidental) }

func (s *shell) end(st status, how proc.Ending) status {
	if slices.ContainsFunc(st.Causes, func(d *proc.Denial) bool { return !d.Indirect }) {
		s.flow = exiting
		return st
	}
	if st.guessed {
		how = proc.Guessed
	} else if len(st.wanted) > 0 {
		how = proc.Incidental
	}
	err := s.p.GiveUp(how)
	if st.DependsOnUser && !st.guessed {
		action := "pass its own check of the user, who is " + s.p.Accounts().UserName(s.p.UID())
		err = s.p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: action, Log: s.p.LastMessage()})
	}
	if err == nil {
		for _, name := range st.wanted {
			if s.value(name) == "" && !st.DependsOnUser {
				s.store(name, variable{set: true, value: proc.Unknown, exported: true})
			}
		}
		return status{}
	}
	if len(st.Causes) == 0 {
		st.Causes = []*proc.Denial{proc.Cause(err)}
	}
	s.flow = exiting
	return st
}

// abort is an error that ends any shell that is not interactive. It reports whether the shell goes on.
func (s *shell) abort(wanted ...string) bool {
	st := code(1)
	st.wanted = wanted
	if st = s.quit(st); s.flow == exiting {
		s.last = st
	}
	return s.flow != exiting
}
