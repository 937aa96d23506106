package printable

import (
	"strings"
	"testing"
)

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "",
		"one two three":            "one two|three",
		"a /a/long-path/whole b c": "a|/a/long-path/whole|b c",
		"日本語 日本":                   "日本語|日本",
	} {
		if got := strings.Join(Wrap(text, 7), "|"); got != want {
			t.Errorf("%q wraps as %q, want %q", text, got, want)
		}
	}
}
