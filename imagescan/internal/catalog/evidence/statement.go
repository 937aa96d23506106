package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// run follows statements, and reports whether they are certain to return.
func (s scope) run(statements [][]token) bool {
	if s.depth++; s.depth > maxNesting {
		return false
	}
	taken := no // whether a branch of the present if has been
	for i, statement := range statements {
		if len(statement) == 0 || s.replaced || !s.p.SpendOn(256) {
			continue
		}
		returns := false
		s.refused = nil
		switch first := statement[0]; {
		case first.is("if"):
			taken, returns = s.branch(statement[1:], no)
		case first.is("elif"):
			taken, returns = s.branch(statement[1:], taken)
		case first.is("else") && len(statement) > 1 && statement[1].is("if"):
			taken, returns = s.branch(statement[2:], taken)
		case first.is("else"):
			_, returns = s.branch(append([]token{{kind: group, value: "(", inner: []token{{value: "1"}}}}, statement[1:]...), taken)
		case first.is("@") && startsUp(statement) && i+1 < len(statements):
			if at := slices.IndexFunc(statements[i+1], func(t token) bool { return t.opens("(") }); at > 0 {
				s.atStart = append(s.atStart, statements[i+1][at-1].value)
			}
		case first.is("try"):
			s.attempt(body(statement), s.catcher(statements[i+1:]))
		default:
			returns = s.statement(statement)
		}
		if returns {
			return true
		}
		if taken == unknown && statement[0].is("if") && mentions(statement, "return", "continue") && s.doubt == "" {
			s.doubt = doubtBranch
		}
	}
	return false
}

// startsUp reports whether a decorator has a web framework call a function before it serves.
func startsUp(decorator []token) bool {
	event := decorator[len(decorator)-1].inner
	return mentions(decorator, "before_serving", "before_server_start") || mentions(decorator, "on_event") && len(event) == 1 && event[0].value == "startup"
}

func body(statement []token) [][]token {
	if last := statement[len(statement)-1]; last.kind == block {
		return last.statements
	}
	return nil
}

// branch follows one arm of an if, given whether an earlier arm was taken.
func (s scope) branch(tokens []token, earlier string) (taken string, returns bool) {
	if len(tokens) < 2 || earlier == yes {
		return earlier, false
	}
	condition, statements := tokens[:len(tokens)-1], body(tokens)
	if statements == nil {
		condition, statements = tokens[:1], [][]token{tokens[1:]}
	}
	s.refused = nil
	holds := truth(s.evaluate(condition))
	s.because = cmp.Or(s.refused, s.because)
	if holds == no {
		return earlier, false
	}
	if s.dependsOnUser = s.dependsOnUser || s.tellsUser(condition); holds == unknown || earlier == unknown {
		if s.doubt == "" {
			s.doubt = doubtBranch
		}
		s.run(statements)
		return unknown, false
	}
	s.conditional = true
	return yes, s.run(statements)
}

// exitIf follows a statement that ends the program if a condition holds, or if it does not.
func (s scope) exitIf(condition []token, holds bool, line int) {
	if !holds {
		condition = append([]token{{value: "not"}}, token{kind: group, value: "(", inner: condition})
	}
	s.branch([]token{{kind: group, value: "(", inner: condition}, {value: "raise", line: line}}, no)
}

// tellsUser reports whether an expression rests on who the process is.
func (s scope) tellsUser(tokens []token) bool {
	return mentions(tokens, slices.AppendSeq([]string{"getuid", "geteuid", "getuser"}, maps.Keys(s.fromUser))...)
}

// attempt follows a try. Its handler is followed too, for the fallback that it may choose.
func (s scope) attempt(statements [][]token, handler []token) {
	inner, before := s, s.caught
	inner.tolerated = s.tolerated || handler != nil
	if inner.run(statements); handler == nil {
		return
	}
	if s.caught == before || s.doubt != "" {
		s.doubt, s.tolerated = doubtBranch, true
	}
	s.run(body(handler))
}

// catcher returns the handler after a try that lets the program go on from a denial, if there is one.
func (s scope) catcher(following [][]token) []token {
	for _, handler := range following {
		if len(handler) == 0 || !handler[0].is("except", "catch") {
			break
		}
		head := handler[:len(handler)-1]
		if handler[0].is("catch") || len(head) == 1 || mentions(head, "OSError", "PermissionError", "IOError", "EnvironmentError", "Exception", "BaseException", "Error", "OperationalError", "error") {
			if mentions(handler, s.waysOut()...) {
				return nil
			}
			return handler
		}
	}
	return nil
}

var exitWords = []string{"raise", "throw", "exit"}

// exits reports whether a function ends the program whenever it is called, as one named die does.
func (fn *function) exits() bool {
	if len(fn.body) == 0 {
		return false
	}
	last := fn.body[len(fn.body)-1]
	return len(last) > 0 && body(last) == nil && !last[0].is("if") && mentions(last, exitWords...)
}

// waysOut lists the words and the functions that end the program.
func (s scope) waysOut() []string {
	words := slices.Clone(exitWords)
	for name, fn := range s.functions {
		if fn.exits() {
			words = append(words, name)
		}
	}
	return words
}

func (s scope) statement(tokens []token) (returns bool) {
	for len(tokens) > 1 && tokens[0].is("export", "default", "async", "const", "let", "var") {
		tokens = tokens[1:]
	}
	switch first := tokens[0]; {
	case first.is("except", "catch", "@"):
	case first.is("continue"):
		return true
	case first.is("def", "function") && len(tokens) > 3:
		s.define(tokens[1].value, tokens[2].inner, body(tokens))
	case first.is("import", "from"):
		s.imports(tokens)
	case first.is("class") && len(tokens) > 2:
		s.class(tokens[1].value, body(tokens), len(tokens) > 3)
	case first.is("with", "finally", "while"):
		s.evaluate(split(tokens[1:max(len(tokens)-1, 1)], "as")[0])
		if first.is("while") && !mentions(tokens[:len(tokens)-1], "True", "true") && s.doubt == "" {
			s.doubt = doubtBranch
		}
		s.tolerated = s.tolerated || mentions(tokens[:len(tokens)-1], "suppress")
		return s.run(body(tokens))
	case first.is("assert"):
		s.exitIf(split(tokens[1:], ",")[0], false, first.line)
	case first.is("for"):
		s.loop(tokens)
	case first.is("return", "yield", "raise", "throw"):
		value := s.evaluate(tokens[1:])
		if s.refused = cmp.Or(s.refused, s.because); !first.is("return") {
			value = unknown
		}
		if s.results = append(s.results, value); first.is("raise", "throw") {
			s.quit(first.line)
		}
		return true
	default:
		s.assign(tokens)
	}
	return false
}

// define declares a function, or a method without its self.
func (s scope) define(name string, parameters []token, statements [][]token) {
	if len(parameters) > 0 && parameters[0].is("self", "cls") {
		parameters = parameters[min(2, len(parameters)):]
	}
	s.functions[name] = &function{scope: s, parameters: parameters, body: statements, ambiguous: s.functions[name] != nil}
}

// class makes a class's name call its constructor. One that it inherits is not known.
func (s scope) class(name string, members [][]token, derived bool) {
	delete(s.functions, "__init__")
	s.run(members)
	if s.functions["__init__"] == nil && !derived {
		s.define("__init__", nil, nil)
	}
	if constructor := s.functions["__init__"]; constructor != nil {
		delete(s.functions, "__init__")
		s.functions[name], constructor.constructs = constructor, true
	}
}

func (s scope) imports(tokens []token) {
	if !s.python {
		s.include(tokens[len(tokens)-1].value)
		return
	}
	prefix := ""
	for _, part := range split(tokens[1:], "import", ",") {
		var name strings.Builder
		for _, t := range split(part, "as")[0] {
			name.WriteString(t.value)
		}
		if s.include(prefix + name.String()); prefix == "" && tokens[0].is("from") {
			prefix = name.String() + "."
		}
	}
}

// loop follows a loop over a plain list item by item, and any other once.
func (s scope) loop(tokens []token) {
	head := tokens[1:max(len(tokens)-1, 1)]
	if !s.python && len(head) > 0 {
		head = head[0].inner
	}
	parts := split(head, "in", "of")
	if len(parts) == 2 && len(parts[0]) > 1 && len(parts[1]) == 4 && parts[1][2].is("walk") { // its first round is for the top directory
		top := s.arguments(parts[1][3].inner).get(0, "top")
		s.unpack(split(parts[0], ","), listOf([]string{top}))
		if !s.p.IsDir(top) {
			s.doubt = cmp.Or(s.doubt, doubtBranch)
		}
		s.run(body(tokens))
		return
	}
	if n := len(parts[0]); len(parts) == 2 && n > 0 {
		if items := itemsOf(s.evaluate(parts[1])); items != nil {
			for _, item := range items {
				s.names[parts[0][n-1].value] = item
				s.tolerated = s.tolerated || mentions(tokens, "break", "return") // it looks for one that works
				s.run(body(tokens))
			}
			return
		}
		s.names[parts[0][n-1].value] = unknown
	}
	if s.doubt == "" {
		s.doubt = doubtBranch
	}
	s.run(body(tokens))
}

func (s scope) assign(tokens []token) {
	sides := split(tokens, "=")
	target, source := split(sides[0], ":")[0], sides[len(sides)-1]
	if len(sides) == 1 || len(target) == 0 || len(source) == 0 {
		s.evaluate(tokens)
		return
	}
	name := target[len(target)-1]
	if name.opens("{") {
		s.destructure(name.inner, source)
		return
	}
	if name.opens("[") && len(target) == 1 {
		target = name.inner
	}
	if targets := split(target, ","); len(targets) > 1 {
		s.unpack(targets, s.evaluate([]token{{kind: group, value: "(", inner: source}}))
		return
	}
	if name.opens("[") && len(name.inner) == 1 { // app.config["UPLOADS"]
		name = name.inner[0]
	}
	if last := source[len(source)-1]; last.kind == block {
		fn := &function{scope: s, body: last.statements}
		if i := slices.IndexFunc(source, func(t token) bool { return t.opens("(") }); i >= 0 {
			fn.parameters = source[i].inner
		}
		s.functions[name.value] = fn
		return
	}
	value := s.evaluate(source)
	if before, ok := s.names[name.value]; (ok || s.settings) && before != value && (s.doubt != "" || ok && s.tolerated) {
		value = unknown
	}
	s.bind(target, name.value, value)
	if s.tellsUser(source) && s.doubt == "" {
		s.fromUser[name.value] = true
	} else {
		delete(s.fromUser, name.value)
	}
}

// bind gives a name its value, and with it the variable or the field that the name is of.
func (s scope) bind(target []token, name, value string) {
	switch s.names[name] = value; {
	case len(target) > 3 && target[2].is("environ", "env") && s.doubt != doubtFunction:
		s.export(name, value)
	case target[0].is("self"):
		if before, set := s.fields[name]; set && before != value && (s.doubt != "" || s.tolerated) {
			value = unknown
		}
		s.fields[name] = value
	}
}

// export sets a variable for the programs that are started from now on.
func (s scope) export(name, value string) {
	if s.doubt != "" {
		value = unknown
	}
	s.p.Setenv(name, value)
}

// destructure is JavaScript's const {PORT = 80} = process.env.
func (s scope) destructure(fields, source []token) {
	if s.evaluate(source); len(source) != 3 || !source[0].is("process") || !source[2].is("env") {
		return
	}
	for _, field := range split(fields, ",") {
		if sides := split(field, "="); len(sides[0]) == 1 {
			fallback := no
			if len(sides) == 2 {
				fallback = s.evaluate(sides[1])
			}
			s.names[sides[0][0].value] = s.variable(sides[0][0].value, fallback)
		}
	}
}

// invoke follows a function of the application's own, and gives its result if only one is possible.
func (s scope) invoke(fn *function, args *arguments) string {
	inner := fn.scope
	inner.doubt, inner.tolerated, inner.depth, inner.dependsOnUser = s.doubt, s.tolerated, s.depth+4, false
	if fn.called = true; fn.exits() {
		inner.dependsOnUser, inner.because, inner.conditional = s.dependsOnUser, s.because, s.conditional
	}
	outer := maps.Clone(s.names)
	for i, parameter := range split(fn.parameters, ",") {
		if sides := split(parameter, "="); len(sides[0]) > 0 {
			name, value := sides[0][0].value, unknown
			if args != nil && args.has(i, name) {
				value = args.get(i, name)
			} else if args != nil && len(sides) == 2 {
				value = inner.evaluate(sides[1])
			}
			s.names[name] = value
		}
	}
	s.p.SpendOn(len(outer) * 64)
	earlier := s.results
	s.results = nil
	returns := inner.run(fn.body)
	results := slices.Compact(s.results)
	if s.results = earlier; !slices.ContainsFunc(fn.body, func(statement []token) bool { return mentions(statement, "global") }) {
		s.names = outer
	}
	switch {
	case fn.constructs:
		return instance
	case returns && len(results) == 1:
		return results[0]
	}
	return unknown
}

// quit is an exit of the program's own accord. It matters if it is because of a denial or of
// who the process is. A server's is an exit like a script's, which an earlier denial may explain.
func (s scope) quit(line int) {
	switch p := s.p.At(s.step(line)); {
	case s.because != nil:
		s.need(s.because, line)
	case s.dependsOnUser:
		s.need(s.p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: "pass its own check of the user"}), line)
	case s.doubt == "" && !s.tolerated && s.conditional && p.Status().Server:
		p.Need(p.GiveUp(proc.Incidental))
	}
}
