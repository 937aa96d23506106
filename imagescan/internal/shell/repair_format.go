package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unfold spells the guards that repairs have put on lines of their own as an author
// would: over several lines, and one for a run of commands. isNew picks lines by index.
func Unfold(text string, isNew func(int) bool) string {
	lines := slices.Collect(strings.Lines(text))
	unit := "    "
	if found := firstIndent.FindStringSubmatch(text); found != nil {
		unit = found[1]
	}
	var out []string
	open := "" // the first line of a guard that the next command may join
	for i, line := range lines {
		condition, then, otherwise, ok := parseGuard(line)
		if !ok || !isNew(i) || i > 0 && continues.MatchString(lines[i-1]) {
			out, open = append(out, line), ""
			continue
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
	firstIndent = regexp.MustCompile(`(?m)^(?:[^\s#].*)?(?:then|do|\{|\bin)\n(\t| {2,4})\S`)
	continues   = regexp.MustCompile(`(\\|&&|\|)\s*(#.*)?\n$`)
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
