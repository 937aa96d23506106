package listing

import "strings"

// filter holds words that a row must all match. One that starts with ! must not match.
type filter []string

func parseFilter(text string) filter { return strings.Fields(strings.ToLower(text)) }

func (f filter) admits(item *Item) bool {
	for _, word := range f {
		if word, negated := strings.CutPrefix(word, "!"); word != "" && item.matches(word) == negated {
			return false
		}
	}
	return true
}

func (item *Item) matches(word string) bool {
	switch {
	case word == "staged" && item.Staged != "", word == "changed" && item.Was != nil:
		return true
	}
	return strings.Contains(item.words, word)
}
