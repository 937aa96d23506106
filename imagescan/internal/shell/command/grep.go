package command

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Expression turns a POSIX regular expression, with GNU's additions, into Go's syntax.
func Expression(expr string, extended bool) string {
	var out strings.Builder
	for i := 0; i < len(expr); i++ {
		c := expr[i]
		switch {
		case c == '[':
			class := bracket.FindString(expr[i:])
			i += max(len(class)-1, 0)
			out.WriteString(bracketExpression(class))
		case c == '\\' && i+1 < len(expr):
			i++
			out.WriteString(escaped(expr[i], extended))
		case !extended && strings.IndexByte("(){}|+?", c) >= 0, c == '*' && (i == 0 || expr[:i] == "^"),
			!extended && c == '$' && i+1 < len(expr) && expr[i+1] != '\\':
			out.WriteString(`\` + string(c))
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

var bracket = lazy.Regexp(`^\[\^?\]?(?:\[:[a-z]+:\]|[^\]])*\]`)

var classEscapes = strings.NewReplacer(`\n`, `\n`, `\t`, `\t`, `\`, `\\`)

func bracketExpression(class string) string {
	if class == "" {
		return `\[`
	}
	return classEscapes.Replace(class)
}

func escaped(c byte, extended bool) string {
	switch {
	case c == '<' || c == '>':
		return `\b`
	case !extended && strings.IndexByte("(){}|+?", c) >= 0:
		return string(c)
	case strings.IndexByte("sSwWbBdnrt123456789", c) >= 0:
		return `\` + string(c)
	}
	return regexp.QuoteMeta(string([]byte{c}))
}

func grepExpression(name string, options Options, patterns []string) (*regexp.Regexp, error) {
	var alternatives []string
	for _, pattern := range lines(strings.Join(patterns, "\n") + "\n") {
		switch {
		case name == "fgrep" || options.Has("F", "fixed-strings"):
			pattern = regexp.QuoteMeta(pattern)
		case !options.Has("P"):
			pattern = Expression(pattern, name == "egrep" || options.Has("E", "extended-regexp"))
		}
		alternatives = append(alternatives, pattern)
	}
	expr := "(?:" + strings.Join(alternatives, "|") + ")"
	switch {
	case options.Has("x"):
		expr = "^" + expr + "$"
	case options.Has("w"):
		expr = `(?:^|\W)` + expr + `(?:\W|$)`
	}
	if options.Has("i", "ignore-case") {
		expr = "(?i)" + expr
	}
	return regexp.Compile(expr)
}

func grep(p *proc.Process) {
	options, files := Parse(p.Args[1:], "efmABC regexp include exclude exclude-dir")
	patterns := options.Values("e", "regexp")
	if len(patterns) == 0 && len(files) > 0 {
		patterns, files = files[:1], files[1:]
	}
	re, err := grepExpression(p.Name(), options, patterns)
	if err == nil && proc.Known(strings.Join(patterns, "")) && options.Has("l") && !options.Has("f", "v", "exclude", "exclude-dir") && len(files) > 0 {
		listMatching(p, re, options, files)
		return
	}
	if err != nil || !proc.Known(strings.Join(patterns, "")) || options.Has("r", "R", "f", "l", "L", "A", "B", "C") {
		for _, file := range files {
			if _, err := p.Open(file); proc.Denied(err) {
				need(p, err, "cannot open")
			}
		}
		p.Print(proc.Maybe)
		p.MarkUnknownStatus()
		return
	}
	text := contents(p, files)
	found := slices.DeleteFunc(lines(text), func(line string) bool { return re.MatchString(line) == options.Has("v", "invert-match") })
	if n, err := strconv.Atoi(options.Value("m")); err == nil && n >= 0 {
		found = found[:min(n, len(found))]
	}
	unsure := len(found) == 0 && couldHold(text, patterns)
	switch {
	case options.Has("q", "quiet", "silent"):
	case unsure:
		p.Print(proc.Maybe)
	case options.Has("c"):
		p.Print(strconv.Itoa(len(found)) + "\n")
	case options.Has("o"):
		for _, line := range found {
			printLines(p, re.FindAllString(line, -1))
		}
	default:
		printLines(p, found)
	}
	if unsure {
		p.MarkUnknownStatus()
	} else if len(found) == 0 {
		p.Exit(1)
	}
}

// listMatching is grep -l. A file whose text is not known may match, or not.
func listMatching(p *proc.Process, re *regexp.Regexp, options Options, names []string) {
	end, found, unsure := "\n", false, false
	if options.Has("Z", "null") {
		end = "\x00"
	}
	included := func(name string) bool {
		return !options.Has("include") || slices.ContainsFunc(options.Values("include"), func(glob string) bool {
			ok, _ := path.Match(glob, path.Base(name)) // a bad pattern matches nothing
			return ok
		})
	}
	for ; len(names) > 0 && p.Spend(); names = names[1:] {
		name := names[0]
		if entry, err := p.Stat(name); err == nil && entry.IsDir() {
			below, err := p.ReadDir(name)
			unsure = unsure || errors.Is(err, proc.ErrUnknown)
			for _, child := range below {
				if at, err := p.Lstat(name + "/" + child); err == nil && options.Has("r", "R") && at.Type != model.Symlink && !at.Binary {
					names = append(names, strings.TrimSuffix(name, "/")+"/"+child)
				}
			}
			continue
		}
		switch text, err := p.ReadFile(name); {
		case !included(name):
		case p.SpendOn(len(text)) && slices.ContainsFunc(lines(text), re.MatchString):
			p.Print(name + end)
			found = true
		case errors.Is(err, proc.ErrUnknown) || !proc.Known(text):
			unsure = true
		}
	}
	switch {
	case unsure && !found:
		p.Print(proc.Maybe)
		p.MarkUnknownStatus()
	case !found:
		p.Exit(1)
	}
}

var anchoredWord = lazy.Regexp(`^\^([\w/ :=-]+)[\w/ :=-]`)

// couldHold reports whether an unknown part of text might match. One cannot in
// a line that starts otherwise than an anchored pattern does.
func couldHold(text string, patterns []string) bool {
	start := ""
	if match := anchoredWord.FindStringSubmatch(strings.Join(patterns, "|")); match != nil && !strings.Contains(strings.Join(patterns, "|"), "|") {
		start = match[1]
	}
	return slices.ContainsFunc(lines(text), func(line string) bool {
		return !proc.Known(line) && proc.CouldEqual(line, start+proc.Maybe)
	})
}
