// Package reference carries an edit of an expanded command back to the command as
// it was written, so that a fix never puts a value in place of $(NAME) or ${NAME}.
package reference

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Syntax is one way of referring to values.
type Syntax struct {
	Pattern *lazy.Pattern
	Expand  func(reference string) string
}

// separator joins arguments. None can hold it.
const separator = "\x00"

// use is one reference in a text, with the expanded words round it.
type use struct {
	reference, value string
	before, after    string
}

var (
	wordBefore = lazy.Regexp(`[^\s\x00]+[\s\x00]+[^\s\x00]*$|^[\s\x00]*[^\s\x00]*$`)
	wordAfter  = lazy.Regexp(`^(?:[^\s\x00]*[\s\x00]+[^\s\x00]+|[^\s\x00]*[\s\x00]*$)`)
)

// Restore returns edited, which was made from the expansion of written, with the
// references of written back in place. It fails where an edit reaches into a
// value, or where a value cannot be told from the text round it.
func (s Syntax) Restore(written, edited []string) ([]string, bool) {
	source, target := strings.Join(written, separator), strings.Join(edited, separator)
	expanded, uses := s.uses(source)
	if len(uses) == 0 {
		return edited, true
	}
	if unedited, _ := restore(expanded, uses); unedited != source {
		return nil, false
	}
	restored, whole := restore(target, uses)
	return strings.Split(restored, separator), whole && s.Pattern.ReplaceAllStringFunc(restored, s.Expand) == target
}

func (s Syntax) uses(source string) (expanded string, uses []use) {
	expand := func(text string) string { return s.Pattern.ReplaceAllStringFunc(text, s.Expand) }
	for _, at := range s.Pattern.FindAllStringIndex(source, -1) {
		reference := source[at[0]:at[1]]
		if value := s.Expand(reference); value != reference {
			uses = append(uses, use{reference, value, wordBefore.FindString(expand(source[:at[0]])), wordAfter.FindString(expand(source[at[1]:]))})
		}
	}
	return expand(source), uses
}

// restore takes a value for a reference's wherever it still has one of its
// neighbours, and reports whether every reference was found.
func restore(text string, uses []use) (restored string, whole bool) {
	type place struct{ at, use int }
	var places []place
	whole = true
	for i, u := range uses {
		found := len(places)
		for at := range len(text) + 1 {
			rest, ok := strings.CutPrefix(text[at:], u.value)
			if ok && (u.before != "" && strings.HasSuffix(text[:at], u.before) || u.after != "" && strings.HasPrefix(rest, u.after) || text == u.value) {
				places = append(places, place{at, i})
			}
		}
		whole = whole && len(places) > found
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.at-b.at, a.use-b.use) })
	var out strings.Builder
	done := 0
	for _, p := range places {
		if p.at >= done {
			out.WriteString(text[done:p.at] + uses[p.use].reference)
			done = p.at + len(uses[p.use].value)
		}
	}
	return out.String() + text[done:], whole
}
