package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// maxItems bounds an array, and the fields of one word.
const maxItems = 10_000

// functionPrefix starts the name of a variable that carries an exported function.
const functionPrefix = "BASH_FUNC_"

// variable is a shell variable. Its map is shared with subshells, and copied to be changed.
type variable struct {
	value string
	items map[string]string // not nil for an array
	why   reason

	set, exported, readonly, integer, associative, reference bool
}

// keys lists an array's subscripts in order. A scalar has the one subscript 0.
func (v variable) keys() []string {
	if v.items == nil && v.set {
		return []string{"0"}
	}
	return slices.SortedFunc(maps.Keys(v.items), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
}

func (v variable) item(key string) (string, bool) {
	if v.items == nil {
		if key != "0" {
			return "", false
		}
		return v.value, v.set
	}
	value, ok := v.items[key]
	return value, ok
}

func (v variable) values() []string {
	values := v.keys()
	for i, key := range values {
		values[i], _ = v.item(key)
	}
	return values
}

// asArray returns the variable with a map of its own.
func (v variable) asArray() variable {
	items := make(map[string]string, len(v.items)+1)
	if maps.Copy(items, v.items); v.items == nil && v.set {
		items["0"] = v.value
	}
	v.items, v.set = items, true
	return v
}

func (v variable) nextIndex() int {
	keys := v.keys()
	if len(keys) == 0 {
		return 0
	}
	last, _ := strconv.Atoi(keys[len(keys)-1])
	return last + 1
}

func array(values []string) variable {
	v := variable{}.asArray()
	for i, value := range values {
		v.items[strconv.Itoa(i)] = value
	}
	return v
}

func (s *shell) importEnvironment() {
	global := map[string]variable{}
	s.scopes = []map[string]variable{global}
	defaults := map[string]string{"PATH": proc.DefaultPath, "PPID": "1"}
	if s.bash {
		defaults["BASH"], defaults["BASH_VERSION"], defaults["OSTYPE"] = "/bin/bash", "5."+proc.Unknown, "linux-gnu"
		global["BASH_VERSINFO"] = array([]string{"5", proc.Unknown})
		for _, name := range []string{"UID", "EUID"} {
			global[name] = variable{set: true, value: account.Decimal(s.p.UID()), why: reason{dependsOnUser: true}}
		}
	}
	for name, value := range defaults {
		global[name] = variable{set: true, value: value}
	}
	for name, value := range s.p.Inherited() {
		global[name] = variable{set: true, value: value, exported: true}
	}
	for name, value := range s.p.VariablesStarting(functionPrefix) {
		if fn, ok := s.exported[value]; ok {
			s.functions[name[len(functionPrefix):]] = fn
		}
	}
	global["IFS"] = variable{set: true, value: " \t\n"}
	global["OPTIND"] = variable{set: true, value: "1"}
	global["PWD"] = variable{set: true, value: s.p.Dir(), exported: true}
}

func (s *shell) environment() map[string]string {
	env := make(map[string]string, len(s.scopes[0]))
	for _, scope := range s.scopes {
		for name, v := range scope {
			if v.exported && v.set && v.items == nil {
				env[name] = v.value
			}
		}
	}
	return env
}

// find returns a variable's scope and its real name, through namerefs.
func (s *shell) find(name string) (map[string]variable, string) {
	for range 8 {
		s.p.NoteVariable(name)
		scope := s.scopes[0]
		for _, inner := range s.scopes[1:] {
			if _, ok := inner[name]; ok {
				scope = inner
			}
		}
		if v := scope[name]; !v.reference || !v.set {
			return scope, name
		}
		name = scope[name].value
	}
	s.p.NoteVariable(name)
	return s.scopes[0], name
}

func (s *shell) variable(name string) variable {
	scope, name := s.find(name)
	if v, ok := scope[name]; ok {
		return v
	}
	return s.dynamic(name)
}

// dynamic gives the variables that the shell works out when they are read.
func (s *shell) dynamic(name string) variable {
	switch name {
	case "RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "BASHPID", "LINENO":
		return variable{set: true, value: proc.Unknown}
	case "BASH_SOURCE":
		if s.bash && s.script != nil {
			if len(s.calls) > 0 || s.script.spelled != s.name {
				return array([]string{s.script.spelled, s.name})
			}
			return array([]string{s.name})
		}
	case "FUNCNAME":
		if len(s.calls) > 0 {
			names := append([]string{"main"}, s.calls...)
			slices.Reverse(names)
			return array(names)
		}
	}
	return variable{}
}

func (s *shell) value(name string) string {
	value, _ := s.variable(name).item("0")
	return value
}

func (s *shell) store(name string, v variable) {
	scope, name := s.find(name)
	scope[name] = v
}

// set assigns a scalar, which then rests on what the present command's words do.
func (s *shell) set(name, value string) { s.setItem(name, "0", value, false) }

// flags are the values that a script sets to remember which branch it took.
var flags = []string{"0", "1", "true", "false", "yes", "no"}

func (s *shell) setItem(name, key, value string, indexed bool) {
	v := s.variable(name)
	if v.readonly {
		return
	}
	if v.integer {
		value = s.arithmeticText(value).String()
	}
	v.why = reason{causes: s.seen.causes, dependsOnUser: s.seen.dependsOnUser}
	if v.why = v.why.and(s.guard.indirect()); slices.Contains(flags, value) {
		v.why.dependsOnUser, v.why.guessed = v.why.dependsOnUser || s.guard.dependsOnUser, s.guard.guessed
	}
	if indexed || v.items != nil {
		if v = v.asArray(); len(v.items) < maxItems {
			v.items[key] = proc.Clip(value)
		}
	} else {
		v.value, v.set, v.exported = proc.Clip(value), true, v.exported || s.options["allexport"]
	}
	if name == "OPTIND" {
		s.optionAt = 0
	}
	s.store(name, v)
}

func (s *shell) assign(assign *syntax.Assign) {
	if assign.Name == nil {
		return
	}
	name := assign.Name.Value
	if assign.Array != nil {
		s.assignArray(name, assign)
		return
	}
	s.seen = reason{}
	s.assignValue(name, assign, s.literal(assign.Value))
}

func (s *shell) assignValue(name string, assign *syntax.Assign, value string) {
	key, v := "0", s.variable(name)
	if assign.Index != nil {
		key = s.subscript(v, assign.Index)
	}
	if assign.Append {
		before, _ := v.item(key)
		if v.integer {
			before += "+"
		}
		value = before + value
	}
	s.setItem(name, key, value, assign.Index != nil)
}

func (s *shell) assignArray(name string, assign *syntax.Assign) {
	v := s.variable(name)
	if v.readonly {
		return
	}
	if !assign.Append {
		v.items, v.set = nil, false
	}
	v = v.asArray()
	next := v.nextIndex()
	for _, element := range assign.Array.Elems {
		if element.Index != nil {
			key := s.subscript(v, element.Index)
			v.items[key] = s.literal(element.Value)
			next = v.nextIndex()
			continue
		}
		for _, field := range s.fields(element.Value) {
			if len(v.items) < maxItems {
				v.items[strconv.Itoa(next)] = field
			}
			next++
		}
	}
	s.p.SpendOn(len(v.items) * 8)
	v.why = v.why.and(s.guard.indirect())
	s.store(name, v)
}

func (s *shell) subscript(v variable, index syntax.ArithmExpr) string {
	if v.associative {
		if word, ok := index.(*syntax.Word); ok {
			return s.literal(word)
		}
		return s.script.slice(index.Pos(), index.End())
	}
	n := s.arithmetic(index)
	if !n.unknown && n.value < 0 {
		n.value += int64(v.nextIndex())
	}
	return n.String()
}
