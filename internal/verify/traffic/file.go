package traffic

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// line is one of a file's, without its ending.
type line struct {
	number int
	text   string
}

// lineError is a mistake at one line.
type lineError struct {
	number int
	error
}

// ReadFile reads an .http file, as the HTTP clients of JetBrains and VS Code write it.
func ReadFile(name string) ([]Step, error) {
	text, err := input.ReadText(name)
	if err != nil {
		return nil, err
	}
	f := &file{dir: filepath.Dir(name), variables: variables{}}
	var steps []Step
	for _, block := range f.blocks(text) {
		step, failure := f.request(block)
		if failure != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, failure.number, failure.error)
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil, fmt.Errorf("%s has no request", name)
	}
	return steps, nil
}

type file struct {
	dir       string
	variables variables
}

var (
	definition = lazy.Regexp(`^\s*@([\w.-]+)\s*=\s*(.*?)\s*$`)
	// afterRequest starts what a client does with the answer.
	afterRequest = lazy.Regexp(`^(> \{%|> \S+\.js\s*$|>>!? |<> )`)
	firstLine    = lazy.Regexp(`^(?:([A-Za-z]+)\s+)?(\S.*?)(?:\s+HTTP/[\d.]+)?$`)
	// unknownHost is a variable that stands for the server, which an environment file usually sets.
	unknownHost = lazy.Regexp(`^(https?://)?\{\{[^{}]*\}\}(:\{\{[^{}]*\}\})?(/|:\d|\?|$)`)
)

func isComment(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//")
}

// blocks splits a file into requests, each from its first line, and takes the variables that are defined between them.
func (f *file) blocks(text string) (blocks [][]line) {
	inRequest, ended := false, false
	for i, text := range slices.Collect(input.Lines(text)) {
		text = strings.TrimRight(text, "\r\n")
		switch defined := definition.FindStringSubmatch(text); {
		case strings.HasPrefix(text, "###"):
			inRequest, ended = false, false
		case ended, inRequest && afterRequest.MatchString(text):
			ended = true
		case inRequest:
			blocks[len(blocks)-1] = append(blocks[len(blocks)-1], line{i + 1, text})
		case defined != nil:
			f.variables[defined[1]] = defined[2]
		case strings.TrimSpace(text) != "" && !isComment(text):
			blocks, inRequest = append(blocks, []line{{i + 1, text}}), true
		}
	}
	return blocks
}

func (f *file) request(lines []line) (Step, *lineError) {
	first, rest := lines[0], lines[1:]
	for ; len(rest) > 0 && strings.IndexAny(strings.TrimSpace(rest[0].text), "?&/") == 0; rest = rest[1:] {
		if !isComment(rest[0].text) {
			first.text = strings.TrimSpace(first.text) + strings.TrimSpace(rest[0].text)
		}
	}
	step, err := f.target(first.text)
	if err != nil {
		return step, &lineError{first.number, err}
	}
	for ; len(rest) > 0 && strings.TrimSpace(rest[0].text) != ""; rest = rest[1:] {
		if err := f.addHeader(step, rest[0].text); err != nil {
			return step, &lineError{rest[0].number, err}
		}
	}
	var failure *lineError
	step.Body, failure = f.body(rest, step.Header.Get("Content-Type"))
	return step, failure
}

func (f *file) target(text string) (Step, error) {
	parts := firstLine.FindStringSubmatch(strings.TrimSpace(text))
	if strings.HasPrefix(parts[2], "< ") {
		return Step{}, errors.New("a script before a request cannot be run; take it out")
	}
	target, err := f.variables.expand(parts[2])
	if err != nil {
		target, err = f.variables.expand(unknownHost.ReplaceAllString(parts[2], "${1}localhost$3"))
	}
	if err != nil {
		return Step{}, err
	}
	return newRequest(parts[1], target)
}

func (f *file) addHeader(step Step, text string) error {
	if isComment(text) {
		return nil
	}
	text, err := f.variables.expand(text)
	if err != nil {
		return err
	}
	name, value, found := strings.Cut(text, ":")
	if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("this is not a header; a blank line goes before a body, and ### between requests")
	}
	step.Header.Add(name, value)
	return nil
}

func (f *file) body(lines []line, contentType string) ([]byte, *lineError) {
	for len(lines) > 0 && strings.TrimSpace(lines[0].text) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && (strings.TrimSpace(lines[len(lines)-1].text) == "" || isComment(lines[len(lines)-1].text) && strings.Contains(contentType, "json")) {
		lines = lines[:len(lines)-1]
	}
	var parts [][]byte
	for _, l := range lines {
		text, err := f.variables.expand(l.text)
		content := []byte(text)
		if name, included := strings.CutPrefix(text, "< "); included && err == nil {
			if name = strings.TrimSpace(name); !filepath.IsAbs(name) {
				name = filepath.Join(f.dir, name)
			}
			content, err = input.ReadFile(name)
		}
		if err != nil {
			return nil, &lineError{l.number, err}
		}
		parts = append(parts, content)
	}
	switch contentType = strings.ToLower(contentType); {
	case strings.HasPrefix(contentType, "multipart/"):
		return bytes.Join(append(parts, nil), []byte("\r\n")), nil
	case strings.HasPrefix(contentType, "application/x-www-form-urlencoded"):
		return bytes.Join(parts, nil), nil
	}
	return bytes.Join(parts, []byte("\n")), nil
}
