package document

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// maxDepth also stops an anchor that contains itself.
const maxDepth = 1000

// maxAliasedValues stops an alias bomb. It grows with the document, so that a
// file of many small bombs costs no more than one large one.
func maxAliasedValues(size int) int { return min(2000+20*size, 5_000_000) }

func parseYAML(text string, line int) (*Node, error) {
	if isEmpty(text) {
		return nil, nil
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n" // as kubectl does, which shows in a block scalar
	}
	var parsed yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&parsed); err != nil {
		return nil, SyntaxError(err, text, line)
	}
	if err := decoder.Decode(new(yaml.Node)); err == nil {
		return nil, &Error{Line: line, Message: "invalid YAML: a second document starts here without a line of its own for ---"}
	} else if !errors.Is(err, io.EOF) {
		return nil, SyntaxError(err, text, line)
	}
	r := resolver{linesAbove: line - 1, mayAlias: maxAliasedValues(len(text))}
	root := r.resolve(parsed.Content[0], 0, false)
	if r.err != nil || root.Kind == Null {
		return nil, r.err
	}
	return &root, nil
}

// Resolve returns the data of a part of a YAML document that Parse accepts.
func Resolve(syntax *yaml.Node) *Node {
	node := (&resolver{mayAlias: math.MaxInt}).resolve(syntax, 0, false)
	return &node
}

// isEmpty reports whether text has only comments, directives and markers.
func isEmpty(text string) bool {
	for line := range input.Lines(text) {
		word := strings.TrimSpace(line)
		if word != "" && word[0] != '#' && line[0] != '%' && word != "---" && word != "..." {
			return false
		}
	}
	return true
}

var (
	errorPrefix     = lazy.Regexp(`^yaml: (?:line (\d+): )?`)
	indentedWithTab = lazy.Regexp(`(?m)^ *\t`)
	unknownAnchor   = lazy.Regexp(`(?s)^unknown anchor '(.*)' referenced`)
)

// SyntaxError places the YAML library's error about a text that starts on the given line. It repeats none of the text.
func SyntaxError(err error, text string, first int) *Error {
	message, line := err.Error(), first
	if match := errorPrefix.FindStringSubmatch(message); match != nil {
		within, _ := strconv.Atoi(match[1])
		message, line = message[len(match[0]):], line+max(within-1, 0)
	}
	if match := unknownAnchor.FindStringSubmatch(message); match != nil { // often a password
		message = "a value that starts with * names no anchor above it; if it is text, put it in quotes"
		line += lineEnds(text[:max(strings.Index(text, "*"+match[1]), 0)])
	}
	near := linesNear(text, line-first)
	switch {
	case strings.Contains(text, "\x00"):
		message = "it holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8"
	case !utf8.ValidString(text):
		message = "it is not UTF-8; save it as that"
		line = first + lineEnds(text[:max(strings.IndexRune(text, utf8.RuneError), 0)])
	case indentedWithTab.MatchString(near):
		message += "; indent with spaces, not tabs"
	case strings.Contains(near, "\u00a0"):
		message += "; there is a no-break space here, as in text copied from a web page"
	case strings.Contains(near, "```"):
		message += "; remove the ``` of Markdown"
	}
	return &Error{Line: line, Message: "invalid YAML: " + message}
}

// linesNear returns a line, counted from 0, with its neighbours. The library may be one out.
func linesNear(text string, line int) string {
	var near strings.Builder
	at := 0
	for each := range input.Lines(text) {
		if at++; line <= at && at <= line+2 {
			near.WriteString(each)
		}
	}
	return near.String()
}

// resolver turns YAML's syntax into data.
type resolver struct {
	linesAbove int
	mayAlias   int        // how many more values
	alias      *yaml.Node // the outermost that is being expanded
	err        error
}

func (r *resolver) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Line: r.linesAbove + at.Line, Message: fmt.Sprintf(format, args...)}
	}
}

func (r *resolver) exceed(at *yaml.Node, limit string) {
	if r.err == nil {
		r.err = &Error{Line: r.linesAbove + at.Line, Message: limit, Limit: true}
	}
}

func (r *resolver) resolve(source *yaml.Node, depth int, aliased bool) Node {
	if aliased {
		r.mayAlias--
	}
	switch {
	case r.mayAlias < 0:
		r.exceed(r.alias, "aliases expand to far more values than the document has bytes")
	case depth > maxDepth:
		r.exceed(source, fmt.Sprintf("values are nested more than %d deep", maxDepth))
	}
	node := Node{Line: int32(r.linesAbove + source.Line)}
	if r.err != nil {
		return node
	}
	switch source.Kind {
	case yaml.AliasNode:
		if !aliased {
			r.alias = source
		}
		return r.resolve(source.Alias, depth+1, true)
	case yaml.MappingNode:
		node.Kind, node.Children = Mapping, r.members(source, depth, aliased)
	case yaml.SequenceNode:
		node.Kind, node.Children = List, make([]Node, len(source.Content))
		for i, item := range source.Content {
			node.Children[i] = r.resolve(item, depth+1, aliased)
		}
	default:
		node.Kind, node.Value = scalar(source)
	}
	return node
}

// members resolves a mapping. kubectl applies a merge key where it stands, so
// it overrides the keys above it, although the YAML specification says otherwise.
func (r *resolver) members(source *yaml.Node, depth int, aliased bool) []Node {
	members := make([]Node, 0, len(source.Content)/2)
	var merged []Node
	for i := 0; i+1 < len(source.Content) && r.err == nil; i += 2 {
		key := source.Content[i]
		member := r.resolve(source.Content[i+1], depth+1, aliased)
		if key.Tag == "!!merge" {
			merged = overlay(overlay(merged, lastOfEach(members)), r.merge(key, member))
			members = nil
			continue
		}
		name := r.resolve(key, depth+1, aliased)
		if name.Kind == Mapping || name.Kind == List {
			r.fail(key, "a key is %s; if this is a template, render it first", name.Kind)
		}
		member.Key, member.Line = name.Value, int32(r.linesAbove+key.Line)
		members = append(members, member)
	}
	return overlay(merged, lastOfEach(members))
}

// merge returns the members that a merge key brings. In a list, the first mapping wins.
func (r *resolver) merge(key *yaml.Node, value Node) []Node {
	sources := []Node{value}
	if value.Kind == List {
		sources = value.Children
	}
	var members []Node
	for _, source := range sources {
		if source.Kind != Mapping {
			r.fail(key, "<< merges mappings, and this is %s", source.Kind)
		}
		members = overlay(source.Children, members)
	}
	return members
}

// overlay returns the members of both mappings, with those of top winning.
func overlay(bottom, top []Node) []Node {
	if len(bottom) == 0 {
		return top
	}
	hidden := make(map[string]bool, len(top))
	for _, member := range top {
		hidden[member.Key] = true
	}
	var members []Node
	for _, member := range bottom {
		if !hidden[member.Key] {
			members = append(members, member)
		}
	}
	return append(members, top...)
}

// scalar follows YAML 1.1, as kubectl does: yes is true, and 0644 is octal.
func scalar(source *yaml.Node) (Kind, string) {
	tag := source.Tag
	if source.Style == 0 || tag == "!!bool" {
		switch source.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
			return Bool, "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
			return Bool, "false"
		}
	}
	switch tag {
	case "!!null":
		return Null, ""
	case "!!int":
		if n, err := strconv.ParseInt(strings.ReplaceAll(source.Value, "_", ""), 0, 64); err == nil {
			return Number, strconv.FormatInt(n, 10)
		}
		fallthrough
	case "!!float":
		var f float64
		if source.Decode(&f) == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
			return Number, strconv.FormatFloat(f, 'f', -1, 64)
		}
	case "!!binary":
		var text string
		if source.Decode(&text) == nil {
			return String, text
		}
	}
	return String, source.Value
}
