package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/fix"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// explain says which remedy each workload gets, or why it gets none.
func (f *fixing) explain(decisions []fix.Decision, amendments []*amendment) error {
	style := styleOf(f.terminal.err)
	style.Full = f.full || len(f.logs.files) > 0 // no scan can show what a log led to
	for _, d := range decisions {
		if d.WasSearched() {
			if err := report.WriteRemedy(f.terminal.err, &d.Result, withAmendments(d.Remedy, amendments), style); err != nil {
				return err
			}
		}
		if d.Unread != "" && d.Remedy == nil {
			f.say("no fix is chosen for %s, since something that it runs was not read: %s", d.Result.Title(), d.Unread)
		}
	}
	return nil
}

// show prints the changes themselves, which alone go to standard output.
func (f *fixing) show(s *scan.Scan, changes *edit.Changeset) error {
	out := f.terminal.out
	diffTo := out
	if (len(changes.Commands) > 0 || len(s.LiveNamespaces()) > 0) && changes.Stdin == nil { // standard output may be piped to a shell, which would run a diff
		diffTo = f.terminal.err
	}
	err := report.WriteDiff(diffTo, changes.Diff(), isScreen(diffTo), styleOf(diffTo))
	if changes.Stdin != nil {
		_, failure := out.Write(changes.Stdin.After)
		err = errors.Join(err, failure)
	}
	fmt.Fprint(out, printable.Text(changes.Instructions()))
	return err
}

func (f *fixing) conclude(s *scan.Scan, changes *edit.Changeset, broken []result.Problem, status result.Status) {
	for _, note := range changes.Notes {
		f.say("note: %s", note.Message)
	}
	for _, problem := range s.Inventory.Problems {
		f.say("not read: %s: %s", problem.Source, problem.Message)
	}
	for _, unseen := range s.Coverage().NotJudged {
		f.say("not judged: %s", report.WhyNotJudged(unseen))
	}
	for _, skipped := range changes.Skipped {
		if via := skipped.Source.Via; via != "" { // several renderings may hold the workload
			skipped.Message += " (" + via + ")"
		}
		f.say("not fixed: %s", skipped.Message)
	}
	for _, problem := range broken {
		f.say("not as promised: %s", strings.TrimPrefix(problem.Source.String()+": "+problem.Message, ": "))
	}
	switch files := report.Count(len(changes.Files), "file"); {
	case len(changes.Files) > 0 && f.write:
		f.say("Wrote %s.", files)
	case len(changes.Files) > 0:
		f.say("%s would change. Add --write to apply.", files)
	case !changes.Empty(), len(changes.Done) > 0 && len(f.amend) > 0:
	case status == result.Passed:
		f.say("No file needs to change.")
	default:
		f.say("No file was changed.")
	}
	if len(changes.Commands) > 0 && len(s.LiveNamespaces()) > 0 {
		f.say("Nothing in the cluster was changed. Review the commands, then paste them or pipe them to sh.")
	}
	if len(changes.Fragments) > 0 {
		f.say("The pod still needs the fragment above. To have it written, run fix on the workload's manifest.")
	}
}

// offerWaivers ends with the waiver for each workload that works, and has no remedy with less privilege.
// It also names each workload whose remedy will need one.
func (f *fixing) offerWaivers(decisions []fix.Decision) {
	var kept []result.Result
	for _, d := range decisions {
		if d.Remedy == nil && d.Unread == "" && !d.Result.Verdict.Blocks() && result.Choose(d.Result.Remedies, "") == nil {
			kept = append(kept, d.Result)
		}
		if d.Remedy == nil || d.Remedy.Grant == nil {
			continue
		}
		fixed := d.Result
		fixed.Privilege, fixed.Demands = d.Remedy.Privilege, []result.Demand{{Privilege: d.Remedy.Privilege}}
		if f.limit.objectsToPrivilege(fixed) {
			f.say("With this fix %s has privilege %s, so the gate will fail until that is waived. The next scan prints the waiver.", fixed.Title(), fixed.Privilege)
		}
	}
	for _, line := range report.WaiverLines(f.limit.privilegeGate(kept...)) {
		f.say("%s", line)
	}
}

func (f *fixing) say(format string, arguments ...any) {
	fmt.Fprintln(f.terminal.err, printable.Line(secret.Mask(fmt.Sprintf(format, arguments...))))
}
