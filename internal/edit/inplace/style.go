package inplace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// style is how a document is laid out, so that new text can match it.
type style struct {
	json        bool
	compact     bool   // JSON with no spaces
	step        string // one level of indentation; empty for JSON on one line
	dashIndent  string // from a key to the dashes of its list
	dashesKnown bool
	literals    bool // text of several lines may be a "|" scalar
}

// Format returns a value as a YAML document.
func Format(value *document.Node) string {
	if value.IsScalar() || value.IsEmpty() {
		return style{}.inline(value) + "\n"
	}
	return style{step: "  ", literals: true}.block(value, "")
}

// learn takes each habit from the first place that shows it.
func (st *style) learn(text source, s *syntax) {
	for _, e := range s.entries {
		if inner := e.value; s.kind == document.Mapping && !s.flow && !inner.flow && len(inner.entries) > 0 {
			indent := strings.Repeat(" ", max(text.column(inner.entries[0].start)-text.column(e.start), 0))
			if inner.kind == document.Mapping {
				st.step = cmp.Or(st.step, indent)
			} else if !st.dashesKnown {
				st.dashIndent, st.dashesKnown = indent, true
			}
		}
		if st.step != "" && st.dashesKnown {
			return
		}
		st.learn(text, e.value)
	}
}

func styleOf(text source, root *syntax, isJSON bool) style {
	st := style{json: isJSON}
	if !isJSON {
		st.learn(text, root)
		st.step = cmp.Or(st.step, "  ")
	} else if len(root.entries) > 0 {
		first := root.entries[0]
		st.compact = first.indicator == first.value.start && root.kind == document.Mapping
		if text.startsLine(first.start) {
			st.step = strings.TrimPrefix(text.indentation(first.start), text.indentation(root.start))
		}
	}
	return st
}

var (
	plainInFlow  = lazy.Regexp(`^(\.\.?/|[\w/])[\w./@=+-]*$`)
	plainInBlock = lazy.Regexp(`^(\.\.?/|--?\w|[\w/])[\w./@=+-]*(:[\w./@=+-]+)*$`)
	// Other YAML parsers read these as times and dates.
	sexagesimalOrDate = lazy.Regexp(`^\d[\d_]*(:\d|-\d\d?-\d)`)
)

func (st style) quoted(text string, plain *lazy.Pattern) string {
	if !st.json && plain.MatchString(text) && !sexagesimalOrDate.MatchString(text) {
		if read, _ := document.Parse(text); read.Equal(document.NewString(text)) {
			return text
		}
	}
	return document.Quote(text)
}

func (st style) space() string {
	if st.compact {
		return ""
	}
	return " "
}

// inline returns a value on one line, in flow style.
func (st style) inline(value *document.Node) string {
	switch {
	case value.Kind == document.String:
		return st.quoted(value.Value, plainInFlow)
	case value.IsScalar():
		return string(value.JSON())
	}
	var parts []string
	for _, child := range value.All() {
		parts = append(parts, st.flowKey(value.Kind, child)+st.inline(child))
	}
	if value.Kind == document.List {
		return "[" + strings.Join(parts, ","+st.space()) + "]"
	}
	return "{" + strings.Join(parts, ","+st.space()) + "}"
}

func (st style) flowKey(parent document.Kind, child *document.Node) string {
	if parent == document.List {
		return ""
	}
	return st.quoted(child.Key, plainInFlow) + ":" + st.space()
}

// flow returns a value between brackets, for a line that starts with indent.
func (st style) flow(value *document.Node, indent string) string {
	if !st.json || st.step == "" {
		return st.inline(value)
	}
	var text bytes.Buffer
	_ = json.Indent(&text, value.JSON(), indent, st.step) // Node.JSON is valid
	return text.String()
}

// block returns the lines of a mapping or list that is not empty.
func (st style) block(value *document.Node, indent string) string {
	var lines strings.Builder
	for _, child := range value.All() {
		lines.WriteString(st.blockEntry(value.Kind, child, indent))
	}
	return lines.String()
}

func (st style) blockEntry(parent document.Kind, child *document.Node, indent string) string {
	lead := "-"
	if parent == document.Mapping {
		lead = st.quoted(child.Key, plainInFlow) + ":"
	}
	rest, below := st.blockValue(parent, child, indent)
	return indent + lead + rest + "\n" + below
}

// blockValue returns what follows a colon or dash on its line, and the lines below.
func (st style) blockValue(parent document.Kind, value *document.Node, indent string) (rest, below string) {
	switch {
	case value.Kind == document.String && st.literals && isScript(value.Value):
		return literal(value.Value, indent+"  ")
	case value.Kind == document.String:
		return " " + st.quoted(value.Value, plainInBlock), ""
	case value.IsScalar() || value.IsEmpty():
		return " " + st.inline(value), ""
	case parent == document.List:
		rest, below, _ = strings.Cut(st.block(value, indent+"  "), "\n")
		return rest[len(indent)+1:], below
	case value.Kind == document.List:
		return "", st.block(value, indent+st.dashIndent)
	}
	return "", st.block(value, indent+st.step)
}

// isScript reports whether a text has several lines, and a "|" scalar can hold it.
func isScript(text string) bool {
	body := strings.TrimSuffix(text, "\n")
	return strings.Contains(body, "\n") && !strings.HasSuffix(body, "\n") && literalText.MatchString(body)
}

// literal returns the header and the lines of a "|" scalar.
func literal(text, indent string) (header, lines string) {
	body, ends := strings.CutSuffix(text, "\n")
	if header = " |"; !ends {
		header = " |-"
	}
	return header, Indent(body+"\n", indent)
}

// Indent puts blanks before each line of a text that is not empty.
func Indent(text, indent string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			lines.WriteString(indent)
		}
		lines.WriteString(line)
	}
	return lines.String()
}
