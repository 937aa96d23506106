package command

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func printLines(p *proc.Process, all []string) {
	if len(all) == 1 && all[0] == proc.Maybe {
		p.Print(proc.Maybe)
	} else if len(all) > 0 {
		p.Print(strings.Join(all, "\n") + "\n")
	}
}

func sortLines(p *proc.Process) {
	options, files := Parse(p.Args[1:], "kto key")
	text := contents(p, files)
	if file := options.Value("o"); file != "" {
		var err error
		p.Stdout, err = p.Create(file, 0o666, true)
		need(p, err, "open failed:")
	}
	separator := "\n"
	if options.Has("z") {
		separator = "\x00"
	}
	if text == "" || text == proc.Maybe {
		p.Print(text)
		return
	}
	all := strings.Split(strings.TrimSuffix(text, separator), separator)
	slices.Sort(all)
	if options.Has("n", "V") {
		padded := func(line string) string {
			return digits.ReplaceAllStringFunc(line, func(n string) string { return strings.Repeat("0", max(20-len(n), 0)) + n })
		}
		slices.SortStableFunc(all, func(a, b string) int { return strings.Compare(padded(a), padded(b)) })
	}
	if options.Has("u") {
		all = slices.Compact(all)
	}
	if options.Has("r") {
		slices.Reverse(all)
	}
	p.Print(strings.Join(all, separator) + separator)
}

var digits = lazy.Regexp(`\d+`)

func uniq(p *proc.Process) {
	options, files := Parse(p.Args[1:], "")
	if text := contents(p, files); len(options) == 0 {
		printLines(p, slices.Compact(lines(text)))
	} else {
		p.Print(proc.Maybe)
	}
}

// excerpt reads the input of head or tail, and their count as it was spelled.
func excerpt(p *proc.Process) (options Options, all []string, count string) {
	args := slices.Clone(p.Args[1:])
	if len(args) > 0 && strings.HasPrefix(args[0], "-") && digits.FindString(args[0]) == args[0][1:] {
		args[0] = "-n" + args[0][1:]
	}
	options, files := Parse(args, "nc lines bytes pid")
	if options.Has("F", "retry") {
		return options, nil, "0"
	}
	return options, lines(contents(p, files)), cmp.Or(options.Value("n", "lines"), "10")
}

func head(p *proc.Process) {
	options, all, count := excerpt(p)
	n, err := strconv.Atoi(count)
	if n < 0 {
		n = max(len(all)+n, 0)
	}
	if options.Has("c", "bytes") || err != nil {
		all, n = []string{proc.Unknown}, min(len(all), 1)
	}
	printLines(p, all[:min(n, len(all))])
}

func tail(p *proc.Process) {
	options, all, count := excerpt(p)
	n, err := strconv.Atoi(strings.TrimPrefix(count, "-"))
	switch {
	case options.Has("f", "F", "follow"):
		p.Pause()
	case options.Has("c", "bytes") || err != nil || n < 0:
		p.Print(proc.Maybe)
	case count[0] == '+':
		printLines(p, all[min(max(n-1, 0), len(all)):])
	default:
		printLines(p, all[max(len(all)-n, 0):])
	}
}

func wc(p *proc.Process) {
	options, files := Parse(p.Args[1:], "")
	text := contents(p, files)
	counts := map[string]int{"l": strings.Count(text, "\n"), "w": len(strings.Fields(text)), "c": len(text)}
	if len(options) != 1 || !proc.Known(text) || !options.Has("l", "w", "c") {
		report(p)
		return
	}
	p.Print(strings.Join(append([]string{strconv.Itoa(counts[options[0].Name])}, files...), " ") + "\n")
}

func cut(p *proc.Process) {
	options, files := Parse(p.Args[1:], "dfcb delimiter fields")
	delimiter, list := "", options.Value("f", "fields", "c", "b")
	if options.Has("f", "fields") {
		delimiter = cmp.Or(options.Value("d", "delimiter"), "\t")
	}
	var out []string
	for _, line := range lines(contents(p, files)) {
		parts := strings.Split(line, delimiter)
		var kept []string
		for i, part := range parts {
			if inList(list, i+1) || len(parts) == 1 && delimiter != "" && !options.Has("s") {
				kept = append(kept, part)
			}
		}
		text := strings.Join(kept, delimiter)
		if !proc.Known(line+list) && text == "" {
			text = proc.Maybe
		}
		out = append(out, text)
	}
	printLines(p, out)
}

// inList reports whether a list such as "1,3-" holds n.
func inList(list string, n int) bool {
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(last)
		if n == from || isRange && n >= from && (last == "" || n <= to) {
			return true
		}
	}
	return false
}

var classes = strings.NewReplacer(
	"[:upper:]", "A-Z", "[:lower:]", "a-z", "[:digit:]", "0-9", "[:alpha:]", "A-Za-z", "[:alnum:]", "0-9A-Za-z",
	"[:space:]", " \t\n\r\f\v", "[:blank:]", " \t",
)

func characters(set string) []rune {
	var all []rune
	spec := []rune(classes.Replace(Unescape(set)))
	for i := 0; i < len(spec); i++ {
		if i+2 >= len(spec) || spec[i+1] != '-' || spec[i+2] > 0xff {
			all = append(all, spec[i])
			continue
		}
		for r := spec[i]; r <= spec[i+2]; r++ {
			all = append(all, r)
		}
		i += 2
	}
	return all
}

func tr(p *proc.Process) {
	options, sets := ParseLeading(p.Args[1:], "")
	sets = append(slices.Clone(sets), "", "")
	from, to := characters(sets[0]), characters(sets[1])
	squeezed := from
	if len(to) > 0 {
		squeezed = to
	}
	var out []rune
	for _, r := range p.Stdin.ReadAll() {
		i := slices.Index(from, r)
		if options.Has("c", "C") {
			if i = -1; !slices.Contains(from, r) {
				i = len(to)
			}
		}
		switch {
		case i < 0 || !proc.Known(string(r)):
		case options.Has("d"):
			continue
		case len(to) > 0:
			r = to[min(i, len(to)-1)]
		}
		if !options.Has("s") || len(out) == 0 || out[len(out)-1] != r || !slices.Contains(squeezed, r) {
			out = append(out, r)
		}
	}
	p.Print(string(out))
}
