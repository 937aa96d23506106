package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// site is a command of a script, as it was last run.
type site struct {
	script   *script
	stmt     *syntax.Stmt
	pipeline *syntax.Stmt // that it is a part of, if any
	argv     []string
	starts   []int  // where each word begins in argv
	self     string // $0
	bash     bool
	hasID    bool
	uid      uint32
	origin   *site // the set -- that put a change of user into "$@"
}

// remember notes a command that a repair may have to guard.
func (s *shell) remember(st *syntax.Stmt, argv []string, starts []int) {
	if len(argv) == 0 || s.script.derived || s.p.Building() || len(st.Redirs) == 0 && !runsText(argv) && !slices.ContainsFunc(argv, command.NeedsRoot) {
		return
	}
	_, err := s.p.LookPath("id")
	here := site{s.script, st, s.pipeline, argv, starts, s.name, s.bash, err == nil, s.p.UID(), s.replaced}
	if argv[0] == "set" {
		s.replaced = &here
		return
	}
	s.sites[s.script.step(st)] = here
}

// edit replaces a range of a script's bytes. It never adds a line, so that line
// numbers stay good from one repair to the next.
type edit struct {
	script   *script
	from, to int
	text     string
	summary  string
	needs    []model.Change // what the image must have for the new text to work

	// For a guard: the test, and the command that runs where it fails, if any.
	condition, otherwise string
}

// Repair offers, for each fault that a script's need of root explains, the edit
// that runs the step only where it can work. argv is the container's command.
func (in *Interpreter) Repair(faults []model.Fault, argv []string) {
	edits := make([]*edit, len(faults))
	for i, fault := range faults {
		if at, ok := in.siteOf(fault); ok {
			var kinds []model.FaultKind
			for _, other := range faults {
				if there, ok := in.siteOf(other); ok && there.stmt == at.stmt {
					kinds = append(kinds, other.Kind)
				}
			}
			edits[i] = at.edit(fault, kinds)
		}
		if !edits[i].canBeMade(argv) {
			edits[i] = in.switchInText(fault)
		}
	}
	for i, e := range edits {
		if e.canBeMade(argv) {
			faults[i].Repairs = append(faults[i].Repairs, e.repair(edits))
		}
		faults[i].Repairs = append(faults[i].Repairs, moveMarker(faults[i])...)
	}
}

// canBeMade reports whether the edit is to a file, or to an argument of the container's command.
func (e *edit) canBeMade(argv []string) bool {
	return e != nil && (e.script.file != "" || slices.Contains(argv, e.script.text))
}

func (in *Interpreter) siteOf(fault model.Fault) (site, bool) {
	if len(fault.Steps) == 0 {
		return site{}, false
	}
	at, ok := in.sites[fault.Steps[len(fault.Steps)-1]]
	return at, ok
}

// repair turns an edit into whole lines. Other edits to those lines are made
// too, so that all their faults offer the same change and none conflict.
func (e *edit) repair(all []*edit) model.Repair {
	text := e.script.text
	if e.script.file == "" {
		text += "\n"
	}
	from, to := e.from, e.to
	var together []*edit
	for grown := true; grown; {
		grown, from = false, strings.LastIndexByte(text[:from], '\n')+1
		if end := strings.IndexByte(text[to-1:], '\n'); end >= 0 {
			to += end
		} else {
			to = len(text)
		}
		for _, other := range all {
			if other != nil && other.script == e.script && other.from < to && other.to > from && !slices.Contains(together, other) {
				together, from, to, grown = append(together, other), min(from, other.from), max(to, other.to), true
			}
		}
	}
	slices.SortFunc(together, func(a, b *edit) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var edited strings.Builder
	var summaries []string
	var needs []model.Change
	at := from
	for _, one := range together {
		if one.from >= at {
			edited.WriteString(text[at:one.from] + one.text)
			needs = append(needs, one.needs...)
			if at = one.to; !slices.Contains(summaries, one.summary) {
				summaries = append(summaries, one.summary)
			}
		}
	}
	change := model.Change{
		Op: model.OpReplaceLines, Path: e.script.file, Line: strings.Count(text[:from], "\n") + 1,
		Old: endLine(text[from:to]), New: endLine(edited.String() + text[at:to]),
	}
	if e.script.file == "" {
		change.Op, change.Value = model.OpReplaceScript, e.script.text
	}
	return model.Repair{Summary: strings.Join(summaries, "; "), Changes: append(needs, change)}
}

func endLine(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// edit finds the cure for a fault, given the kinds of all the faults of this command.
func (at site) edit(fault model.Fault, kinds []model.FaultKind) *edit {
	argv := at.argv
	if argv[0] == "exec" {
		argv = argv[1:]
	}
	drop, drops := command.ParseSwitch(argv)
	inner := argv
	if drops && !drop.Script {
		inner = argv[drop.Start:]
	}
	housekeeping := slices.ContainsFunc(kinds, isHousekeeping) && len(inner) > 0 && at.argv[0] != "exec" &&
		(command.OnlyHousekeeping(inner) || editsAccounts(fault, inner))
	switch {
	case isReadOnlyFile(fault) && fault.Actor == "cp":
		return at.forcedCopy()
	case isReadOnlyFile(fault) && fault.Blocker.UID == int64(at.uid):
		return at.writableFirst()
	case fault.Kind == model.FaultWrite && len(argv) > 0:
		return at.aroundEtc(fault, argv)
	case fault.Kind != model.FaultSwitchUser && !isHousekeeping(fault.Kind):
		return nil
	case housekeeping:
		return at.skip(path.Base(argv[0]), path.Base(inner[0]))
	case fault.Kind == model.FaultSwitchUser && fault.Actor == "start-stop-daemon":
		return at.plainDaemon()
	case fault.Kind == model.FaultSwitchUser:
		if i, drop, ok := command.FindSwitch(argv, fault.Actor); ok {
			return at.direct(argv[i:], drop)
		}
	case fault.Actor == "cp" && fault.Kind == model.FaultNotOwner:
		return at.plainCopy()
	case fault.Actor == "tar" && fault.Kind == model.FaultNotOwner:
		return at.tarWithoutTop()
	case len(argv) > 0 && path.Base(argv[0]) == "install":
		return at.plainInstall(fault)
	}
	return nil
}

func isHousekeeping(kind model.FaultKind) bool {
	return kind == model.FaultChown || kind == model.FaultNotOwner || kind == model.FaultAccounts
}

// editsAccounts recognises a line that is added to /etc/passwd by hand, which the runtime does itself.
func editsAccounts(fault model.Fault, argv []string) bool {
	return fault.Kind == model.FaultAccounts && slices.Contains([]string{"echo", "printf", "sed", "cat", "tee"}, path.Base(argv[0]))
}

// condition is the test for being able to run a command, in the script's own style.
func (at site) condition(name string) string {
	switch {
	case name == "sudo": // the image's own user is not root, and must keep using it
		return "sudo -n -l >/dev/null 2>&1"
	case at.bash && strings.Contains(at.script.text, "[[") && at.hasID:
		return `[[ "$(id -u)" == 0 ]]`
	case at.bash && !at.hasID:
		return `[ "$EUID" = 0 ]`
	case !at.hasID:
		return "[ -O / ]"
	}
	return `[ "$(id -u)" = 0 ]`
}

func (at site) guard(from, to syntax.Pos, name, otherwise, summary string) *edit {
	condition, otherwise := at.condition(name), strings.ReplaceAll(otherwise, "\\\n", "")
	guarded := at.replace(from, to, conditional(condition, at.script.slice(from, to), otherwise), summary)
	guarded.condition, guarded.otherwise = condition, otherwise
	return guarded
}

func conditional(condition, then, otherwise string) string {
	if otherwise == "" {
		return "if " + condition + "; then " + then + "; fi"
	}
	return "if " + condition + "; then " + then + "; else " + otherwise + "; fi"
}

func (at site) replace(from, to syntax.Pos, text, summary string) *edit {
	start := min(int(from.Offset()), len(at.script.text))
	return &edit{script: at.script, from: start, to: start + len(at.script.slice(from, to)), text: text, summary: summary}
}

// skip guards a whole command.
func (at site) skip(outer, name string) *edit {
	from, to, ok := at.extent()
	if !ok {
		return nil
	}
	return at.guard(from, to, outer, "", "run "+name+" only as root")
}

// extent spans a command with its redirections and the pipeline that feeds it.
func (at site) extent() (from, to syntax.Pos, ok bool) {
	first, last := at.stmt, at.stmt
	if at.pipeline != nil {
		if parts := pipelineParts(at.pipeline); parts[len(parts)-1] == at.stmt {
			first = parts[0]
		}
	}
	if first.Cmd == nil {
		return from, to, false
	}
	from, to = first.Cmd.Pos(), last.Cmd.End()
	for _, r := range slices.Concat(first.Redirs, last.Redirs) {
		if isHereDocument(r) { // its text follows the line, wherever the line ends
			if r.Word.End().After(to) {
				to = r.Word.End()
			}
		} else if r.End().After(to) {
			to = r.End()
		}
		if from.After(r.Pos()) {
			from = r.Pos()
		}
	}
	return from, to, true
}

func isHereDocument(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc }
