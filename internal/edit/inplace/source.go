package inplace

import (
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// source is the text of a document. It ends with a newline.
type source string

func (s source) at(offset int) byte {
	if offset < 0 || offset >= len(s) {
		return 0
	}
	return s[offset]
}

func (s source) lineStart(at int) int { return strings.LastIndexByte(string(s[:at]), '\n') + 1 }

func (s source) nextLine(at int) int {
	if at >= len(s) {
		return len(s)
	}
	return at + strings.IndexByte(string(s[at:]), '\n') + 1
}

// lineEnd returns the offset of the line break, which may be CRLF.
func (s source) lineEnd(at int) int {
	end := s.nextLine(at) - 1
	if end > at && s[end-1] == '\r' {
		end--
	}
	return end
}

func (s source) column(at int) int { return at - s.lineStart(at) }

// indentation returns the blanks that start the line of an offset.
func (s source) indentation(at int) string {
	start := s.lineStart(at)
	return string(s[start:s.skipBlanks(start)])
}

func (s source) startsLine(at int) bool {
	return s.blanksBefore(at) == 0 || s[s.blanksBefore(at)-1] == '\n'
}

// endsLine reports whether at most a comment follows on the line.
func (s source) endsLine(at int) bool { return strings.IndexByte("#\r\n", s.at(s.skipBlanks(at))) >= 0 }

func (s source) skipBlanks(at int) int {
	for s.at(at) == ' ' || s.at(at) == '\t' {
		at++
	}
	return at
}

func (s source) blanksBefore(at int) int { return len(strings.TrimRight(string(s[:at]), " \t")) }

// nextToken skips white space and comments.
func (s source) nextToken(at int) int {
	for at = s.skipBlanks(at); s.endsLine(at); at = s.skipBlanks(at) {
		if s[at] == '#' {
			at = s.nextLine(at)
		} else {
			at++
		}
	}
	return at
}

// commentedOut matches a comment that is YAML itself, and so is not about the entry below.
var commentedOut = lazy.Regexp(`^#+\s*(- |[a-z][\w./-]*:(\s+\S+)?\s*$)`)

// commentAbove returns the start of the comment that stands directly above the entry at an
// offset, or of the entry's line if it has none. It looks no further back than from.
func (s source) commentAbove(entry, from int) int {
	start := s.lineStart(entry)
	for start > from {
		above := s.lineStart(start - 1)
		text := s.skipBlanks(above)
		if above < from || s[text] != '#' || s.column(text) != s.column(entry) || commentedOut.MatchString(string(s[text:s.lineEnd(text)])) {
			break
		}
		start = above
	}
	return start
}

// after returns the offset after mark if that is the next token, and otherwise at.
func (s source) after(at int, mark byte) int {
	if next := s.nextToken(at); s.at(next) == mark {
		return next + 1
	}
	return at
}

func (s source) quotedEnd(at int) int {
	quote := s.at(at)
	for at++; at < len(s); at++ {
		switch {
		case quote == '"' && s[at] == '\\', quote == '\'' && s[at] == quote && s.at(at+1) == quote:
			at++
		case s[at] == quote:
			return at + 1
		}
	}
	return len(s)
}

// wordsEnd returns the end of an unquoted scalar. Folding changes only white
// space, so the text has the value's words in order.
func (s source) wordsEnd(at int, value string) int {
	for word := range strings.FieldsSeq(value) {
		if found := strings.Index(string(s[at:]), word); found >= 0 {
			at += found + len(word)
		}
	}
	return at
}
