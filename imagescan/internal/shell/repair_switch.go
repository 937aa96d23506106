package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

func onlyWhereItCanSwitch(name string) string {
	return "use " + name + " only where it can switch user, and run the command directly otherwise"
}

// direct runs a command through gosu or its kin where that can work, and by itself elsewhere.
func (at site) direct(argv []string, drop command.Switch) *edit {
	call, name := at.stmt.Cmd.(*syntax.CallExpr), path.Base(argv[0])
	summary := onlyWhereItCanSwitch(name)
	skipped := len(at.argv) - len(argv)
	wrapper, inner := slices.Index(at.starts, skipped), slices.Index(at.starts, skipped+drop.Start)
	shell := "sh"
	if at.bash {
		shell = "bash"
	}
	shell = cmp.Or(drop.Shell, shell)
	if drop.Script && wrapper >= 0 && drop.Arguments == 0 && slices.ContainsFunc(at.stmt.Redirs, isHereDocument) && !slices.Contains(argv, "-c") {
		return at.guard(call.Pos(), call.End(), name, at.script.slice(call.Pos(), call.Args[wrapper].Pos())+shell, summary)
	}
	if drop.Start >= len(argv) || wrapper < 0 || inner < 0 {
		if at.origin != nil && slices.Contains(at.origin.argv, argv[0]) {
			return at.origin.guard(at.origin.stmt.Cmd.Pos(), at.origin.stmt.Cmd.End(), name, "", summary)
		}
		return nil
	}
	if !drop.Script && path.Base(argv[drop.Start]) == path.Base(at.self) { // the script runs itself again
		return at.guard(call.Pos(), call.End(), name, "", summary)
	}
	rest := at.script.slice(call.Args[inner].Pos(), call.End())
	if drop.Script {
		rest = shell + " -c " + at.script.slice(call.Args[inner].Pos(), call.Args[inner].End())
		if more := slices.Index(at.starts, skipped+drop.Arguments); drop.Arguments > 0 && more >= 0 {
			rest += " " + at.script.slice(call.Args[more].Pos(), call.End())
		}
	}
	return at.guard(call.Pos(), call.End(), name, at.script.slice(call.Pos(), call.Args[wrapper].Pos())+rest, summary)
}

// plainDaemon starts a server without --chuid. The rest of start-stop-daemon works for anyone.
func (at site) plainDaemon() *edit {
	words := at.words()
	i := slices.IndexFunc(words, func(word string) bool { return word == "-c" || strings.HasPrefix(word, "--chuid") })
	if i < 0 || i == len(words)-1 && !strings.Contains(words[i], "=") || slices.Contains(words[:i], "--") {
		return nil
	}
	if !strings.Contains(words[i], "=") {
		words = slices.Delete(words, i+1, i+2)
	}
	call := at.stmt.Cmd.(*syntax.CallExpr)
	plain := at.script.slice(call.Pos(), call.Args[0].Pos()) + strings.Join(slices.Delete(words, i, i+1), " ")
	return at.guard(call.Pos(), call.End(), "start-stop-daemon", plain, "let start-stop-daemon switch user only as root")
}

// runsText reports whether a command has the shell read one of its arguments.
func runsText(argv []string) bool {
	i := slices.Index(argv, "-c")
	return argv[0] == "eval" || i > 0 && proc.IsShell(path.Base(argv[i-1]))
}

// switchInText cures a change of user inside the text of an eval or an sh -c, where
// the command that holds the text spells it out.
func (in *Interpreter) switchInText(fault model.Fault) *edit {
	if fault.Kind != model.FaultSwitchUser {
		return nil
	}
	for _, step := range slices.Backward(fault.Steps) {
		if at, ok := in.sites[step]; ok && runsText(at.argv) {
			from, to := at.stmt.Cmd.Pos(), at.stmt.Cmd.End()
			if plain, ok := withoutSwitch(at.script.slice(from, to), fault.Actor); ok {
				return at.guard(from, to, fault.Actor, plain, onlyWhereItCanSwitch(fault.Actor))
			}
		}
	}
	return nil
}

// withoutSwitch cuts a program such as gosu, and its own arguments, out of one line of
// source. It declines where that would upset the quoting.
func withoutSwitch(text, name string) (string, bool) {
	text = strings.ReplaceAll(text, "\\\n", "")
	found := regexp.MustCompile(`[\s"';&|(]((/[\w./-]*/)?`+regexp.QuoteMeta(name)+`)\s`).FindAllStringSubmatchIndex(text, -1)
	if len(found) != 1 || strings.Contains(text, "\n") {
		return "", false
	}
	start := found[0][2]
	words := strings.Fields(text[start:])
	drop, ok := command.ParseSwitch(words)
	if !ok || drop.Script || drop.Start >= len(words) {
		return "", false
	}
	rest := text[start:]
	for _, word := range words[:drop.Start] {
		if strings.ContainsAny(word, "(`;&|") || strings.Count(word, `"`)%2 != 0 || strings.Count(word, "'")%2 != 0 {
			return "", false
		}
		rest = strings.TrimLeft(strings.TrimPrefix(rest, word), " \t")
	}
	return text[:start] + rest, true
}
