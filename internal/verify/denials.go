package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// deniedCall is a call that the admitted identity was denied, and the container's own user was not.
type deniedCall struct {
	trace.Event
	need model.Need
	// wanted is true if its own user did that very thing. Otherwise it was only a probe, or part of failing.
	wanted bool
	// replaced is true if the program then did something in its place.
	replaced bool
	effect   Effect
}

// deniedCalls compares the trace of an attempt with the control, which may have none or may not have been run.
func deniedCalls(seen, control attempt) []deniedCall {
	done, refused := newCallSet(control, false), newCallSet(control, true)
	for _, written := range control.writes {
		done.add(trace.Event{Op: trace.Write, Path: written.path})
	}
	for _, port := range control.ports {
		done.add(trace.Event{Op: trace.Bind, Port: port})
	}
	var calls []deniedCall
	for i, event := range seen.events {
		if !event.Denied() || incidental.MatchString(event.Path) || refused.has(event) && !done.has(event) {
			continue
		}
		call := deniedCall{Event: event, need: needOf(event, seen.home), wanted: done.covers(event)}
		if rest, below := strings.CutPrefix(event.Path, strings.TrimSuffix(seen.home, "/")+"/"); below && !done.has(event) && seen.home != control.home {
			atHome := event
			if atHome.Path = path.Join(control.home, rest); done.has(atHome) || !call.wanted && done.covers(atHome) {
				atHome.Path = "~/" + rest
				call.need, call.wanted = needOf(atHome, ""), true
			}
		}
		call.replaced = slices.ContainsFunc(seen.events[i+1:min(len(seen.events), i+1+nearbyCalls)], func(later trace.Event) bool { return replaces(later, event, done) })
		calls = append(calls, call)
	}
	return calls
}

// nearbyCalls is how far after a denial its fallback is looked for.
const nearbyCalls = 500

// replaces reports whether a later call does what a denied one was for: the same
// again, or the like somewhere that its own user had no need of.
func replaces(later, denied trace.Event, control callSet) bool {
	switch {
	case later.Denied() || later.Step != denied.Step || classOf(later) != classOf(denied) || later.Op == trace.TestWrite || incidental.MatchString(later.Path):
		return false
	case later.Path == denied.Path && later.Port == denied.Port:
		return true
	case later.Op == trace.Remove || control.has(later):
		return false
	case path.Base(later.Path) == path.Base(denied.Path): // any two ports, too
		return true
	}
	// A log that only this run writes is likelier to tell of the denial than to make up for it.
	return classOf(denied) == trace.Write && later.Program == denied.Program && !control.hasLike(later) &&
		(!logPath.MatchString(later.Path) || logPath.MatchString(denied.Path))
}

// classOf joins the operations of which one may stand for another.
func classOf(event trace.Event) trace.Op {
	switch event.Op {
	case trace.Remove, trace.Replace, trace.TestWrite:
		return trace.Write
	case trace.Look, trace.Enter, trace.Execute:
		return trace.Read
	}
	return event.Op
}

func changesFiles(event trace.Event) bool {
	return classOf(event) == trace.Write && event.Op != trace.TestWrite
}

// callSet is the calls of a run, for looking up by what they act on.
type callSet struct{ exact, below, shapes map[callKey]bool }

type callKey struct {
	class trace.Op
	path  string
	port  int
}

func keyOf(event trace.Event) callKey { return callKey{classOf(event), event.Path, event.Port} }

func newCallSet(a attempt, denied bool) callSet {
	set := callSet{map[callKey]bool{}, map[callKey]bool{}, map[callKey]bool{}}
	for _, event := range a.events {
		if event.Denied() == denied && (denied || event.Op != trace.TestWrite) {
			set.add(event)
		}
	}
	return set
}

func (s callSet) add(event trace.Event) {
	key := keyOf(event)
	s.exact[key], s.shapes[shapeOf(event)] = true, true
	for path.IsAbs(key.path) && key.path != "/" {
		key.path = path.Dir(key.path)
		s.below[key] = true
	}
}

// shapeOf is the same for two files whose names a program makes up: their directory and their extension.
func shapeOf(event trace.Event) callKey {
	extension := path.Ext(event.Path)
	if len(extension) > len(".json") {
		extension = ""
	}
	return callKey{class: classOf(event), path: varying.ReplaceAllString(path.Dir(event.Path), "0") + "/*" + extension}
}

func (s callSet) has(event trace.Event) bool { return s.exact[keyOf(event)] }

func (s callSet) hasLike(event trace.Event) bool { return s.shapes[shapeOf(event)] }

// covers reports whether the run did this, did so inside it, or wrote a file that differs only in a made-up name.
func (s callSet) covers(event trace.Event) bool {
	written := callKey{class: trace.Write, path: event.Path}
	return s.has(event) || s.below[keyOf(event)] || changesFiles(event) && s.hasLike(event) ||
		classOf(event) == trace.Read && event.Op != trace.Read && (s.exact[written] || s.below[written])
}

// These match the paths whose content a program can do without.
var (
	logPath       = lazy.Regexp(`(?i)/logs?(/|$)|[._](log|err|out)(\.\d+)?$`)
	cachePath     = lazy.Regexp(`(?i)cache|\.pyc$|_history$|/hsperfdata_|/\.npm(/|$)`)
	temporaryPath = lazy.Regexp(`(?i)\.(pid|lock)$|/(tmp|temp|pids?)(/|$)|^(/var)?/run/`)
)

// needOf is what a call needs of any identity.
func needOf(event trace.Event, home string) model.Need {
	need := model.Need{Kind: model.FaultWrite, Path: event.Path, Directory: event.Directory, Port: event.Port}
	if event.Program != "" {
		need.Actor = path.Base(event.Program)
	}
	switch op := event.Op; {
	case op == trace.Remove || op == trace.Replace:
		need.Path, need.Directory = path.Dir(event.Path), true
	case op == trace.Execute && event.Error == "EPERM":
		need.Kind, need.Action = model.FaultFileCapability, "run "+event.Path
	case op == trace.Execute || op == trace.Enter:
		need.Kind = model.FaultExecute
	case classOf(event) == trace.Read:
		need.Kind = model.FaultRead
	case op == trace.Bind:
		need.Kind = model.FaultBind
	case event.Error == "EROFS":
	case op == trace.Chmod:
		need.Kind, need.Action = model.FaultNotOwner, "change the mode or the times of "+event.Path
	case op == trace.Chown:
		need.Kind, need.Action, need.Capabilities = model.FaultChown, "change the owner of "+event.Path, []string{"CHOWN"}
	case op == trace.SwitchUser:
		need.Kind, need.Action, need.Capabilities = model.FaultSwitchUser, "switch user", []string{"SETGID", "SETUID"}
	case op == trace.Privileged:
		need.Kind, need.Action, need.Capabilities = model.FaultCapability, "call "+event.Call, []string{event.Capability}
	}
	need.Path = inHome(need.Path, home)
	return need
}

// causeAmong returns the position of the call that a run failed for in a step, or -1. It is the last
// that its own user makes, as the earlier ones were got past and the others are part of failing.
func causeAmong(calls []deniedCall, step int) int {
	cause, best := -1, 0
	for i, call := range calls {
		if !call.wanted || call.Step > step {
			continue
		}
		rank := 1
		for _, likelier := range []bool{!call.replaced, call.Step == step, !cachePath.MatchString(call.Path) || call.Step == 0} {
			if rank *= 2; likelier {
				rank++
			}
		}
		if rank >= best {
			cause, best = i, rank
		}
	}
	return cause
}
