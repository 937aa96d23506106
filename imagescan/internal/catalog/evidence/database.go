package evidence

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var sqlChange = lazy.Regexp(`(?i)^\s*(insert|update|delete|replace|alter|vacuum)\b`)

// useDatabase follows the calls that open and change a SQLite database, and reports whether c is one.
func (s scope) useDatabase(c callee, args arguments) bool {
	first := args.get(0, "database")
	switch name := c.last(); {
	case (name == "connect" || name == "Database") && strings.Contains(c.name, "sqlite"), name == "DatabaseSync":
		if s.database = first; !s.p.Exists(first) {
			s.changeDatabase(c.line)
		}
	case name == "create_engine":
		_, s.database, _ = strings.Cut(first, "sqlite:///")
	case name == "create_all" && !s.p.Exists(s.database), strings.HasPrefix(name, "exec") && sqlChange.MatchString(first):
		s.changeDatabase(c.line)
	default:
		return false
	}
	return true
}

// changeDatabase needs the directory too, for the journal.
func (s scope) changeDatabase(line int) {
	if proc.KnownPrefix(s.database) == "" || strings.Contains(s.database, ":") {
		return
	}
	if s.p.Exists(s.database) {
		s.needFor(model.UseData, fill(s.p, path.Dir(s.database)), line)
	}
	s.needFor(model.UseData, s.write(s.database), line)
}
