package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Unfold spells the guards that repairs have put on lines of their own as an author
// would: over several lines, and one for a run of commands. isNew picks lines by index.
func Unfold(text string, isNew func(int) bool) string {
	unit := "    "
	if found := firstIndent.FindStringSubmatch(text); found != nil {
		unit = found[1]
	}
	var out []string
	open := "" // the first line of a guard that the next command may join
	at, previous := 0, ""
	for _, line := range logicalLine.FindAllString(text, -1) {
		condition, then, otherwise, ok := parseGuard(line)
		ok = ok && isNew(at) && !continues.MatchString(previous)
		if at, previous = at+strings.Count(line, "\n"), line; !ok {
			out, open = append(out, line), ""
			continue
		}
		if !strings.ContainsAny(then, `"'`) { // in quotes, more indentation would be more text
			then = strings.ReplaceAll(then, " \\\n", " \\\n"+unit)
		}
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		head := indent + "if " + condition + "; then\n"
		if head == open && otherwise == "" {
			out = out[:len(out)-1]
		} else {
			out = append(out, head)
		}
		if out, open = append(out, indent+unit+then+"\n"), head; otherwise != "" {
			out, open = append(out, indent+"else\n", indent+unit+otherwise+"\n"), ""
		}
		out = append(out, indent+"fi\n")
	}
	return strings.Join(out, "")
}

var (
	firstIndent = lazy.Regexp(`(?m)^(?:[^\s#].*)?(?:then|do|\{|\bin)\n(\t| {2,4})\S`)
	logicalLine = lazy.Regexp(`(?:.*\\\n)*.*\n|(?s:.+)`)
	continues   = lazy.Regexp(`(&&|\|)\s*(#.*)?\n$`)
)

// parseGuard reads a line that holds nothing but what conditional spells.
func parseGuard(line string) (condition, then, otherwise string, ok bool) {
	parsed := parseAs(source{text: line}, syntax.LangBash)
	if parsed.err != nil || len(parsed.statements) != 1 {
		return "", "", "", false
	}
	clause, ok := parsed.statements[0].Cmd.(*syntax.IfClause)
	if !ok {
		return "", "", "", false
	}
	text := func(statements []*syntax.Stmt) string {
		if len(statements) == 0 {
			return ""
		}
		return strings.TrimSuffix(parsed.slice(statements[0].Pos(), statements[len(statements)-1].End()), ";")
	}
	if condition, then = text(clause.Cond), text(clause.Then); clause.Else != nil {
		otherwise = text(clause.Else.Then)
	}
	return condition, then, otherwise, strings.TrimLeft(line, " \t") == conditional(condition, then, otherwise)+"\n"
}
