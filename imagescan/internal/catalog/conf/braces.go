package conf

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// maxDepth bounds the nesting that is followed. No real configuration comes near it.
const maxDepth = 64

// Braces reads nginx's syntax: a directive ends with ";" or with a block in braces.
func Braces(file, text string) Settings { return newScanner(file, text, false).block(0) }

// CBraces reads BIND's syntax, which is Braces with C's comments too.
func CBraces(file, text string) Settings { return newScanner(file, text, true).block(0) }

type scanner struct {
	file      string
	lines     []string
	rest      string
	line      int
	cComments bool
}

func newScanner(file, text string, cComments bool) *scanner {
	return &scanner{file: file, lines: strings.Split(text, "\n"), rest: text, line: 1, cComments: cComments}
}

func (sc *scanner) block(depth int) Settings {
	var settings Settings
	var current Setting
	end := func() {
		if current.Step.Line > 0 {
			settings = append(settings, current)
		}
		current = Setting{}
	}
	for sc.skip(); sc.rest != ""; sc.skip() {
		c := sc.rest[0]
		if strings.IndexByte(";{}", c) < 0 {
			sc.word(&current)
			continue
		}
		sc.advance(1)
		if c == '{' && depth < maxDepth {
			current.Block = sc.block(depth + 1)
		}
		end()
		if c == '}' && depth > 0 {
			break
		}
	}
	end()
	return settings
}

// word adds the next word to a directive.
func (sc *scanner) word(s *Setting) {
	word, rest := nextWord(sc.rest, ";{}")
	if s.Step.Line == 0 {
		s.Name = word
		s.Step = model.Step{File: sc.file, Line: sc.line, Text: strings.TrimSpace(sc.lines[sc.line-1])}
	} else {
		s.Args = append(s.Args, word)
	}
	sc.advance(len(sc.rest) - len(rest))
}

// skip passes blanks and comments.
func (sc *scanner) skip() {
	for {
		sc.advance(len(sc.rest) - len(strings.TrimLeft(sc.rest, " \t\r\n")))
		var closer string
		switch {
		case strings.HasPrefix(sc.rest, "#"), sc.cComments && strings.HasPrefix(sc.rest, "//"):
			closer = "\n"
		case sc.cComments && strings.HasPrefix(sc.rest, "/*"):
			closer = "*/"
		default:
			return
		}
		_, rest, _ := strings.Cut(sc.rest, closer)
		sc.advance(len(sc.rest) - len(rest))
	}
}

func (sc *scanner) advance(n int) {
	sc.line += strings.Count(sc.rest[:n], "\n")
	sc.rest = sc.rest[n:]
}

// LineBraces reads one directive a line, where a line that ends with "{" opens
// a block and "}" closes it, as in a Caddyfile. A block with no directive before
// it is named "{".
func LineBraces(file, text string) Settings {
	settings, _ := nest(Lines(file, text), 0)
	return settings
}

func nest(flat Settings, depth int) (block, rest Settings) {
	for len(flat) > 0 {
		s := flat[0]
		flat = flat[1:]
		switch last := len(s.Args) - 1; {
		case s.Name == "}" && depth > 0:
			return block, flat
		case depth == maxDepth:
		case s.Name == "{":
			s.Block, flat = nest(flat, depth+1)
		case last >= 0 && s.Args[last] == "{":
			s.Args = s.Args[:last]
			s.Block, flat = nest(flat, depth+1)
		}
		block = append(block, s)
	}
	return block, nil
}
