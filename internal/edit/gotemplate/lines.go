package gotemplate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// line is a line of a template, with what can be told of it without rendering.
type line struct {
	text string // with its line break
	// yaml is the text with each character of an action replaced by the blank mark.
	yaml    string
	actions []string // that start on it
}

const blank = "\x00"

var (
	action    = lazy.Regexp(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}|\{\{.*?\}\}`)
	keyword   = lazy.Regexp(`^\{\{-?\s*(?:(if|with|range|define|block|else|end)\b|(/\*|\$\w+\s*:?=))`)
	indenting = lazy.Regexp(`\bn?indent +(\d+)`)
	keyed     = lazy.Regexp(`^\s*(?:- +)?["']?([\w./-]+)["']?:(?:\s|\x00|$)`)
)

type lines []line

func parse(text string) (all lines) {
	masked, starts := []byte(text), map[int]string{}
	for _, at := range action.FindAllStringIndex(text, -1) {
		starts[at[0]] = text[at[0]:at[1]]
		for i := at[0]; i < at[1]; i++ {
			if masked[i] != '\n' {
				masked[i] = blank[0]
			}
		}
	}
	offset := 0
	for written := range strings.Lines(text) {
		l := line{text: written, yaml: string(masked[offset : offset+len(written)])}
		for i := range len(written) {
			if found, ok := starts[offset+i]; ok {
				l.actions = append(l.actions, found)
			}
		}
		all, offset = append(all, l), offset+len(written)
	}
	return all
}

func (all lines) String() string {
	var text strings.Builder
	for _, l := range all {
		text.WriteString(l.text)
	}
	return text.String()
}

// replace returns the template with other text in place of the lines from start up to end.
func (all lines) replace(start, end int, text string) string {
	return all[:start].String() + text + all[end:].String()
}

// content is the line's YAML, which is empty if it has only actions or a comment.
func (l line) content() string {
	if text := strings.Trim(l.yaml, blank+" \t\n"); !strings.HasPrefix(text, "#") {
		return text
	}
	return ""
}

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " ")) }

func (l line) isItem() bool { return strings.HasPrefix(l.content()+" ", "- ") }

func (l line) key() string {
	if match := keyed.FindStringSubmatch(l.yaml); match != nil {
		return match[1]
	}
	return ""
}

// keyColumn is where the line's key starts, after any dash.
func (l line) keyColumn() int { return len(l.text) - len(strings.TrimLeft(l.text, " -")) }

// keywordOf returns an action's keyword, and whether it prints anything.
func keywordOf(action string) (word string, prints bool) {
	if match := keyword.FindStringSubmatch(action); match != nil {
		return match[1], false
	}
	return "", true
}

// printsAt returns the column at which a line of actions prints, or -1.
func (l line) printsAt() int {
	for _, action := range l.actions {
		if _, prints := keywordOf(action); !prints {
			continue
		}
		if match := indenting.FindStringSubmatch(action); match != nil {
			column, _ := strconv.Atoi(match[1]) // digits
			return column
		}
		return l.indent()
	}
	return -1
}

// nest returns the conditions and loops that are open after a line, given those before
// it. It reports false if the line ends, or turns to the other branch of, one that is not among them.
func (l line) nest(open []string) ([]string, bool) {
	for _, action := range l.actions {
		switch word, _ := keywordOf(action); {
		case word == "":
		case word != "end" && word != "else":
			open = append(slices.Clip(open), action)
		case len(open) == 0:
			return nil, false
		case word == "end":
			open = open[:len(open)-1]
		default:
			open = append(slices.Clip(open[:len(open)-1]), open[len(open)-1]+action)
		}
	}
	return open, true
}

// blockEnd returns the index after the key or item that starts on a line. Every condition that opens in it closes in it.
func (all lines) blockEnd(start int) int {
	first := all[start]
	open, _ := first.nest(nil)
	end, pending := start+1, len(open) > 0
	for i := start + 1; i < len(all); i++ {
		l, column, balanced := all[i], all[i].printsAt(), false
		if l.content() != "" {
			column = l.indent()
		}
		inside := column > first.indent() || column == first.indent() && l.isItem() && !first.isItem()
		if open, balanced = l.nest(open); !balanced || column >= 0 && !inside {
			break
		}
		continues := len(l.actions) == 0 && strings.Contains(l.yaml, blank) && end == i // an action of several lines
		if pending = pending || inside || continues; pending && len(open) == 0 {
			end, pending = i+1, false
		}
	}
	return end
}

// parentKey returns the key that a line is directly under. It is "" in an item, and at the top of a partial.
func (all lines) parentKey(of int) string {
	for _, l := range slices.Backward(all[:of]) {
		switch word, _ := keywordOf(strings.Join(l.actions, "")); {
		case word == "define":
			return ""
		case l.content() == "":
		case all[of].isItem() && l.key() != "" && l.keyColumn() <= all[of].indent():
			return l.key()
		case l.keyColumn() < all[of].indent():
			return l.key()
		case l.isItem() && l.indent() < all[of].indent():
			return ""
		}
	}
	return ""
}

// commentStart returns the first line of the comment that stands directly above a line.
func (all lines) commentStart(of int) int {
	start := of
	for start > 0 && all[start-1].indent() == all[of].indent() && strings.HasPrefix(strings.TrimSpace(all[start-1].text), "#") {
		start--
	}
	return start
}

func (all lines) hasActionLine() bool {
	return slices.ContainsFunc(all, func(l line) bool {
		open, balanced := l.nest(nil)
		return len(open) > 0 || !balanced || l.content() == "" && strings.Contains(l.yaml, blank)
	})
}

// Conditions returns the if, else and with actions that decide whether any of some keys is rendered.
func Conditions(text string, keys ...string) (conditions []string) {
	var open []string
	all := parse(text)
	for i, l := range all {
		if slices.Contains(keys, l.key()) || l.isItem() && slices.Contains(keys, all.parentKey(i)) {
			conditions = append(conditions, open...)
		}
		open, _ = l.nest(open)
	}
	return conditions
}

// opensGuard reports whether a line is nothing but an if or a with.
func (l line) opensGuard() bool {
	word, _ := keywordOf(strings.Join(l.actions, ""))
	return len(l.actions) == 1 && l.content() == "" && (word == "if" || word == "with")
}

func isBalanced(text string) bool {
	var open []string
	for _, l := range parse(text) {
		var ok bool
		if open, ok = l.nest(open); !ok {
			return false
		}
	}
	return len(open) == 0
}

var quoting = lazy.Regexp(`\s*\|\s*s?quote\b`)

// Expressions returns the values with actions that a template gives to a key, without their quotes. A name counts only as an object's.
func Expressions(text, key string) (found []string) {
	all := parse(text)
	for i, l := range all {
		if l.key() == key && len(l.actions) > 0 && (key != "name" || all.parentKey(i) == "metadata") {
			_, value, _ := strings.Cut(l.text, ":")
			if value = quoting.ReplaceAllString(strings.Trim(value, " \"'\n"), ""); !slices.Contains(found, value) {
				found = append(found, value)
			}
		}
	}
	return found
}
