package conf

import (
	"strconv"
	"strings"
	"testing"
)

// spell gives "section/name=arg,arg@line{block}" for each setting.
func spell(settings Settings) string {
	var words []string
	for _, s := range settings {
		word := strings.TrimPrefix(s.Section+"/", "/") + s.Name
		if len(s.Args) > 0 {
			word += "=" + strings.Join(s.Args, ",")
		}
		if s.Step.Line > 0 {
			word += "@" + strconv.Itoa(s.Step.Line)
		}
		if len(s.Block) > 0 {
			word += "{" + spell(s.Block) + "}"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestParsers(t *testing.T) {
	for _, tt := range []struct {
		name       string
		parse      Parser
		text, want string
	}{
		{"lines", Lines, "# no\na 'b c' \"\" d # no\r\ne \\\n f", "a=b c,,d@2 e=f@3"},
		{"INI", INI, "a=1\n; no\n[s] ; no\nb = \"x ; y\" ; no\nbare\nc = 'x' 'y'", "a=1@1 s/b=x ; y@4 s/bare@5 s/c='x' 'y'@6"},
		{"Python's INI", PythonINI, "[s]\na: b=1\n  c=2 ; no\nd = x:y\n[t]\n  e=1", "s/a=b=1 c=2@2 s/d=x:y@4 t/e=1@6"},
		{"properties", Properties, "! no\na: 1\nb 2\nc = x:y", "a=1@2 b=2@3 c=x:y@4"},
		{"dotted", Dotted, "a=1\n[s.t]\nb=2", "a=1@1 s.t/s.t.b=2@3"},
		{"tagged", Tagged, "<A x>\n<B>\nc 1\n</B>\n</A>\n</stray>\nd", "A=x@1{B@2{c=1@3}} d@7"},
		{"braces", Braces, "a 1; # b;\nc {\n d '}' ${e}f;\n}g;", "a=1@1 c@2{d=},${e}f@3} g@4"},
		{"braces left open", Braces, "} a { b", "a@1{b@1}"},
		{"C comments", CBraces, "/* a;\n*/ b { c; }; // d;", "b@2{c@2}"},
		{"line braces", LineBraces, "{\n a\n}\nb c {\n d {e}\n}", "{@1{a@2} b=c@4{d={e}@5}"},
		{"YAML", YAML, "a:\n  b: 1\n  c:\n  - d: 2\n  - 3", "a.b=1@2 a.c.d=2@4 a.c=3@5"},
		{"broken YAML", YAML, "a: [", ""},
		{"XML", XML, "<?xml version='1.0' encoding='latin1'?>\n<a>\n<!-- <b c='1'/> -->\n<b c='2'/></a>", "a b{c=2@4}"},
	} {
		if got := spell(tt.parse("f", tt.text)); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestFlags(t *testing.T) {
	const known = "port|p= D= d sd="
	for _, tt := range []struct {
		flags                Flags
		args, want, operands string
	}{
		{Flags{Known: known}, "-dp80 a --port 81 --port=82 -p 83", "d port=80 port=81 port=82 port=83", "a"},
		{Flags{Known: known}, "-DX=1 -sd y --other=z --flag a -- -d", "D=X=1 sd=y other=z flag", "a -d"},
		{Flags{Known: known, Words: true}, "-debug -port 80 -", "debug port=80", "-"},
		{Flags{Known: known, Ordered: true}, "-d a -p 80", "d", "a -p 80"},
		{Flags{Known: known}, "-p", "port", ""},
	} {
		flags, operands := tt.flags.Parse(strings.Fields(tt.args))
		if spell(flags) != tt.want || strings.Join(operands, " ") != tt.operands {
			t.Errorf("%s: got %q and %q, want %q and %q", tt.args, spell(flags), operands, tt.want, tt.operands)
		}
	}
}

func TestNamesMatchInAnyCaseButLetters(t *testing.T) {
	settings := Lines("f", "Listen 1\nlisten 2\nD 3")
	if got := settings.Last("LISTEN").Value(); got != "2" {
		t.Errorf("LISTEN is %q, want 2", got)
	}
	if settings.Has("d") {
		t.Error("d matches D")
	}
}

// FuzzParsers checks that no text stops a parser, or yields a line that is not in it.
func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"", "\\", "a \\", "'", "${", "<", "<>", "[", "=", "/*", "a: &a [*a]", strings.Repeat("a {\n", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []Parser{Lines, INI, PythonINI, Properties, Tagged, Braces, CBraces, LineBraces, XML} {
			for _, s := range parse("f", text).Flat() {
				if s.Step.Line > strings.Count(text, "\n")+1 {
					t.Errorf("%+v is past the end", s.Step)
				}
			}
		}
		YAML("f", text)
	})
}
