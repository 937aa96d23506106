// Package dockerfile works out the image that a Dockerfile builds, without
// building it, and matches a Dockerfile with an image that was built from it.
// Where Buildah and BuildKit differ, it keeps only what holds for both.
package dockerfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// maxText is the size of the largest Dockerfile, or file of its context, that is read.
const maxText = 4 << 20

// Error is a mistake in a Dockerfile.
type Error struct {
	File string
	Line int // 0 where no one line is at fault
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Source is a parsed Dockerfile.
type Source struct {
	Path   string
	Raw    []byte
	Lines  []string // decoded, each with its own line end
	Escape rune
	Args   []*parser.Node // those before the first FROM
	Stages []*Stage
}

// Stage is a FROM and the instructions that follow it.
type Stage struct {
	Name  string // lower case; empty if it has none
	Base  string // not yet expanded
	From  *parser.Node
	Nodes []*parser.Node
}

// Parse reads the Dockerfile at path, or raw in its place if that is not nil.
func Parse(path string, raw []byte) (*Source, error) {
	var err error
	if raw == nil {
		if raw, err = readText(path); err != nil {
			return nil, err
		}
	}
	s, text := &Source{Path: path, Raw: raw}, input.Text(raw)
	s.Lines, text = slices.Collect(strings.Lines(text)), strings.ReplaceAll(text, "\r\n", "\n")
	switch {
	case strings.Contains(text, "\x00"):
		return nil, s.errorAt(0, errors.New("it holds NUL bytes; save it as UTF-8"))
	case len(s.Lines) == 1 && strings.Contains(strings.TrimSpace(text), "\r"):
		return nil, s.errorAt(0, errors.New("its lines end in CR alone, which no builder reads; save it with LF or CRLF"))
	}
	parsed, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		return nil, s.errorAt(lineOf(err), withoutValues(err))
	}
	s.Escape = parsed.EscapeToken
	for _, node := range parsed.AST.Children {
		if err := s.add(node); err != nil {
			return nil, s.errorAt(node.StartLine, err)
		}
	}
	if len(s.Stages) == 0 {
		return nil, s.errorAt(0, errors.New("there is no FROM"))
	}
	return s, nil
}

func (s *Source) add(node *parser.Node) error {
	parsed, err := instructions.ParseInstruction(node)
	if err != nil {
		return withoutValues(err)
	}
	switch stage, starts := parsed.(*instructions.Stage); {
	case starts:
		s.Stages = append(s.Stages, &Stage{Name: stage.Name, Base: stage.BaseName, From: node})
	case len(s.Stages) > 0:
		last := s.Stages[len(s.Stages)-1]
		last.Nodes = append(last.Nodes, node)
	case kindOf(node) == "ARG":
		s.Args = append(s.Args, node)
	default:
		return fmt.Errorf("%s comes before the first FROM, where only ARG may", kindOf(node))
	}
	return nil
}

// quotedValue is where BuildKit repeats a word of the file. A line that lost its backslash makes an instruction of any word.
var quotedValue = lazy.Regexp(`".*"|(unknown instruction: )[A-Za-z]*[^A-Za-z\s]\S*`)

func withoutValues(err error) error {
	return errors.New(quotedValue.ReplaceAllString(err.Error(), "${1}[...]"))
}

func (s *Source) errorAt(line int, err error) error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	return &Error{File: s.Path, Line: line, Err: err}
}

func lineOf(err error) int {
	if located, ok := errors.AsType[*parser.LocationError](err); ok && len(located.Locations) > 0 && len(located.Locations[0]) > 0 {
		return located.Locations[0][0].Start.Line
	}
	return 0
}

func kindOf(node *parser.Node) string { return strings.ToUpper(node.Value) }

// argumentsOf is an instruction as written, without its keyword and its flags.
func argumentsOf(node *parser.Node) string {
	words := strings.Fields(node.Original)
	if len(words) > 0 {
		words = words[1:]
	}
	return strings.Join(withoutFlags(words), " ")
}

func withoutFlags(words []string) []string {
	for len(words) > 0 && strings.HasPrefix(words[0], "--") {
		words = words[1:]
	}
	return words
}

func readText(path string) ([]byte, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxText+1))
	if len(text) > maxText {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxText>>20)
	}
	return text, err
}
