// Package quote spells the words of a command for a shell.
package quote

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word quotes an argument, if it needs it.
func Word(word string) string {
	word = strings.ReplaceAll(word, "\x00", "") // no argument can hold one
	// An interactive shell expands history anywhere but in single quotes.
	if strings.Contains(word, "!") && !strings.HasPrefix(bash(word), "$'") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// Quote would take --flag=value for an assignment, which an argument never is.
	if plain := strings.ReplaceAll(word, "=", "-"); bash(plain) == plain {
		return word
	}
	return bash(word)
}

func bash(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // bash can quote all but NUL
	return quoted
}

// Command joins words into a command.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	return strings.Join(quoted, " ")
}
