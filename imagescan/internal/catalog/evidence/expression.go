package evidence

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Every value is a string, and these are the three truths.
const (
	yes     = "true"
	no      = ""
	unknown = proc.Maybe
)

func truth(value string) string {
	switch {
	case value == "" || value == "0":
		return no
	case strings.Trim(value, proc.Maybe) == "":
		return unknown
	}
	return yes
}

func boolean(holds bool) string {
	if holds {
		return yes
	}
	return no
}

// evaluate works out the strings and paths that it can, and makes the calls that it meets.
func (s scope) evaluate(tokens []token) string {
	for len(tokens) > 0 && tokens[0].is("await", "new", "async") {
		tokens = tokens[1:]
	}
	if s.depth++; len(tokens) == 0 || s.depth > 2*maxNesting {
		return unknown
	}
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is("=>", "lambda", "function") }); i >= 0 {
		statements := body(tokens)
		if statements == nil {
			statements = [][]token{tokens[i+1:]}
		}
		s.later = append(s.later, &function{scope: s, body: statements})
		return unknown
	}
	if len(split(tokens, "if", "?", "for")) > 1 {
		return s.choose(tokens)
	}
	if parts := split(tokens, "or", "||", "??"); len(parts) > 1 {
		return s.shortCircuit(parts, yes)
	}
	if parts := split(tokens, "and", "&&"); len(parts) > 1 {
		return s.shortCircuit(parts, no)
	}
	if tokens[0].is("not", "!") {
		if value := truth(s.evaluate(tokens[1:])); value != unknown {
			return boolean(value == no)
		}
		return unknown
	}
	return s.operation(tokens)
}

// choose is "a if condition else b" and "condition ? a : b".
func (s scope) choose(tokens []token) string {
	parts := split(tokens, "?", ":")
	if s.python {
		if parts = split(tokens, "if", "else"); len(parts) == 3 {
			parts[0], parts[1] = parts[1], parts[0]
		}
	}
	if len(parts) != 3 || mentions(tokens, "for") {
		return unknown
	}
	switch truth(s.evaluate(parts[0])) {
	case yes:
		return s.evaluate(parts[1])
	case no:
		return s.evaluate(parts[2])
	}
	return unknown
}

// compare is an ordering of two whole numbers.
func compare(a, operator, b string) string {
	x, errX := strconv.Atoi(a)
	y, errY := strconv.Atoi(b)
	if errX != nil || errY != nil {
		return unknown
	}
	return boolean(strings.Contains(operator, [3]string{"<", "=", ">"}[cmp.Compare(x, y)+1]))
}

func bitwiseAnd(a, b string) string {
	x, errX := strconv.Atoi(a)
	y, errY := strconv.Atoi(b)
	if errX != nil || errY != nil {
		return unknown
	}
	return strconv.Itoa(x & y)
}

func (s scope) shortCircuit(parts [][]token, stop string) string {
	value := no
	for _, part := range parts {
		if value = s.evaluate(part); truth(value) == stop || truth(value) == unknown {
			break
		}
	}
	return value
}

func (s scope) operation(tokens []token) string {
	if parts := split(tokens, "==", "===", "!=", "!=="); len(parts) == 2 {
		a, b := s.evaluate(parts[0]), s.evaluate(parts[1])
		if !proc.Known(a + b) {
			return unknown
		}
		return boolean((a == b) == tokens[len(parts[0])].is("==", "==="))
	}
	if parts := split(tokens, "<", "<=", ">", ">="); len(parts) == 2 {
		return compare(s.evaluate(parts[0]), tokens[len(parts[0])].value, s.evaluate(parts[1]))
	}
	if parts := split(tokens, "%"); len(parts) == 2 && len(parts[0]) == 1 && parts[0][0].kind == text {
		values := s.evaluate(parts[1])
		if !isList(values) {
			values = listOf([]string{values})
		}
		return fillFields(percentField, parts[0][0].value, arguments{positional: itemsOf(values)})
	}
	if len(split(tokens, "|")) > 1 && mentions(tokens, "W_OK") {
		return "W_OK"
	}
	if parts := split(tokens, "&"); len(parts) == 2 {
		return bitwiseAnd(s.evaluate(parts[0]), s.evaluate(parts[1]))
	}
	for _, op := range []string{"+", "/"} {
		parts := split(tokens, op)
		if len(parts) == 1 {
			continue
		}
		values := make([]string, len(parts))
		for i, part := range parts {
			values[i] = s.evaluate(part)
		}
		if op == "/" {
			return joinPath(values, true)
		}
		if strings.Trim(values[0], "0123456789") == "" && values[0] != "" {
			return unknown // a sum
		}
		return proc.Clip(strings.Join(values, ""))
	}
	return s.chain(tokens)
}

// joinPath joins parts. With restart, one that is absolute drops those before it.
func joinPath(parts []string, restart bool) string {
	joined := ""
	for _, part := range parts {
		if restart && path.IsAbs(part) {
			joined = ""
		}
		joined = path.Join(joined, part)
	}
	return proc.Clip(joined)
}

// catchesRejection reports whether a library's promise has a catch that lets the program go on.
// One on a function of the application's own, such as main, is reached only when that has given up.
func (s scope) catchesRejection(tokens []token) bool {
	last := len(tokens) - 1
	return last > 1 && tokens[last-1].is("catch") && tokens[0].kind == word && s.functions[tokens[0].value] == nil &&
		!mentions(tokens[last].inner, s.waysOut()...)
}

// chain evaluates a value and the attributes, calls and subscripts that follow it.
func (s scope) chain(tokens []token) string {
	s.tolerated = s.tolerated || s.catchesRejection(tokens)
	value, name, receiver := s.atom(tokens[0]), tokens[0].value, unknown
	for i := 1; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.is(".", "?.") && i+1 < len(tokens):
			i++
			receiver, value, name = value, s.attribute(name, value, tokens[i].value), name+"."+tokens[i].value
		case t.opens("(") && strings.HasSuffix(name, ".forEach") && s.forEach(receiver, t.inner):
			value = unknown
		case t.opens("(") && strings.HasSuffix(name, ".slice") && isList(receiver):
			value = s.subscript(receiver, split(t.inner, ","), true)
		case t.opens("[") && isList(value):
			bounds := split(t.inner, ":")
			value = s.subscript(value, bounds, len(bounds) > 1)
		case t.opens("("):
			if isList(receiver) { // it may be changed in place
				s.names[tokens[0].value], receiver = unknown, unknown
			}
			value = s.call(callee{name, receiver, t.line}, s.arguments(t.inner))
			name += "()"
		case t.opens("["):
			value = s.attribute(name, value, s.evaluate(t.inner))
			name += "[]"
		default:
			return unknown
		}
	}
	return value
}

var interpolation = lazy.Regexp(`\$?\{[^{}]*\}`)

func (s scope) atom(t token) string {
	switch {
	case t.kind == text && t.template:
		return proc.Clip(interpolation.ReplaceAllStringFunc(t.value, func(part string) string {
			return s.evaluate(lex(strings.Trim(part, "${}"), s.python))
		}))
	case t.kind == text:
		return t.value
	case t.opens("{"): // its keys are names too
		for key, value := range s.arguments([]token{t}).named {
			if s.settings && s.doubt != "" {
				value = unknown
			}
			if _, taken := s.names[key]; !taken {
				s.names[key] = value
			}
		}
		return unknown
	case t.kind == group:
		return s.sequence(t)
	case t.kind == word:
		return s.name(t.value)
	}
	return unknown
}

// sequence is a list, a tuple, or one value in brackets.
func (s scope) sequence(t token) string {
	var items []string
	parts := split(t.inner, ",")
	for _, part := range parts {
		if len(part) > 0 {
			items = append(items, s.evaluate(part))
		}
	}
	switch {
	case len(items) == 0 || mentions(t.inner, "for"):
		return unknown
	case len(parts) == 1 && t.opens("("):
		return items[0]
	}
	return listOf(items)
}

func (s scope) name(name string) string {
	switch name {
	case "True", "true":
		return yes
	case "False", "false", "None", "null", "undefined":
		return no
	case "self":
		return instance
	case "__file__", "__filename":
		return s.file
	case "__dirname":
		return path.Dir(s.file)
	case "__name__", "module":
		if s.main {
			return "__main__"
		}
		return s.file
	}
	if octal, ok := strings.CutPrefix(name, "0o"); ok {
		mode, _ := strconv.ParseUint(octal, 8, 32) // what is no number is no program
		return strconv.FormatUint(mode, 10)
	}
	if name[0] >= '0' && name[0] <= '9' {
		return name
	}
	if value, ok := s.names[name]; ok {
		return value
	}
	return unknown
}

func (s scope) attribute(of, value, name string) string {
	switch {
	case !proc.Known(name) || name == "":
		return unknown
	case of == "process.env" || strings.HasSuffix(of, "environ"):
		return s.variable(name, no)
	case of == "sys" && name == "argv":
		return listOf(append([]string{s.file}, s.args...))
	case of == "process" && name == "argv" && s.seen.entry == "":
		return listOf(append([]string{s.p.Name()}, s.args...))
	case of == "process" && name == "argv":
		return listOf(append([]string{s.p.Name(), s.file}, s.args...))
	case path.IsAbs(value) && proc.Known(value) && slices.Contains([]string{"name", "stem", "st_uid", "uid", "st_gid", "gid", "st_mode", "mode"}, name):
		return s.ofFile(value, name)
	case strings.HasPrefix(value, userMark):
		return s.ofUser(value[len(userMark):], name)
	case value == instance && s.fields[name] != "":
		return s.fields[name]
	case name == "length":
		return length(value)
	case of == "require" && name == "main":
		return "__main__"
	case of == "import.meta" && (name == "url" || name == "filename"):
		return s.file
	case of == "import.meta" && name == "dirname":
		return path.Dir(s.file)
	case name == "pathname":
		return value
	case slices.Contains([]string{"args", "opts", "options"}, of) && s.options[name] != "":
		return s.options[name]
	case name == "parent" && proc.Known(value):
		return path.Dir(value)
	case name == "W_OK":
		return name
	case strings.Contains(strings.ToLower(of), "config") || strings.Contains(of, "settings") || of == "self" || name == strings.ToUpper(name) && name[0] > '9':
		return s.name(name)
	}
	return unknown
}

func (s scope) variable(name, fallback string) string {
	if value, ok := s.p.LookupEnv(name); ok {
		return value
	}
	if !proc.Known(name) || s.p.Exists(".env") { // dotenv may set it
		return unknown
	}
	return fallback
}
