package document

import (
	"encoding/json"
	"slices"
	"strings"
)

// jsonParser builds the tree of a text that is known to be valid JSON.
// encoding/json gives no positions but through its slow token stream.
type jsonParser struct {
	text    string
	at      int
	line    int32
	pending []Node // the children so far of every open bracket
}

func parseJSON(text string, line int) *Node {
	root := (&jsonParser{text: text, line: int32(line)}).value()
	return &root
}

// next returns the first byte of the next token. Valid JSON needs no commas or colons.
func (p *jsonParser) next() byte {
	for ; ; p.at++ {
		switch c := p.text[p.at]; c {
		case '\n':
			p.line++
		case '\r':
			if p.text[p.at+1] != '\n' {
				p.line++
			}
		case ' ', '\t', ',', ':':
		default:
			return c
		}
	}
}

func (p *jsonParser) value() Node {
	first := p.next()
	node := Node{Line: p.line}
	switch first {
	case '{':
		node.Kind, node.Children = Mapping, lastOfEach(p.children('}'))
	case '[':
		node.Kind, node.Children = List, p.children(']')
	case '"':
		node.Kind, node.Value = String, p.quoted()
	case 't', 'f':
		node.Kind, node.Value = Bool, p.word()
	case 'n':
		p.word()
	default:
		node.Kind, node.Value = Number, p.word()
	}
	return node
}

func (p *jsonParser) children(closer byte) []Node {
	first := len(p.pending)
	for p.at++; p.next() != closer; {
		key, line := "", p.line
		if closer == '}' {
			key = p.quoted()
		}
		child := p.value()
		child.Key, child.Line = key, line
		p.pending = append(p.pending, child)
	}
	p.at++
	children := slices.Clone(p.pending[first:])
	p.pending = p.pending[:first]
	return children
}

func (p *jsonParser) word() string {
	word := p.text[p.at:]
	if end := strings.IndexAny(word, ",]} \t\r\n{[\""); end >= 0 {
		word = word[:end]
	}
	p.at += len(word)
	return word
}

func (p *jsonParser) quoted() string {
	start, escaped := p.at, false
	for p.at++; p.text[p.at] != '"'; p.at++ {
		if p.text[p.at] == '\\' {
			p.at++
			escaped = true
		}
	}
	p.at++
	if !escaped {
		return p.text[start+1 : p.at-1]
	}
	var text string
	_ = json.Unmarshal([]byte(p.text[start:p.at]), &text) // valid, as the whole is
	return text
}

// ParseJSON returns the tree of any one JSON value.
func ParseJSON(data []byte) (*Node, error) {
	if err := json.Unmarshal(data, &skipped{}); err != nil {
		return nil, err
	}
	return parseJSON(string(data), 1), nil
}
