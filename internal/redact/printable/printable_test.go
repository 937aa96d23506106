package printable

import "testing"

func TestControlCharactersAreDisarmed(t *testing.T) {
	const hostile = "a\x1b[2Jb\u009bc\u202ed\r\n\tré 日本"
	if got, want := Line(hostile), "a�[2Jb�c�d   ré 日本"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
	if got, want := Text(hostile), "a�[2Jb�c�d\n\tré 日本"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
}
