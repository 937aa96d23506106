package reference

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/lazy"
)

func TestRestore(t *testing.T) {
	values := map[string]string{"${NAME}": "app", "${MASK}": "0", "${NONE}": "", "${ALL}": "chown app /data; app"}
	syntax := Syntax{Pattern: lazy.Regexp(`\$\{\w+\}`), Expand: func(reference string) string {
		if value, ok := values[reference]; ok {
			return value
		}
		return reference
	}}
	// A bar parts arguments, and no text stands for a refusal.
	for _, tt := range []struct{ name, written, edited, want string }{
		{"no reference", "sh|-c|chown app /data", "sh|-c|true", "sh|-c|true"},
		{"one that has no value", "run ${OTHER}", "exec run ${OTHER}", "exec run ${OTHER}"},
		{"the same word written out", "chown app /data; run --as ${NAME}", "if r; then chown app /data; fi; run --as app", "if r; then chown app /data; fi; run --as ${NAME}"},
		{"copied by the edit", "gosu x run --as ${NAME}", "if r; then gosu x run --as app; else run --as app; fi", "if r; then gosu x run --as ${NAME}; else run --as ${NAME}; fi"},
		{"a value that the edit uses too", "umask ${MASK}; chown x /a", "umask 0; if [ u = 0 ]; then chown x /a; fi", "umask ${MASK}; if [ u = 0 ]; then chown x /a; fi"},
		{"side by side, and empty", "a; run ${NAME} ${NONE} ${MASK}", "b; run app  0", "b; run ${NAME} ${NONE} ${MASK}"},
		{"a whole argument", "chown|${NAME}|/data", "sh|-c|guard|chown|app|/data", "sh|-c|guard|chown|${NAME}|/data"},
		{"an edit inside a value", "sh|-c|${ALL}", "sh|-c|if r; then chown app /data; fi; app", ""},
		{"not to be told apart", "run --as ${NAME}; run --as app; x", "run --as app; run --as app; y", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			restored, ok := syntax.Restore(strings.Split(tt.written, "|"), strings.Split(tt.edited, "|"))
			if got := strings.Join(restored, "|"); ok != (tt.want != "") || ok && got != tt.want {
				t.Errorf("got %q, %v; want %q", got, ok, tt.want)
			}
		})
	}
}
