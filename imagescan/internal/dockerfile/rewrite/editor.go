package rewrite

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// editor changes a Dockerfile line by line, in its own style. Line numbers
// stay those of the source throughout.
type editor struct {
	source *dockerfile.Source
	lines  []string
	added  map[int][]string // what follows each line; 0 is the top
	eol    string
}

func newEditor(source *dockerfile.Source) *editor {
	e := &editor{source: source, lines: append([]string(nil), source.Lines...), added: map[int][]string{}, eol: "\n"}
	if strings.HasSuffix(e.lines[0], "\r\n") {
		e.eol = "\r\n"
	}
	return e
}

// word spells a keyword in the case of the file's first FROM.
func (e *editor) word(keyword string) string {
	if first := e.source.Stages[0].From.Value; first == strings.ToLower(first) {
		return strings.ToLower(keyword)
	}
	return keyword
}

// instruction spells one instruction, in which each newline continues it.
func (e *editor) instruction(keyword, arguments string) string {
	return e.word(keyword) + " " + strings.ReplaceAll(arguments, "\n", " "+string(e.source.Escape)+e.eol) + e.eol
}

func (e *editor) addAfter(line int, texts ...string) { e.added[line] = append(e.added[line], texts...) }

// take removes an instruction, and returns its text.
func (e *editor) take(node *parser.Node) string {
	text := strings.Join(e.lines[node.StartLine-1:node.EndLine], "")
	clear(e.lines[node.StartLine-1 : node.EndLine])
	if !strings.HasSuffix(text, "\n") {
		text += e.eol
	}
	return text
}

var keywordPart = lazy.Regexp(`^\s*[A-Za-z]+[ \t]*`)

// setArguments keeps an instruction's keyword as it is written, and replaces the rest.
func (e *editor) setArguments(node *parser.Node, arguments string) {
	keyword := keywordPart.FindString(e.take(node))
	if !strings.HasSuffix(keyword, " ") && !strings.HasSuffix(keyword, "\t") {
		keyword += " "
	}
	e.lines[node.StartLine-1] = keyword + arguments + e.eol
}

// setFlag gives an instruction a flag, or a new value for one that it has.
func (e *editor) setFlag(node *parser.Node, name, value string) {
	flag := "--" + name + "=" + value
	present := regexp.MustCompile(`(^|\s)--` + name + `=[^\s\\` + "`" + `]+`)
	for i := node.StartLine - 1; i < node.EndLine && flagOf(node, name) != ""; i++ {
		if at := present.FindStringSubmatchIndex(e.lines[i]); at != nil && !isComment(e.lines[i]) {
			e.lines[i] = e.lines[i][:at[3]] + flag + e.lines[i][at[1]:]
			return
		}
	}
	first := &e.lines[node.StartLine-1]
	head := regexp.MustCompile(`^\s*[A-Za-z]+(?:[ \t]+--[^\s\\` + "`" + `]+)*`).FindString(*first)
	*first = head + " " + flag + (*first)[len(head):]
}

// flagOf is a flag's value, not expanded.
func flagOf(node *parser.Node, name string) string {
	for _, flag := range node.Flags {
		if value, ok := strings.CutPrefix(flag, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// literal quotes a value so that the builder expands nothing in it.
func (e *editor) literal(value string) string {
	if plain.MatchString(value) {
		return value
	}
	escape := string(e.source.Escape)
	return `"` + strings.NewReplacer(escape, escape+escape, `"`, escape+`"`, "$", escape+"$").Replace(value) + `"`
}

func (e *editor) bytes() []byte {
	var text strings.Builder
	text.WriteString(strings.Join(e.added[0], ""))
	for i, line := range e.lines {
		if text.WriteString(line); len(e.added[i+1]) > 0 && line != "" && !strings.HasSuffix(line, "\n") {
			text.WriteString(e.eol)
		}
		text.WriteString(strings.Join(e.added[i+1], ""))
	}
	if text.String() == strings.Join(e.source.Lines, "") {
		return e.source.Raw
	}
	return input.Encode(text.String(), e.source.Raw)
}

// execForm spells words as a JSON array.
func execForm(words ...string) string {
	spelled := make([]string, len(words))
	for i, word := range words {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(word) // a string always encodes
		spelled[i] = strings.TrimSpace(text.String())
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

// fitsLine reports whether text can stand in a Dockerfile as it is.
func fitsLine(text string) bool {
	return !strings.Contains(text, "<<") && !strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) })
}
