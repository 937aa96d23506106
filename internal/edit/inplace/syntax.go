package inplace

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// syntax is a value as it is written. Its offsets are into the document's text.
type syntax struct {
	kind       document.Kind
	start, end int // from its anchor or tag to its last character
	content    int // after its anchor and tag
	flow       bool
	greedy     bool // it ends with a "|+" scalar, which takes any blank lines below
	entries    []entry
	data       *document.Node // of a scalar
	alias      *syntax        // what it refers to, if it is an alias
}

// entry is a member of a mapping or an item of a list.
type entry struct {
	start     int // of its key or dash
	indicator int // just after its colon or dash
	key       string
	merge     bool           // the key is <<
	merged    *document.Node // what the merge key held before any edit
	value     *syntax
}

// name returns the "name" that an item of a list writes out, or "".
func (s *syntax) name() string {
	if s.alias != nil {
		return s.alias.name()
	}
	for _, e := range s.entries {
		if e.key == "name" {
			return e.value.data.Text()
		}
	}
	return ""
}

var greedyHeader = lazy.Regexp(`^[|>]\d?\+`)

// yamlReader adds to the YAML library's tree what it lacks: where each node ends.
type yamlReader struct {
	text    source
	lines   []int
	anchors map[*yaml.Node]*syntax
}

func readYAML(text source) (*syntax, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, err
	}
	r := yamlReader{text: text, lines: []int{0}, anchors: map[*yaml.Node]*syntax{}}
	for at, c := range text {
		if strings.ContainsRune("\n\u0085\u2028\u2029", c) || c == '\r' && text.at(at+1) != '\n' {
			r.lines = append(r.lines, at+utf8.RuneLen(c))
		}
	}
	return r.read(root.Content[0], 0), nil
}

func (r *yamlReader) offset(node *yaml.Node) int {
	at := r.lines[min(node.Line, len(r.lines))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(string(r.text[at:]))
		at += size
	}
	return at
}

// read returns the syntax of a node that comes at or after the offset from.
func (r *yamlReader) read(node *yaml.Node, from int) *syntax {
	s := &syntax{start: r.offset(node), flow: node.Style&yaml.FlowStyle != 0}
	if node.Kind == yaml.AliasNode {
		s.alias, s.content, s.end = r.anchors[node.Alias], s.start, s.start+len("*"+node.Value)
		return s
	}
	if node.Anchor != "" {
		r.anchors[node] = s
	}
	s.content, s.end = r.skipProperties(node, s.start)
	switch node.Kind {
	case yaml.MappingNode:
		s.kind = document.Mapping
		r.readEntries(s, node)
	case yaml.SequenceNode:
		s.kind = document.List
		r.readEntries(s, node)
	default:
		s.data = document.Resolve(node)
		s.kind = s.data.Kind
		if node.Value != "" || node.Style&^yaml.TaggedStyle != 0 {
			s.end = r.scalarEnd(node, s.content)
			s.greedy = greedyHeader.MatchString(string(r.text[s.content:s.end]))
		} else if s.content = s.end; s.start == s.end {
			s.start, s.content, s.end = from, from, from // nothing is written
		}
	}
	return s
}

// skipProperties returns where a node's content starts, and where its anchor and tag end.
func (r *yamlReader) skipProperties(node *yaml.Node, at int) (content, end int) {
	end = at
	anchor, tag := node.Anchor != "", node.Style&yaml.TaggedStyle != 0
	for {
		switch c := r.text.at(at); {
		case c == '&' && anchor:
			anchor, end = false, at+len("&"+node.Anchor)
		case c == '!' && tag:
			tag, end = false, at+strings.IndexAny(string(r.text[at:]), " \t\r\n")
		default:
			return at, end
		}
		at = r.text.nextToken(end)
	}
}

func (r *yamlReader) readEntries(s *syntax, node *yaml.Node) {
	at := s.content
	bracketed := s.flow && (r.text.at(at) == '{' || r.text.at(at) == '[')
	if bracketed {
		at++
	}
	for i := 0; i < len(node.Content); i++ {
		at = r.text.after(at, ',')
		e := entry{start: r.text.nextToken(at), indicator: at}
		if s.kind == document.Mapping {
			key := node.Content[i]
			e.key, e.merge = document.Resolve(key).Value, key.Tag == "!!merge"
			e.indicator = r.text.after(r.read(key, at).end, ':')
			if i++; e.merge {
				e.merged = document.Resolve(node.Content[i])
			}
		} else if !s.flow {
			e.indicator = e.start + len("-")
		}
		e.value = r.read(node.Content[i], e.indicator)
		s.entries, s.greedy, at = append(s.entries, e), e.value.greedy, e.value.end
	}
	if s.end = at; bracketed {
		s.end = min(r.text.nextToken(r.text.after(at, ','))+1, len(r.text))
	}
}

func (r *yamlReader) scalarEnd(node *yaml.Node, at int) int {
	switch {
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return r.text.quotedEnd(at)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return r.text.wordsEnd(at, node.Value)
	case strings.TrimSpace(node.Value) == "":
		return r.text.lineEnd(at)
	}
	end := r.text.lineEnd(r.text.wordsEnd(r.text.nextLine(at), node.Value))
	tail := node.Value[len(strings.TrimRight(node.Value, " \t\n")):]
	for range strings.Count(tail, "\n") - 1 { // the blank lines that "|+" keeps
		end = r.text.lineEnd(r.text.nextLine(end))
	}
	return end
}

// readJSON returns the syntax of the valid JSON value that comes at or after an offset.
func readJSON(text source, at int) *syntax {
	at = text.nextToken(at)
	s := &syntax{start: at, content: at, flow: true, kind: document.List}
	switch text[at] {
	case '{':
		s.kind = document.Mapping
	case '[':
	default:
		s.end = at + strings.IndexAny(string(text[at:]), ",]} \t\r\n")
		if text[at] == '"' {
			s.end = text.quotedEnd(at)
		}
		s.data, _ = document.ParseJSON([]byte(text[at:s.end])) // valid, as the whole is
		s.kind = s.data.Kind
		return s
	}
	for at = text.nextToken(at + 1); text[at] != '}' && text[at] != ']'; at = text.nextToken(text.after(at, ',')) {
		e := entry{start: at, indicator: at}
		if s.kind == document.Mapping {
			end := text.quotedEnd(at)
			_ = json.Unmarshal([]byte(text[at:end]), &e.key) // valid, as the whole is
			e.indicator = text.after(end, ':')
		}
		e.value = readJSON(text, e.indicator)
		s.entries, at = append(s.entries, e), e.value.end
	}
	s.end = at + 1
	return s
}
