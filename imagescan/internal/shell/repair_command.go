package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/quote"
)

// ExecForm is a container's command, and what its image has to guard it with.
type ExecForm struct {
	Argv            []string
	HasShell, HasID bool
}

// RepairCommand offers the repairs of a script for a command that has none. It
// spells the command as a line of shell, repairs that, and reads the result back.
func (in *Interpreter) RepairCommand(faults []model.Fault, form ExecForm) {
	for i, fault := range faults {
		argv := form.Argv[max(indexOfProgram(form.Argv, fault.Actor), 0):]
		if !in.isOwnCommand(fault, argv) {
			continue
		}
		at, ok := siteOfArguments(argv)
		if !ok {
			continue
		}
		at.hasID = form.HasID
		if e := at.edit(fault, []model.FaultKind{fault.Kind}); e != nil {
			faults[i].Repairs = append(faults[i].Repairs, e.inExecForm(fault, argv, form.HasShell)...)
		}
	}
}

// isOwnCommand reports whether the command itself is denied, even if an entrypoint runs it as "$@".
func (in *Interpreter) isOwnCommand(fault model.Fault, argv []string) bool {
	at, ok := in.siteOf(fault)
	return len(fault.Steps) == 1 || ok && len(at.argv) >= len(argv) && slices.Equal(at.argv[len(at.argv)-len(argv):], argv)
}

func siteOfArguments(argv []string) (site, bool) {
	parsed := parseAs(source{text: quote.Command(argv...)}, syntax.LangPOSIX)
	if len(parsed.statements) != 1 {
		return site{}, false
	}
	at := site{script: parsed, stmt: parsed.statements[0], argv: argv}
	for i := range argv {
		at.starts = append(at.starts, i)
	}
	call, ok := at.stmt.Cmd.(*syntax.CallExpr)
	return at, ok && len(call.Args) == len(argv)
}

// argumentsOf reads back a line that is one simple command. Words that are spelled as in argv keep their values.
func argumentsOf(text string, argv []string) ([]string, bool) {
	parsed := parseAs(source{text: text}, syntax.LangPOSIX)
	if len(parsed.statements) != 1 || len(parsed.statements[0].Redirs) > 0 {
		return nil, false
	}
	call, ok := parsed.statements[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0].Lit() == "export" {
		return nil, false
	}
	arguments := site{script: parsed, stmt: parsed.statements[0]}.words()
	for i, word := range arguments {
		if was := slices.IndexFunc(argv, func(argument string) bool { return quote.Word(argument) == word }); was >= 0 {
			arguments[i] = argv[was]
		}
	}
	return arguments, true
}

// inExecForm turns an edit to the line that spells argv into changes to argv. A guard
// takes a shell. Without one, what the guard runs for other users is run for root too.
func (e *edit) inExecForm(fault model.Fault, argv []string, hasShell bool) (repairs []model.Repair) {
	offer := func(summary string, old, replacement []string) {
		// Neither a control character nor a value that is not known can be written.
		if !strings.ContainsFunc(strings.Join(old, ""), func(r rune) bool { return !unicode.IsPrint(r) }) {
			repairs = append(repairs, model.Repair{Summary: summary, Changes: append(slices.Clip(e.needs), model.ReplaceArguments(old, replacement))})
		}
	}
	inShell := func(script string) []string { return []string{"/bin/sh", "-c", script, "sh"} }
	line := e.otherwise
	if e.condition == "" {
		line = e.script.text[:e.from] + e.text + e.script.text[e.to:]
	}
	edited, simple := argumentsOf(line, argv)
	old, replacement := withoutCommonEnd(argv, edited)
	switch {
	case simple && e.condition == "":
		offer(e.summary, old, replacement)
	case simple:
		if hasShell {
			offer(e.summary, old, inShell(conditional(e.condition, withRest(old), withRest(replacement))))
		}
		if fault.Kind != model.FaultSwitchUser && len(replacement) > 0 { // or the program would become root's
			old, replacement = withoutCommonStart(old, replacement)
			offer("run "+fault.Actor+" without setting owners", old, replacement)
		}
	case !hasShell:
	case line == "":
		offer(e.summary, argv[:1], inShell(conditional(e.condition, withRest(argv[:1]), "")))
	default:
		offer(e.summary, argv, []string{"/bin/sh", "-c", e.script.text[:e.from] + e.text + e.script.text[e.to:]})
	}
	return repairs
}

// withRest is a command whose last arguments stay outside the script, where the kubelet expands them as before.
func withRest(start []string) string {
	return strings.TrimSpace("exec "+quote.Command(start...)) + ` "$@"`
}

// withoutCommonEnd keeps at least one word of old, by which it can be found.
func withoutCommonEnd(old, edited []string) (_, _ []string) {
	for len(old) > 1 && len(edited) > 0 && old[len(old)-1] == edited[len(edited)-1] {
		old, edited = old[:len(old)-1], edited[:len(edited)-1]
	}
	return old, edited
}

// withoutCommonStart narrows a change to the options, which may be in args while the program is in command.
func withoutCommonStart(old, edited []string) (_, _ []string) {
	for len(old) > 1 && len(edited) > 0 && old[0] == edited[0] {
		old, edited = old[1:], edited[1:]
	}
	return old, edited
}
