package command

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// awkProgram is the one shape of program that is followed: an optional /pattern/
// or $1 == "text", and a print of fields and strings.
var (
	awkProgram = lazy.Regexp(`^\s*(?:/((?:[^/\\]|\\.)*)/|\$(\d+)\s*==\s*"([^"]*)")?\s*` +
		`\{\s*print((?:\s*(?:\$\d+|\$NF|"[^"]*"|,))*)\s*(;\s*exit)?\s*;?\s*\}\s*$`)
	awkCommand = lazy.Regexp(`system\(|print[^;}]*\|`)
	awkTerm    = lazy.Regexp(`\$\d+|\$NF|"[^"]*"|,`)
)

func awk(p *proc.Process) {
	options, operands := ParseLeading(p.Args[1:], "Fvfi")
	if options.Has("f") {
		operands = append([]string{contents(p, options.Values("f"))}, operands...)
	}
	if len(operands) == 0 {
		return
	}
	if options.Value("i") == "inplace" {
		for _, file := range operands[1:] {
			replace(p, file, proc.Maybe)
		}
		return
	}
	parts, separator := awkProgram.FindStringSubmatch(operands[0]), Unescape(options.Value("F"))
	var selected *regexp.Regexp
	if parts != nil {
		selected, _ = regexp.Compile(Expression(parts[1], true))
	}
	if selected == nil || len(separator) > 1 {
		query(p)
		if awkCommand.MatchString(operands[0]) || proc.Blank(operands[0]) {
			p.Blind(model.BlindProgram, "an awk program may run commands, and was not followed")
		}
		awkWrites(p, operands[0], options.Values("v"))
		if strings.Contains(operands[0], "exit") {
			p.MarkUnknownStatus()
		}
		return
	}
	for _, line := range lines(contents(p, operands[1:])) {
		record := awkRecord{line, strings.Fields(line)}
		if separator != "" && separator != " " {
			record.fields = strings.Split(line, separator)
		}
		if proc.Known(line) && (!selected.MatchString(line) || parts[2] != "" && record.term("$"+parts[2]) != parts[3]) {
			continue
		}
		terms := awkTerm.FindAllString(parts[4], -1)
		if len(terms) == 0 {
			terms = []string{"$0"}
		}
		for _, term := range terms {
			p.Print(record.term(term))
		}
		if p.Print("\n"); parts[5] != "" {
			return
		}
	}
}

type awkRecord struct {
	line   string
	fields []string
}

func (r awkRecord) term(term string) string {
	n, _ := strconv.Atoi(term[1:])
	if term == "$NF" {
		n = len(r.fields)
	}
	switch {
	case term == ",":
		return " "
	case term[0] == '"':
		return Unescape(term[1 : len(term)-1])
	case n == 0:
		return r.line
	case n <= len(r.fields):
		return r.fields[n-1]
	case !proc.Known(r.line):
		return proc.Maybe
	}
	return ""
}
