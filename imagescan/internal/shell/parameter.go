package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// firstJob is the process ID of a shell's first background job.
const firstJob = 100

// parameter is what a name stands for, before any operator.
type parameter struct {
	name   string
	values []string // empty if it is not set
	list   byte     // '@' or '*' for a list
}

func scalar(name, value string) parameter { return parameter{name: name, values: []string{value}} }

func (s *shell) lookup(name string) parameter {
	switch name {
	case "@", "*":
		return parameter{name, s.args, name[0]}
	case "#":
		return scalar(name, strconv.Itoa(len(s.args)))
	case "?":
		s.last = s.decide(s.last)
		s.p.Handle(s.last.Status)
		s.seen = s.seen.and(s.last.reason())
		return scalar(name, strconv.Itoa(s.last.Code))
	case "$":
		return scalar(name, "1")
	case "!":
		return scalar(name, strconv.Itoa(firstJob+len(s.jobs)-1))
	case "-":
		letters := []rune{'h'}
		for _, letter := range "aefu" {
			if s.options[optionNames[letter]] {
				letters = append(letters, letter)
			}
		}
		return scalar(name, string(letters))
	case "0":
		return scalar(name, s.name)
	}
	if n, err := strconv.Atoi(name); err == nil {
		if n < 1 || n > len(s.args) {
			return parameter{name: name}
		}
		return scalar(name, s.args[n-1])
	}
	if !proc.Known(name) {
		return scalar(name, proc.Maybe)
	}
	if base, key, ok := strings.Cut(strings.TrimSuffix(name, "]"), "["); ok {
		return s.element(base, key)
	}
	return s.element(name, "0")
}

func (s *shell) element(name, key string) parameter {
	v := s.variable(name)
	s.seen = s.seen.and(v.why)
	if key == "@" || key == "*" {
		return parameter{name, v.values(), key[0]}
	}
	if !proc.Known(key) {
		return scalar(name, proc.Maybe)
	}
	value, ok := v.item(key)
	if value == "" {
		s.seen.wanted = join(s.seen.wanted, []string{name})
	}
	if !ok {
		if name == strings.ToUpper(name) { // as those of the environment are
			s.p.MissVariable(name)
		}
		return parameter{name: name}
	}
	return scalar(name, value)
}

// subject finds what an expansion is about.
func (s *shell) subject(exp *syntax.ParamExp) parameter {
	name := exp.Param.Value
	var param parameter
	switch word, _ := exp.Index.(*syntax.Word); {
	case exp.Names != 0:
		return parameter{name, s.names(name), exp.Names.String()[0]}
	case word != nil && (word.Lit() == "@" || word.Lit() == "*"):
		if param = s.element(name, word.Lit()); exp.Excl {
			param.values = s.variable(name).keys()
		}
		return param
	case exp.Index != nil:
		param = s.element(name, s.subscript(s.variable(name), exp.Index))
	default:
		param = s.lookup(name)
	}
	if exp.Excl && len(param.values) > 0 {
		return s.lookup(param.values[0])
	}
	return param
}

func (s *shell) names(prefix string) []string {
	s.p.VariablesStarting(prefix) // which notes that they matter
	names := map[string]bool{}
	for _, scope := range s.scopes {
		for name, v := range scope {
			if v.set && strings.HasPrefix(name, prefix) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (s *shell) parameter(exp *syntax.ParamExp, quoted bool) []piece {
	if exp.Param == nil {
		return []piece{{text: proc.Maybe, quoted: quoted}}
	}
	param := s.subject(exp)
	if exp.Exp != nil && exp.Exp.Op >= syntax.AlternateUnset && exp.Exp.Op <= syntax.AssignUnsetOrNull {
		return s.fallback(param, exp.Exp, quoted)
	}
	if len(param.values) == 0 && param.list == 0 {
		param.values = []string{""}
		// A file that was not read may have set the variable.
		if s.options["nounset"] && s.flow == onward && s.abort(param.name) || s.options["unread"] && syntax.ValidName(param.name) {
			param.values = []string{proc.Maybe}
		}
	}
	switch {
	case exp.Length:
		param = scalar(param.name, length(param))
	case exp.Slice != nil:
		param.values = s.slice(param, exp.Slice)
	case exp.Repl != nil, exp.Exp != nil:
		param.values = slices.Clone(param.values)
		for i, value := range param.values {
			if param.values[i] = s.edit(value, exp); param.values[i] == "" && !proc.Known(value) {
				param.values[i] = proc.Maybe
			}
		}
	}
	return s.pieces(param, quoted)
}

func length(param parameter) string {
	switch {
	case param.list != 0:
		return strconv.Itoa(len(param.values))
	case !proc.Known(param.values[0]):
		return proc.Unknown
	}
	return strconv.Itoa(utf8.RuneCountInString(param.values[0]))
}

func (s *shell) pieces(param parameter, quoted bool) []piece {
	if param.list == '*' && quoted || param.list == 0 {
		separator := s.separators()
		return []piece{{text: strings.Join(param.values, separator[:min(1, len(separator))]), quoted: quoted, split: !quoted}}
	}
	pieces := make([]piece, len(param.values))
	for i, value := range param.values {
		pieces[i] = piece{text: value, quoted: quoted, split: !quoted, apart: i > 0}
	}
	return pieces
}

// fallback is ${name:-word} and its kin.
func (s *shell) fallback(param parameter, exp *syntax.Expansion, quoted bool) []piece {
	present := len(param.values) > 0
	if text := strings.Join(param.values, " "); present && strings.HasPrefix(exp.Op.String(), ":") {
		present = text != "" && (strings.Trim(text, proc.Maybe) != "" || s.p.Either("", true))
	}
	word := func() []piece {
		pieces := []piece{{quoted: quoted}}
		if exp.Word != nil {
			pieces = append(pieces, s.parts(exp.Word.Parts, quoted)...)
		}
		for i := range pieces {
			pieces[i].split = !pieces[i].quoted
		}
		return pieces
	}
	switch exp.Op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if present {
			return word()
		}
		return []piece{{quoted: quoted && param.list != '@'}}
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if !present {
			return word()
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if !present {
			param = scalar(param.name, joined(word()))
			s.set(param.name, param.values[0])
		}
	default:
		if !present && s.flow == onward && s.abort(param.name) {
			param = scalar(param.name, proc.Unknown)
		}
	}
	return s.pieces(param, quoted)
}

func (s *shell) slice(param parameter, bounds *syntax.Slice) []string {
	offset, count := s.arithmetic(bounds.Offset), s.arithmetic(bounds.Length)
	if offset.unknown || count.unknown {
		return []string{proc.Maybe}
	}
	cut := func(size int) (int, int) {
		from, to := int(offset.value), size
		if from < 0 {
			from += size
		}
		if from < 0 || from > size {
			return 0, 0
		}
		if n := int(count.value); bounds.Length != nil {
			if to = from + min(n, size-from); n < 0 {
				to = max(size+n, from)
			}
		}
		return from, to
	}
	if param.list != 0 {
		if param.name == "@" || param.name == "*" {
			param.values = append([]string{s.name}, param.values...)
		}
		from, to := cut(len(param.values))
		return param.values[from:to]
	}
	runes := []rune(param.values[0])
	from, to := cut(len(runes))
	if !proc.Known(param.values[0]) && (offset.value < 0 || count.value <= 0 || !proc.Known(string(runes[:to])) || to == 0) {
		return []string{proc.Maybe}
	}
	return []string{string(runes[from:to])}
}

// edit applies an operator that changes a value's text.
func (s *shell) edit(value string, exp *syntax.ParamExp) string {
	if exp.Repl != nil {
		return s.replace(value, s.pattern(exp.Repl.Orig), s.literal(exp.Repl.With), exp.Repl.All)
	}
	_, size := utf8.DecodeRuneInString(value)
	switch op := exp.Exp.Op; op {
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return s.trim(value, s.pattern(exp.Exp.Word), op)
	case syntax.UpperAll:
		return strings.ToUpper(value)
	case syntax.LowerAll:
		return strings.ToLower(value)
	case syntax.UpperFirst:
		return strings.ToUpper(value[:size]) + value[size:]
	case syntax.LowerFirst:
		return strings.ToLower(value[:size]) + value[size:]
	}
	if s.literal(exp.Exp.Word) == "Q" {
		return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return proc.Maybe
}
