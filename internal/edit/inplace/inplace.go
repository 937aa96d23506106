// Package inplace changes the data of a YAML or JSON document by changing as
// little of its text as it can.
package inplace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// ErrUnproven means that the changed text would not hold the wanted data.
var ErrUnproven = errors.New("it is written in a way that sccfit cannot edit safely")

// Rewrite returns the text of a document, changed so that it holds want.
//
// What an anchor's aliases stand for is part of the data like anything else. So
// an alias stays where it still gives the wanted value, and is written out
// where it does not. The result is parsed again before it is returned.
func Rewrite(doc document.Document, want *document.Node) (string, error) {
	have, err := doc.Parse()
	if err != nil || have.Equal(want) {
		return doc.Text, err
	}
	if !strings.Contains(doc.Text, "\n") && strings.Contains(doc.Text, "\r") {
		doc.Text = strings.ReplaceAll(doc.Text, "\r", "\n")
		edited, err := Rewrite(doc, want)
		return strings.ReplaceAll(edited, "\n", "\r"), err
	}
	if edited, err := rewrite(doc, have, want, true); err == nil {
		return edited, nil
	}
	return rewrite(doc, have, want, false) // a "|" scalar would take in the comment below it
}

func rewrite(doc document.Document, have, want *document.Node, literals bool) (string, error) {
	r := rewriter{text: source(doc.Text), newline: Newline(doc.Text), anchors: map[*syntax]*document.Node{}}
	unfinished := !strings.HasSuffix(doc.Text, "\n")
	if unfinished {
		r.text += source(r.newline)
	}
	if have.IsEmpty() && !doc.JSON {
		r.fillEmpty(have, want)
	} else if err := r.rewriteRoot(doc.JSON, literals, want); err != nil {
		return "", err
	}
	edited, ok := r.result()
	if unfinished {
		edited = strings.TrimSuffix(edited, r.newline)
	}
	proof := document.Split(edited)
	if !ok || len(proof) != 1 || doc.JSON && !proof[0].JSON {
		return "", ErrUnproven
	}
	if got, err := proof[0].Parse(); err != nil || !got.Equal(want) {
		return "", ErrUnproven
	}
	return edited, nil
}

// Newline returns the line break that a text uses first.
func Newline(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

type splice struct {
	start, end int
	text       string
}

type rewriter struct {
	text    source
	newline string
	style   style
	splices []splice
	// anchors holds the data that each value will have, once it has been passed.
	// A value that was removed or replaced is not there.
	anchors map[*syntax]*document.Node
}

func (r *rewriter) rewriteRoot(isJSON, literals bool, want *document.Node) (err error) {
	var root *syntax
	if isJSON {
		root = readJSON(r.text, 0)
	} else if root, err = readYAML(r.text); err != nil {
		return err
	}
	r.style = styleOf(r.text, root, isJSON)
	r.style.literals = literals
	r.rewrite(&syntax{flow: true}, entry{start: root.start, indicator: root.start, value: root}, want)
	return nil
}

// fillEmpty gives data to a YAML document that has only comments, or {}.
func (r *rewriter) fillEmpty(have, want *document.Node) {
	if have != nil {
		if root, err := readYAML(r.text); err == nil {
			r.splice(root.start, root.end, "")
		}
	}
	r.insert(len(r.text), Format(want))
}

func (r *rewriter) splice(start, end int, text string) {
	r.splices = append(r.splices, splice{start, end, strings.ReplaceAll(text, "\n", r.newline)})
}

func (r *rewriter) insert(at int, text string) { r.splice(at, at, text) }

// result applies the splices. Insertions at one place keep their order, innermost first.
func (r *rewriter) result() (string, bool) {
	slices.SortStableFunc(r.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var edited strings.Builder
	at := 0
	for _, s := range r.splices {
		if s.start < at || s.end < s.start || s.end > len(r.text) {
			return "", false
		}
		edited.WriteString(string(r.text[at:s.start]))
		edited.WriteString(s.text)
		at = s.end
	}
	return edited.String() + string(r.text[at:]), true
}

// rewrite makes the value of an entry of parent hold want.
func (r *rewriter) rewrite(parent *syntax, e entry, want *document.Node) {
	s := e.value
	switch {
	case s.alias != nil:
		if !r.anchors[s.alias].Equal(want) {
			r.replace(parent, e, want)
		}
		return
	case s.data != nil && s.data.Equal(want), s.kind == want.Kind && s.data == nil && len(s.entries) == 0 && want.IsEmpty():
	case s.data != nil && r.rewriteScalar(s, want):
	case s.data == nil && s.kind == want.Kind && r.rewriteCollection(e, want):
	default:
		r.replace(parent, e, want)
		return
	}
	r.anchors[s] = want
}

// rewriteScalar keeps a string's quotes or block style, where they can hold the new string.
func (r *rewriter) rewriteScalar(s *syntax, want *document.Node) bool {
	if want.Kind != document.String || s.kind != document.String {
		return false
	}
	quoted := document.Quote(want.Value)
	switch r.text.at(s.content) {
	case '"':
		r.splice(s.content, s.end, quoted)
	case '\'':
		if quoted == `"`+want.Value+`"` {
			quoted = "'" + strings.ReplaceAll(want.Value, "'", "''") + "'"
		}
		r.splice(s.content, s.end, quoted)
	case '|':
		return r.rewriteLiteral(s, want.Value)
	default:
		return false
	}
	return true
}

// literalText matches what a "|" scalar can hold with no indentation indicator.
var literalText = lazy.Regexp(`^[!-~][\t\n\PC]*$`)

// rewriteLiteral replaces the lines of a "|" scalar whose header suits the new text too.
func (r *rewriter) rewriteLiteral(s *syntax, text string) bool {
	old, body := s.data.Value, strings.TrimRight(text, "\n")
	sameEnding := text[len(body):] == old[len(strings.TrimRight(old, "\n")):] && len(text)-len(body) <= 1
	if !sameEnding || !literalText.MatchString(body) || !literalText.MatchString(strings.TrimRight(old, "\n")) {
		return false
	}
	first := r.text.nextLine(s.content)
	r.splice(first, s.end, Indent(body, r.text.indentation(first)))
	return true
}

// replace writes a value afresh. A comment at the end of its line stays.
func (r *rewriter) replace(parent *syntax, e entry, want *document.Node) {
	s := e.value
	if parent.flow {
		text := r.style.inline(want)
		if r.style.json && r.style.step != "" {
			text = r.style.flow(want, r.text.indentation(e.start))
		}
		if s.start == s.end && r.text.at(s.start-1) != ':' {
			text = ": " + text
		} else if s.start == s.end {
			text = " " + text
		}
		r.splice(s.start, s.end, text)
		return
	}
	rest, below := r.style.blockValue(parent.kind, want, strings.Repeat(" ", r.text.column(e.start)))
	if s.flow && len(s.entries) > 0 {
		rest, below = " "+r.style.inline(want), ""
	}
	r.splice(e.indicator, s.end, rest)
	r.insert(r.text.nextLine(s.end), below)
}
