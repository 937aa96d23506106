package command

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var escape = lazy.Regexp(`\\(0?[0-7]{1,3}|x[0-9a-fA-F]{1,2}|[abeEfnrtv\\'"])`)

// Unescape reads backslash escapes as echo -e does.
func Unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(match string) string {
		if i := strings.IndexByte(`abeEfnrtv\'"`, match[1]); i >= 0 {
			return "\a\b\x1b\x1b\f\n\r\t\v\\'\""[i : i+1]
		}
		n, err := strconv.ParseUint(match[1:], 8, 16)
		if err != nil {
			n, _ = strconv.ParseUint(match[2:], 16, 8)
		}
		return string([]byte{byte(n)})
	})
}

func echo(p *proc.Process) {
	args, letters := p.Args[1:], ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		letters, args = letters+args[0], args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(letters, "e") {
		text = Unescape(text)
	}
	if !strings.Contains(letters, "n") {
		text += "\n"
	}
	p.Print(text)
}

func printf(p *proc.Process) {
	args := p.Args[1:]
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) > 0 {
		p.Print(Format(args[0], args[1:]))
	}
}

var (
	conversion = lazy.Regexp(`%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(\([^)]*\))?([a-zA-Z%])`)
	unsafeByte = lazy.Regexp(`[ -$&-*;<>?\[-^` + "`" + `{-~]`)
)

// Format is printf, which uses its format again until the arguments run out.
func Format(format string, args []string) string {
	format = Unescape(format)
	var out strings.Builder
	for left := -1; left != len(args) && left != 0 && out.Len() < proc.MaxText; {
		left = len(args)
		out.WriteString(conversion.ReplaceAllStringFunc(format, func(match string) string {
			parts, arg := conversion.FindStringSubmatch(match), ""
			if parts[3] == "%" {
				return "%"
			}
			if len(args) > 0 {
				arg, args = args[0], args[1:]
			}
			return convert(parts[1], parts[3], arg)
		}))
		if len(args) == 0 {
			break
		}
	}
	return proc.Clip(out.String())
}

func convert(flags, verb, arg string) string {
	n, err := strconv.ParseInt(arg, 0, 64)
	switch {
	case verb == "b":
		return Unescape(arg)
	case verb == "q" && arg == "":
		return "''"
	case verb == "q":
		return unsafeByte.ReplaceAllString(arg, `\$0`)
	case verb == "s" && proc.Known(arg):
		return fmt.Sprintf("%"+flags+"s", arg)
	case verb == "s":
		return arg
	case strings.ContainsAny(verb, "diu") && (err == nil || arg == ""):
		return fmt.Sprintf("%"+flags+"d", n)
	case strings.ContainsAny(verb, "oxX") && err == nil:
		return fmt.Sprintf("%"+flags+verb, n)
	}
	return proc.Unknown
}

// maxSequence bounds seq: a loop over more does the same thing again.
const maxSequence = 1000

func seq(p *proc.Process) {
	var n []int
	for _, arg := range p.Args[1:] {
		value, err := strconv.Atoi(arg)
		if err != nil {
			report(p)
			return
		}
		n = append(n, value)
	}
	switch len(n) {
	case 0:
		p.Exit(1)
		return
	case 1:
		n = []int{1, 1, n[0]}
	case 2:
		n = []int{n[0], 1, n[1]}
	}
	for i, count := n[0], 0; count < maxSequence && (n[1] > 0 && i <= n[2] || n[1] < 0 && i >= n[2]); i, count = i+n[1], count+1 {
		p.Print(strconv.Itoa(i) + "\n")
	}
}

func expr(p *proc.Process) {
	result, ok := evaluate(p.Args[1:])
	switch {
	case !ok:
		result = proc.Unknown
		p.MarkUnknownStatus()
	case result == "" || result == "0":
		p.Exit(1)
	}
	p.Print(result + "\n")
}

// evaluate knows the expressions of one operator that scripts use.
func evaluate(args []string) (string, bool) {
	if len(args) != 3 || !proc.Known(args[0]+args[2]) {
		return "", false
	}
	if args[1] == ":" {
		re, err := regexp.Compile("^(?:" + Expression(args[2], false) + ")")
		if err != nil {
			return "", false
		}
		groups := append(re.FindStringSubmatch(args[0]), "", "")
		if re.NumSubexp() > 0 {
			return groups[1], true
		}
		return strconv.Itoa(len(groups[0])), true
	}
	x, errX := strconv.Atoi(args[0])
	y, errY := strconv.Atoi(args[2])
	results := map[string]int{"+": x + y, "-": x - y, "*": x * y}
	if y != 0 {
		results["/"], results["%"] = x/y, x%y
	}
	result, ok := results[args[1]]
	return strconv.Itoa(result), ok && errX == nil && errY == nil
}

func printenv(p *proc.Process) {
	for _, name := range p.Args[1:] {
		if value, ok := p.LookupEnv(name); ok {
			p.Print(value + "\n")
		} else {
			p.Exit(1)
		}
	}
	if len(p.Args) == 1 {
		printEnvironment(p)
	}
}

func printEnvironment(p *proc.Process) {
	env := p.Environ()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		p.Print(name + "=" + env[name] + "\n")
	}
}

var reference = lazy.Regexp(`\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})`)

func envsubst(p *proc.Process) {
	_, operands := Parse(p.Args[1:], "")
	only := strings.Join(operands, " ")
	wanted := map[string]bool{}
	for _, match := range reference.FindAllStringSubmatch(only, -1) {
		wanted[match[1]+match[2]] = true
	}
	size := 0
	p.Print(reference.ReplaceAllStringFunc(p.Stdin.ReadAll(), func(match string) string {
		name := strings.Trim(match, "${}")
		value, set := p.LookupEnv(name)
		// A list that is not known is usually that of the variables which are set.
		if len(operands) > 0 && !wanted[name] && (proc.Known(only) || !set) {
			return match
		}
		if size += len(value); size > proc.MaxText {
			return proc.Maybe
		}
		return value
	}))
}
