package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// declaration is one use of declare, local, export or readonly.
type declaration struct {
	builtin string
	letters string // the options that are turned on
}

func (d declaration) has(letters string) bool { return strings.ContainsAny(d.letters, letters) }

func (s *shell) declareClause(clause *syntax.DeclClause) status {
	d := declaration{builtin: clause.Variant.Value}
	result := status{}
	for _, assign := range clause.Args {
		switch {
		case assign.Name == nil:
			if st := s.declareWords(&d, s.fields(assign.Value)); st.Failed() {
				result = st
			}
		case assign.Naked:
			if st := s.declare(d, assign.Name.Value, nil); st.Failed() {
				result = st
			}
		case assign.Array != nil:
			s.declare(d, assign.Name.Value, func() { s.assign(assign) })
		default:
			s.seen = reason{}
			value := s.literal(assign.Value) // before a local hides the name
			s.declare(d, assign.Name.Value, func() { s.assignValue(assign.Name.Value, assign, value) })
		}
	}
	return result
}

// declareWords handles options, and operands that were expanded: export "$name=$value".
func (s *shell) declareWords(d *declaration, words []string) status {
	result := status{}
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"):
			d.letters += word[1:]
		case !proc.Known(name):
			s.p.Blind(model.BlindValue, "a script sets a variable whose name is not known")
		case assigns:
			s.declare(*d, name, func() { s.set(name, value) })
		default:
			if st := s.declare(*d, name, nil); st.Failed() {
				result = st
			}
		}
	}
	return result
}

func (s *shell) declare(d declaration, name string, assign func()) status {
	if d.has("fF") {
		fn, ok := s.functions[name]
		if ok && (d.builtin == "export" || d.has("x")) {
			token := fmt.Sprintf("%s:%d", fn.script.file, fn.body.Pos().Offset())
			s.exported[token] = fn
			s.scopes[0][functionPrefix+name] = variable{set: true, exported: true, value: token}
		}
		return truth(ok)
	}
	if d.has("p") {
		s.p.Print(proc.Maybe)
		return truth(s.variable(name).set)
	}
	inner := s.scopes[len(s.scopes)-1]
	if _, there := inner[name]; !there && len(s.calls) > 0 && d.builtin != "export" && d.builtin != "readonly" && !d.has("g") {
		outer := s.variable(name)
		if outer.readonly = false; s.dash {
			inner[name] = outer
		} else {
			inner[name] = variable{exported: outer.exported}
		}
	}
	v := s.variable(name)
	v.integer, v.associative = v.integer || d.has("i"), v.associative || d.has("A")
	if d.has("aA") && v.items == nil {
		v = v.asArray()
	}
	if s.store(name, v); assign != nil {
		assign()
	}
	v = s.variable(name)
	v.readonly = v.readonly || d.builtin == "readonly" || d.has("r")
	if d.builtin == "export" {
		v.exported = !d.has("n")
	} else {
		v.exported, v.reference = v.exported || d.has("x"), d.has("n")
	}
	s.store(name, v)
	return status{}
}

func (s *shell) unset(args []string) status {
	functions := false
	for _, arg := range args {
		name, key, indexed := strings.Cut(strings.TrimSuffix(arg, "]"), "[")
		scope, target := s.find(name)
		switch v := scope[target]; {
		case strings.HasPrefix(arg, "-"):
			functions = arg == "-f"
		case functions:
			delete(s.functions, name)
		case v.readonly:
		case indexed:
			if v = v.asArray(); !v.associative {
				key = s.arithmeticText(key).String()
			}
			delete(v.items, key)
			scope[target] = v
		default:
			delete(scope, target)
		}
	}
	return status{}
}
