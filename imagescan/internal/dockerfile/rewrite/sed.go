package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sccfit/sccfit/internal/quote"
)

// sedScript edits one file that is not in the build context.
type sedScript struct {
	textEdit
	old    []line
	checks script
	edits  []string
}

// sedCommands edits a file by what its lines say, or by their numbers where that is
// not unique. Each is looked for first, so that the build fails if a newer base image lacks it.
func sedCommands(text textEdit) script {
	s := sedScript{textEdit: text, old: numbered(text.before)}
	next := 1 // the first line that is not yet accounted for
	var added []string
	for _, l := range append(slices.Clip(text.lines), line{number: len(s.old) + 1}) {
		if l.number == 0 {
			added = append(added, strings.TrimSuffix(l.text, "\n"))
			continue
		}
		s.hunk(next, l.number, added)
		next, added = l.number+1, nil
	}
	var words []string
	for _, edit := range s.edits {
		words = append(words, "-e "+quote.Word(edit))
	}
	if len(words) == 1 {
		words[0] = quote.Word(s.edits[0])
	}
	return append(s.checks, command{"sed -i", append(words, quote.Word(text.path))})
}

// hunk puts the added lines in the place of those from first up to end.
func (s *sedScript) hunk(first, end int, added []string) {
	switch {
	case len(added) == end-first:
		for i, text := range added {
			s.replace(first+i, text)
		}
		return
	case len(added) == 0:
	case first < end:
		s.replace(first, strings.Join(added, "\n"))
		first++
	case first <= len(s.old):
		s.replace(first, strings.Join(append(added, s.line(first)), "\n"))
	case first > 1:
		s.replace(first-1, s.line(first-1)+"\n"+strings.Join(added, "\n"))
	}
	for ; first < end; first++ {
		if text := strings.TrimSpace(s.line(first)); s.check(first, text) {
			s.edits = append(s.edits, "/"+strings.ReplaceAll(sedPattern(text), "/", `\/`)+"/d")
		} else {
			s.edits = append(s.edits, fmt.Sprintf("%dd", first))
		}
	}
}

func (s *sedScript) line(number int) string { return strings.TrimSuffix(s.old[number-1].text, "\n") }

// replace changes as little of a line as can be found again.
func (s *sedScript) replace(number int, text string) {
	was := s.line(number)
	if was == text {
		return
	}
	before, old, after := difference(was, text)
	edit, pattern := "s", sedPattern(old)
	if !s.check(number, old) {
		edit, pattern, before, old, after = fmt.Sprint(number, "s"), ".*", "", was, ""
	}
	kept := []string{text[len(before) : len(text)-len(after)]}
	if old != "" {
		kept = strings.Split(kept[0], old)
	}
	for i := range kept {
		kept[i] = sedText.Replace(kept[i])
	}
	replacement := strings.Join(kept, "&")
	delimiters := strings.Split("|#@%,", "")
	delimiter := delimiters[max(slices.IndexFunc(delimiters, func(d string) bool { return !strings.Contains(pattern+replacement, d) }), 0)]
	escape := strings.NewReplacer(delimiter, `\`+delimiter).Replace
	s.edits = append(s.edits, edit+strings.Join([]string{"", escape(pattern), escape(replacement), ""}, delimiter))
}

// difference cuts a line round the part that a new text changes: a command that
// it wraps, if there is one, or else all but the indentation.
func difference(was, now string) (before, old, after string) {
	start, end := 0, 0
	for start < min(len(was), len(now)) && was[start] == now[start] {
		start++
	}
	start = strings.LastIndexAny(was[:start], " \t") + 1
	for end < min(len(was), len(now))-start && was[len(was)-1-end] == now[len(now)-1-end] {
		end++
	}
	if old = was[start : len(was)-end]; strings.Contains(old, " ") && strings.Contains(now[start:len(now)-end], old) {
		return was[:start], old, was[len(was)-end:]
	}
	start = min(start, len(was)-len(strings.TrimLeft(was, " \t")))
	return was[:start], was[start:], ""
}

// check makes the build look for a part of a line, and reports whether that part
// is enough to find it by: no other line has it, before the edits or after.
func (s *sedScript) check(number int, part string) bool {
	name := quote.Word(s.path)
	// grep cannot spell a tab, so it looks for the longest stretch without one.
	printable := slices.MaxFunc(append(strings.FieldsFunc(part, unicode.IsControl), ""), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	has := func(l line) bool { return strings.Contains(l.text, part) }
	unique := part != "" && strings.Count(s.before, part) == 1 && !strings.ContainsFunc(strings.ReplaceAll(part, "\t", ""), unicode.IsControl) &&
		len(slices.DeleteFunc(slices.Clone(s.lines), func(l line) bool { return !has(l) })) <= 1 &&
		!slices.ContainsFunc(s.edits, func(edit string) bool { return strings.Contains(edit, sedText.Replace(part)) })
	if unique {
		s.checks = append(s.checks, command{"grep -qF -e", []string{quote.Word(printable) + " " + name}})
	} else {
		s.checks = append(s.checks, command{fmt.Sprintf("sed -n %dp %s | grep -qF -e", number, name), []string{quote.Word(printable)}})
	}
	return unique
}

var sedText = strings.NewReplacer(`\`, `\\`, "&", `\&`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

// sedPattern is the basic regular expression for a text. ^ and $ are special only at its ends.
func sedPattern(text string) string {
	pattern := strings.NewReplacer(`\`, `\\`, ".", `\.`, "*", `\*`, "[", `\[`, "\t", `\t`).Replace(text)
	if strings.HasPrefix(pattern, "^") {
		pattern = `\` + pattern
	}
	if rest, ok := strings.CutSuffix(pattern, "$"); ok {
		pattern = rest + `\$`
	}
	return pattern
}
