package evidence

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// maxNesting bounds brackets and blocks within one another.
const maxNesting = 40

type tokenKind int

const (
	word  tokenKind = iota // a name, a number or an operator
	text                   // a string, without its quotes
	group                  // what a pair of brackets holds
	block                  // statements
)

// token is a piece of Python or JavaScript. The two are alike enough, at the
// depth to which they are read here, to share one form.
type token struct {
	kind       tokenKind
	value      string // for a group, its opening bracket
	template   bool   // a string with expressions in it
	inner      []token
	statements [][]token
	line       int
	column     int // of the first token of a line; otherwise -1
}

func (t token) is(values ...string) bool { return t.kind == word && slices.Contains(values, t.value) }

func (t token) opens(bracket string) bool { return t.kind == group && t.value == bracket }

var (
	pythonToken = lazy.Regexp(`^(?:#[^\n]*|\\\n|[rbfuRBFU]{0,2}(?:(?s:""".*?"""|'''.*?''')|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\w+|[=!<>+*/-]=|->|(?s:.))`)
	scriptToken = lazy.Regexp("^(?://[^\\n]*|(?s:/\\*.*?\\*/)|`(?:[^`\\\\]|\\\\.)*`|" + `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|[=!]==?|[<>+*/-]=|=>|&&|\|\||\?\?|\?\.|(?s:.))`)
	regexToken  = lazy.Regexp(`^/(?:[^/\\\n\[*]|\\.|\[[^\]\n]*\])(?:[^/\\\n\[]|\\.|\[[^\]\n]*\])*/`)
)

type lexer struct {
	rest         string
	python       bool
	line, column int
	fresh        bool // nothing but space has been seen on this line
}

// tokens reads up to the bracket that closes the present group.
func (l *lexer) tokens(depth int) []token {
	var all []token
	for l.rest != "" {
		t := token{line: l.line, column: -1}
		if l.fresh {
			t.column = l.column
		}
		piece := l.next(len(all) == 0 || all[len(all)-1].is("=", ",", ":", "return", "&&", "||", "!"))
		switch quote := strings.IndexAny(piece, "\"'`"); {
		case strings.TrimSpace(piece) == "", piece == "\\\n", piece[0] == '#', !l.python && (strings.HasPrefix(piece, "//") || strings.HasPrefix(piece, "/*")):
			continue
		case piece == ")", piece == "]", piece == "}":
			if l.fresh = false; depth > 0 {
				return all
			}
			continue
		case (piece == "(" || piece == "[" || piece == "{") && depth < maxNesting:
			l.fresh = false
			t.kind, t.value, t.inner = group, piece, l.tokens(depth+1)
		case quote >= 0 && len(piece) > quote+1 && piece[0] != '/':
			t.kind, t.value = text, strings.Trim(piece[quote:], piece[quote:quote+1])
			t.template = piece[0] == '`' || strings.ContainsAny(piece[:quote], "fF")
		default:
			t.value = piece
		}
		all, l.fresh = append(all, t), false
	}
	return all
}

func (l *lexer) next(expectsValue bool) string {
	var piece string
	switch c := l.rest[0]; {
	case strings.IndexByte(" \t\n()[]{},.;:", c) >= 0:
		piece = l.rest[:1]
	case l.python:
		piece = pythonToken.FindString(l.rest)
	case expectsValue && c == '/' && regexToken.MatchString(l.rest):
		piece = regexToken.FindString(l.rest)
	default:
		piece = scriptToken.FindString(l.rest)
	}
	l.rest, l.line, l.column = l.rest[len(piece):], l.line+strings.Count(piece, "\n"), l.column+len(piece)
	if piece == "\n" {
		l.fresh, l.column = true, 0
	}
	return piece
}

func lex(source string, python bool) []token {
	return (&lexer{rest: source, python: python, line: 1, fresh: true}).tokens(0)
}

// pythonStatements splits lines, and makes what is indented below a line its last token.
func pythonStatements(tokens []token, depth int) [][]token {
	var statements [][]token
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && tokens[end].column < 0 {
			end++
		}
		below := end
		for below < len(tokens) && (tokens[below].column < 0 || tokens[below].column > tokens[0].column) {
			below++
		}
		line, body := slices.Clone(tokens[:end]), tokens[end:below]
		colon := slices.IndexFunc(line, func(t token) bool { return t.is(":") })
		if colon > 0 && depth < maxNesting && line[0].is("if", "elif", "else", "try", "except", "finally", "with", "for", "while", "def", "async", "class") {
			if len(body) == 0 {
				body = tokens[colon+1 : end]
			}
			statements = append(statements, append(line[:colon], token{kind: block, statements: pythonStatements(body, depth+1)}))
		} else {
			statements = append(statements, split(line, ";")...)
		}
		tokens = tokens[below:]
	}
	return statements
}

// scriptStatements splits JavaScript at semicolons, and at line ends that stand for one.
func scriptStatements(tokens []token) [][]token {
	var statements [][]token
	var current []token
	for _, t := range markBlocks(tokens) {
		if n := len(current); n > 0 && (t.is(";") || endsStatement(current, t)) {
			statements, current = append(statements, current), nil
		}
		if !t.is(";") {
			current = append(current, t)
		}
	}
	return append(statements, current)
}

var operator = lazy.Regexp(`^[^\w$]`)

func endsStatement(current []token, next token) bool {
	last := current[len(current)-1]
	if last.kind == block && current[0].is("if", "else", "try", "catch", "finally", "for", "while", "function", "async", "class") {
		return true
	}
	awaitsBody := len(current) == 2 && current[0].is("if", "for", "while") || last.is("else")
	continues := func(t token) bool { return t.kind == word && operator.MatchString(t.value) }
	return next.column >= 0 && next.kind == word && !awaitsBody && !continues(last) && !continues(next)
}

// markBlocks tells braces that hold statements from those that hold an object.
func markBlocks(tokens []token) []token {
	for i := range tokens {
		t := &tokens[i]
		switch {
		case t.opens("{") && i > 0 && (tokens[i-1].opens("(") || tokens[i-1].is("=>", "else", "try", "catch", "finally", "do")):
			t.kind, t.statements, t.inner = block, scriptStatements(t.inner), nil
		case t.kind == group:
			t.inner = markBlocks(t.inner)
		}
	}
	return tokens
}

// split cuts tokens at any of the separators.
func split(tokens []token, separators ...string) [][]token {
	parts := [][]token{nil}
	for _, t := range tokens {
		if t.is(separators...) {
			parts = append(parts, nil)
		} else {
			parts[len(parts)-1] = append(parts[len(parts)-1], t)
		}
	}
	return parts
}

// mentions reports whether any of the words occurs, at any depth.
func mentions(tokens []token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool {
		return t.is(words...) || mentions(t.inner, words...) ||
			slices.ContainsFunc(t.statements, func(statement []token) bool { return mentions(statement, words...) })
	})
}
