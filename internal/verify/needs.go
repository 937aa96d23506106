package verify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// inferredNeed is something that the control did, and the fault that it would be here.
type inferredNeed struct {
	model.Need
	fault model.Fault
}

const maxInferredNeeds = 20

func (m *comparison) actor() string { return cmp.Or(m.c.Trace.Program, path.Base(m.c.Trace.Argv[0])) }

// controlNeeds lists what the control wrote or bound, and the admitted identity may not.
func (m *comparison) controlNeeds() []inferredNeed {
	var inferred []inferredNeed
	check := func(need model.Need) {
		need.Actor, need.Doubt = m.actor(), "it does so as its own user, and the run does not show that it has to"
		fault, denied := m.view.Check(need)
		if denied && len(inferred) < maxInferredNeeds && !slices.ContainsFunc(inferred, func(s inferredNeed) bool { return sameFix(s.fault, fault) }) {
			inferred = append(inferred, inferredNeed{need, fault})
		}
	}
	done := newCallSet(m.seen, false)
	for _, written := range m.control.writes {
		if !done.has(trace.Event{Op: trace.Write, Path: written.path}) {
			check(model.Need{Kind: model.FaultWrite, Path: m.inControlsHome(written.path), Directory: written.directory})
		}
	}
	for _, port := range m.control.ports {
		if !slices.Contains(m.seen.ports, port) && !hasFileCapabilities(m.view, m.c.Trace.Argv) {
			check(model.Need{Kind: model.FaultBind, Port: port})
		}
	}
	return inferred
}

// inControlsHome is inHome for a path of the control's. One that the two runs each looked for in their own HOME moves with it too.
func (m *comparison) inControlsHome(name string) string {
	rest, below := strings.CutPrefix(name, strings.TrimSuffix(m.control.home, "/")+"/")
	if below && slices.ContainsFunc(m.calls, func(call deniedCall) bool {
		return model.Within("~/"+rest, call.need.Path) && strings.HasPrefix(call.need.Path, "~/")
	}) {
		return "~/" + rest
	}
	return inHome(name, m.control.home)
}

// inHome spells a hidden entry of HOME so that it moves with HOME. Any other is
// as likely to be named outright.
func inHome(name, home string) string {
	if rest, ok := strings.CutPrefix(path.Clean(name), strings.TrimSuffix(home, "/")+"/."); ok && home != "" {
		return "~/." + rest
	}
	return name
}

// needOf turns a denial in the log into a need, and reports whether the model
// denies it too. If not, no edit could be judged to fix it.
func (m *comparison) needOf(denial diagnose.Denial) (model.Need, model.Fault, bool) {
	need := model.Need{
		Kind: denial.Kind, Actor: cmp.Or(denial.Actor, m.actor()), Path: m.locate(denial.Path), Directory: denial.Directory,
		Port: denial.Port, Capabilities: denial.Capabilities, Log: denial.Log,
	}
	kinds := []model.FaultKind{denial.Kind}
	switch {
	case denial.Kind == model.FaultReadOnly:
		kinds[0] = model.FaultWrite
	case denial.ReadOrWrite:
		kinds = m.waysToOpen(need.Path)
	case denial.Kind == model.FaultBind && need.Port == 0:
		if len(m.control.ports) > 0 {
			need.Port = slices.Min(m.control.ports)
		}
	case denial.Kind == model.FaultUserCheck:
		if need.UID = m.control.uid; !m.control.Outcome.Works() && sameEnding(m.seen, m.control) {
			return need, model.Fault{}, false
		}
	}
	for _, need.Kind = range kinds {
		if !need.Kind.FixableWithoutGrant() || need.Kind == model.FaultFileCapability {
			need.Action = denial.Action
		} else if need.Path == "" && need.Kind != model.FaultBind && need.Kind != model.FaultNoAccount {
			break
		}
		if fault, denied := m.view.Check(need); denied && m.corroborates(need) {
			return need, fault, true
		}
	}
	return need, model.Fault{}, false
}

// corroborates reports whether more than a line of a log speaks for a path. An error also
// names the source file that raised it, and other words that only look like a path.
func (m *comparison) corroborates(need model.Need) bool {
	if need.Kind != model.FaultWrite && need.Kind != model.FaultRead {
		return true
	}
	name := need.Path
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = path.Join(m.seen.home, rest)
	}
	file, missing := m.view.Stat(name)
	exists := missing == nil && file.Type != model.Directory
	related := func(name string) bool {
		other, _ := m.view.Stat(name) // a missing entry has a path too
		return model.Within(other.Path, file.Path) || !exists && model.Within(file.Path, other.Path) && other.Type != model.Directory
	}
	switch {
	case slices.ContainsFunc(m.seen.events, func(e trace.Event) bool { return e.Denied() && e.Path != "" && related(e.Path) }):
		return true
	case need.Kind == model.FaultWrite && slices.ContainsFunc(m.control.writes, func(w write) bool { return related(w.path) }):
		return true
	}
	return !m.seen.whole() && (!exists || need.Kind == model.FaultRead)
}

// waysToOpen lists what a bare "permission denied" on a path may have been, likeliest first.
func (m *comparison) waysToOpen(name string) []model.FaultKind {
	const cannotExecute = 126 // a shell's exit status
	file, err := m.view.Stat(name)
	switch {
	case err != nil || slices.ContainsFunc(m.control.writes, func(w write) bool { return w.path == file.Path }):
		return []model.FaultKind{model.FaultWrite}
	case m.seen.status == cannotExecute:
		return []model.FaultKind{model.FaultExecute}
	}
	return []model.FaultKind{model.FaultRead, model.FaultWrite}
}

// locate places a path from a log. A program may have changed directory, so a
// relative one is first looked for among what the control wrote.
func (m *comparison) locate(name string) string {
	if name == "" || path.IsAbs(name) {
		return inHome(name, m.seen.home)
	}
	first, _, _ := strings.Cut(path.Clean(name), "/")
	here, _ := m.view.Stat(name) // it need not exist
	for _, written := range m.control.writes {
		if path.Base(written.path) == first && !model.Within(here.Path, written.path) {
			return path.Join(path.Dir(written.path), name)
		}
	}
	return name
}
