package command

import (
	"regexp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

const (
	awkString = `"(?:[^"\\]|\\.)*"`
	// awkExpression runs to the end of its statement.
	awkExpression = `((?:` + awkString + `|[^";}\n])+)`
)

var (
	awkRedirect = lazy.Regexp(`\bprintf?\b(?:` + awkString + `|\((?:` + awkString + `|[^"()])*\)|[^";}\n>(])*>>?` + awkExpression)
	awkPart     = lazy.Regexp(`sprintf\(\s*` + awkString + `.*|ENVIRON\["\w+"\]|` + awkString + `|[$\w]+`)
)

// awkWrites makes the files that a program prints to. given holds the assignments of -v.
func awkWrites(p *proc.Process, program string, given []string) {
	for _, redirect := range awkRedirect.FindAllStringSubmatch(program, -1) {
		if file := awkValue(p, redirect[1], program, given, true); proc.KnownPrefix(file) != "" {
			need(p, p.WriteFile(file, proc.Maybe), "cannot redirect to")
		} else {
			p.Blind(model.BlindStep, "an awk program writes a file whose name is not known")
		}
	}
}

// awkValue joins the parts of an expression. With deeper, a variable stands for what the program first assigns to it.
func awkValue(p *proc.Process, expression, program string, given []string, deeper bool) string {
	var value strings.Builder
	for _, part := range awkPart.FindAllString(expression, -1) {
		text := proc.Unknown
		switch quoted := strings.Split(part, `"`); {
		case part[0] == '"':
			text = Unescape(part[1 : len(part)-1])
		case strings.HasPrefix(part, "ENVIRON["):
			text = p.Getenv(quoted[1])
		case len(quoted) > 1:
			text = conversion.ReplaceAllString(quoted[1], proc.Unknown)
		case deeper:
			if assigned := lazy.Regexp(`\b` + regexp.QuoteMeta(part) + `\s*=` + awkExpression).FindString(program); assigned != "" {
				text = awkValue(p, assigned[strings.IndexByte(assigned, '=')+1:], program, given, false)
			}
		}
		for _, pair := range given {
			if assigned, ok := strings.CutPrefix(pair, part+"="); ok && text == proc.Unknown {
				text = assigned
			}
		}
		value.WriteString(text)
	}
	return value.String()
}
