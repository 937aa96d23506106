// Package document reads YAML and JSON as kubectl does, into one kind of tree
// that remembers its lines.
package document

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Document is one YAML document or JSON value of a file, not yet parsed.
type Document struct {
	Text   string // with its "---" line, if it has one
	Offset int    // of Text in the file's text
	Line   int    // on which Text starts
	JSON   bool

	rest bool // of a file that has too many documents
}

// Error is a reason why a document cannot be parsed.
type Error struct {
	Line    int
	Message string
	Limit   bool // it is valid, but too much to hold
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// What a file may hold. A tree takes up to a hundred times the memory of its text.
const (
	maxDocuments  = 200_000
	maxYAMLValues = 2_000_000
	maxJSONValues = 6_000_000
)

// isTooLarge counts what can start a value, so it errs on the high side.
func (d Document) isTooLarge() bool {
	left, starts := maxYAMLValues, []string{",", "[", "{", "- -", "? "}
	if d.JSON {
		left, starts = maxJSONValues, starts[:3]
	}
	if len(d.Text) < left {
		return false
	}
	for _, start := range starts {
		left -= strings.Count(d.Text, start)
	}
	return left < 0 || !d.JSON && left < lineEnds(d.Text)
}

// Split cuts a file's text into documents, so that a broken one does not hide the rest.
func Split(text string) []Document {
	if documents, ok := splitJSON(text); ok {
		return documents
	}
	var documents []Document
	next := Document{Line: 1}
	cut := func(offset, line int) {
		if next.Text = text[next.Offset:offset]; next.Text != "" {
			documents = append(documents, next)
		}
		next = Document{Offset: offset, Line: line}
	}
	offset, number := 0, 1
	for line := range input.Lines(text) {
		if next.rest = len(documents) >= maxDocuments; next.rest {
			break
		}
		if isMarker(line, "---") {
			cut(offset, number)
		}
		offset, number = offset+len(line), number+1
		if isMarker(line, "...") {
			cut(offset, number)
		}
	}
	cut(len(text), number)
	return documents
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

// splitJSON cuts a stream of JSON values. Text that only starts like one is YAML.
func splitJSON(text string) ([]Document, bool) {
	if !startsLikeJSON(text) {
		return nil, false
	}
	var documents []Document
	decoder := json.NewDecoder(strings.NewReader(text))
	for offset, line := 0, 1; ; {
		err := decoder.Decode(&skipped{})
		if errors.Is(err, io.EOF) {
			return documents, true
		}
		if err != nil || len(documents) >= maxDocuments {
			rest := Document{Text: text[offset:], Offset: offset, Line: line, rest: err == nil}
			return append(documents, rest), offset > 0 && startsLikeJSON(rest.Text)
		}
		value := text[offset:decoder.InputOffset()]
		documents = append(documents, Document{Text: value, Offset: offset, Line: line, JSON: true})
		offset, line = offset+len(value), line+lineEnds(value)
	}
}

func lineEnds(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}

// quotedCharacter is where encoding/json repeats a letter of the text, which may be a secret's.
var quotedCharacter = lazy.Regexp(` '\w'`)

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func startsLikeJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// Parse returns the document's tree, which is nil if it is empty. Its error is an *Error.
func (d Document) Parse() (*Node, error) {
	if d.rest || d.isTooLarge() {
		return nil, &Error{Line: d.Line, Message: "it holds more values than sccfit reads in one piece; split it into several files", Limit: true}
	}
	if d.JSON {
		return parseJSON(d.Text, d.Line), nil
	}
	root, err := parseYAML(d.Text, d.Line)
	if err != nil && strings.HasPrefix(strings.Join(strings.Fields(d.Text[:min(len(d.Text), 64)]), ""), `{"`) {
		// It was meant as JSON, whose parser places the fault better.
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.Text), &skipped{})); ok {
			before := strings.TrimRight(d.Text[:syntax.Offset], "\r\n")
			return nil, &Error{Line: d.Line + lineEnds(before), Message: "invalid JSON: " + quotedCharacter.ReplaceAllString(syntax.Error(), "")}
		}
	}
	return root, err
}

// Parse returns the tree of a text's first document that is not empty, or nil.
func Parse(text string) (*Node, error) {
	for _, document := range Split(text) {
		if root, err := document.Parse(); root != nil || err != nil {
			return root, err
		}
	}
	return nil, nil
}

// ParseAll returns the tree of each document, in the order of Split, and the first error. An empty or broken one is nil.
func ParseAll(text string) (roots []*Node, first error) {
	for _, document := range Split(text) {
		root, err := document.Parse()
		roots, first = append(roots, root), cmp.Or(first, err)
	}
	return roots, first
}
