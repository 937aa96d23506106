package command

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

type sedAddress struct {
	re   *regexp.Regexp
	line int
	last bool
}

type sedCommand struct {
	from, to *sedAddress
	negated  bool
	name     byte
	block    []*sedCommand
	text     string // to add, or the template of a substitution

	re            *regexp.Regexp
	nth           int
	global, print bool
}

// sedParser reads the commands that start-up scripts use: s, d, p, q, a, i, c and blocks.
type sedParser struct {
	rest     string
	extended bool
	failed   bool
	previous *regexp.Regexp // what an empty expression stands for
}

func parseSedScript(script string, extended bool) ([]*sedCommand, bool) {
	p := sedParser{rest: script, extended: extended}
	commands := p.commands(0)
	return commands, !p.failed && p.rest == ""
}

func (p *sedParser) accept(prefix string) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), prefix)
	if ok {
		p.rest = rest
	}
	return ok
}

func (p *sedParser) next() byte {
	if p.rest == "" {
		p.failed = true
		return 0
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *sedParser) commands(depth int) []*sedCommand {
	var all []*sedCommand
	for !p.failed {
		if p.rest = strings.TrimLeft(p.rest, " \t\n;"); p.rest == "" || p.rest[0] == '}' {
			break
		}
		c := &sedCommand{from: p.address()}
		if c.from != nil && p.accept(",") {
			c.to = p.address()
			p.failed = p.failed || c.to == nil
		}
		c.negated, p.rest = p.accept("!"), strings.TrimLeft(p.rest, " \t")
		switch c.name = p.next(); c.name {
		case '{':
			if p.failed = p.failed || depth > 8; !p.failed {
				c.block = p.commands(depth + 1)
			}
			p.failed = p.failed || !p.accept("}")
		case 's':
			p.substitution(c)
		case 'a', 'i', 'c':
			p.accept("\\")
			p.rest = strings.TrimPrefix(strings.TrimPrefix(p.rest, "\n"), " ")
			c.text = sedText.Replace(p.until('\n', false))
		case '#':
			p.until('\n', false)
		case 'd', 'p', 'q':
		default:
			p.failed = true
		}
		all = append(all, c)
	}
	return all
}

var sedText = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\`, "")

// until takes the text before the next delimiter that is not escaped.
func (p *sedParser) until(delimiter byte, isExpression bool) string {
	var text strings.Builder
	for p.rest != "" {
		if class := bracket.FindString(p.rest); isExpression && class != "" {
			text.WriteString(class)
			p.rest = p.rest[len(class):]
			continue
		}
		c := p.next()
		if c == delimiter {
			return text.String()
		}
		if c == '\\' && p.rest != "" {
			if c = p.next(); c != delimiter || c == '\n' {
				text.WriteByte('\\')
			}
		}
		text.WriteByte(c)
	}
	p.failed = p.failed || delimiter != '\n'
	return text.String()
}

func (p *sedParser) compile(expr string, ignoreCase bool) *regexp.Regexp {
	if expr == "" && p.previous != nil {
		return p.previous
	}
	translated := Expression(expr, p.extended)
	if ignoreCase {
		translated = "(?i)" + translated
	}
	re, err := regexp.Compile(translated)
	if p.failed = p.failed || err != nil || !proc.Known(expr); err == nil {
		re.Longest()
	}
	p.previous = re
	return re
}

func (p *sedParser) address() *sedAddress {
	delimiter := byte('/')
	switch number := leadingDigits.FindString(p.rest); {
	case number != "":
		p.rest = p.rest[len(number):]
		line, _ := strconv.Atoi(number)
		return &sedAddress{line: line}
	case p.accept("$"):
		return &sedAddress{last: true}
	case p.accept(`\`):
		delimiter = p.next()
	case !p.accept("/"):
		return nil
	}
	expr := p.until(delimiter, true)
	return &sedAddress{re: p.compile(expr, p.accept("I"))}
}

var (
	leadingDigits   = lazy.Regexp(`^\d+`)
	substituteFlags = lazy.Regexp(`^[gpiI\d]*`)
	replacementPart = lazy.Regexp(`(?s)\\.|[&$]`)
)

func (p *sedParser) substitution(c *sedCommand) {
	delimiter := p.next()
	expr, replacement := p.until(delimiter, true), p.until(delimiter, false)
	flags := substituteFlags.FindString(p.rest)
	p.rest = p.rest[len(flags):]
	c.re = p.compile(expr, strings.ContainsAny(flags, "iI"))
	c.nth, _ = strconv.Atoi(digits.FindString(flags))
	c.nth, c.global, c.print = max(c.nth, 1), strings.Contains(flags, "g"), strings.Contains(flags, "p")
	c.text = replacementPart.ReplaceAllStringFunc(replacement, func(part string) string {
		switch last := part[len(part)-1]; {
		case part == "&":
			return "${0}"
		case last == '$':
			return "$$"
		case last >= '0' && last <= '9':
			return "${" + part[1:] + "}"
		case strings.IndexByte("ULul", last) >= 0:
			p.failed = true
		}
		return sedText.Replace(part)
	})
}
