package shell

import "testing"

func TestUnfold(t *testing.T) {
	const root = `if [ "$(id -u)" = 0 ]; then`
	for name, tt := range map[string]struct{ text, want string }{
		"a run of commands": {root + " chown a /a; fi\n" + root + " chmod 700 /a; fi\napp\n", root + "\n    chown a /a\n    chmod 700 /a\nfi\napp\n"},
		"the script's indent": {"f() {\n\t" + root + " exec gosu a b; else exec b; fi\n}\n",
			"f() {\n\t" + root + "\n\t\texec gosu a b\n\telse\n\t\texec b\n\tfi\n}\n"},
		"an else ends a run":     {root + " a; else b; fi\n" + root + " c; fi\n", root + "\n    a\nelse\n    b\nfi\n" + root + "\n    c\nfi\n"},
		"the end of a list":      {"test -d /a &&\n" + root + " a; fi\n" + root + " b; fi\n", "test -d /a &&\n" + root + " a; fi\n" + root + "\n    b\nfi\n"},
		"a semicolon of its own": {root + ` find /a -exec chown a {} \;; fi` + "\n", root + "\n    find /a -exec chown a {} \\;\nfi\n"},
		"a continued line":       {root + " chown a \\\n  /a; fi\napp", root + "\n    chown a \\\n      /a\nfi\napp"},
		"part of a line":         {root + " a; fi || exit 1\n", root + " a; fi || exit 1\n"},
		"a here-document":        {root + " a <<E; fi\nb\nE\n", root + " a <<E; fi\nb\nE\n"},
	} {
		if got := Unfold(tt.text, func(int) bool { return true }); got != tt.want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
	if old := root + " a; fi\n"; Unfold(old, func(int) bool { return false }) != old {
		t.Error("a line of the author's was changed")
	}
}
