package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
)

// testBuiltin is test and [.
func (s *shell) testBuiltin(args []string) status {
	args = slices.Clone(args)
	for i := range len(args) - 1 { // only the shell can tell whether a variable is set
		if args[i] == "-v" && (i == 0 || slices.Contains([]string{"!", "-a", "-o", "("}, args[i-1])) && syntax.ValidName(args[i+1]) {
			if args[i] = "-z"; s.isSet(args[i+1]) {
				args[i] = "-n"
			}
		}
	}
	why := s.seen
	// A variable is only missed by a test that looks for an empty one.
	if len(args) > 2 && !slices.Contains(args, "") && !slices.Contains(args, "-z") {
		why.wanted = nil
	}
	return s.asBuiltin("test")(args).because(why)
}

func (s *shell) isSet(name string) bool { return len(s.lookup(name).values) > 0 }

// test is [[ ]].
func (s *shell) test(expr syntax.TestExpr) status {
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return s.test(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			st := s.test(expr.X)
			st.Code = truth(st.Failed()).Code
			return st
		}
	case *syntax.BinaryTest:
		if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
			left := s.test(expr.X)
			if left.Failed() == (expr.Op == syntax.AndTest) {
				return left
			}
			return s.test(expr.Y).because(reason{wanted: left.wanted})
		}
	}
	s.seen = reason{}
	step := s.script.step(expr)
	step.Text = "" // tells the parts of one condition apart, and is no step of its own
	step.Line = int(expr.Pos().Offset())
	defer s.p.Enter(step)()
	guesses := s.p.Guesses()
	st := s.primary(expr).because(s.seen)
	st.guessed = s.p.Guesses() > guesses
	return st
}

func (s *shell) operand(expr syntax.TestExpr) string {
	word, _ := expr.(*syntax.Word)
	return s.literal(word)
}

func (s *shell) primary(expr syntax.TestExpr) status {
	test := s.asBuiltin("test")
	switch expr := expr.(type) {
	case *syntax.UnaryTest:
		switch expr.Op {
		case syntax.TsVarSet:
			return truth(s.isSet(s.operand(expr.X)))
		case syntax.TsOptSet:
			return truth(s.options[s.operand(expr.X)])
		}
		return test([]string{expr.Op.String(), s.operand(expr.X)})
	case *syntax.BinaryTest:
		left := s.operand(expr.X)
		right, _ := expr.Y.(*syntax.Word)
		switch expr.Op {
		case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
			return truth(s.matches(s.pattern(right), left) != (expr.Op == syntax.TsNoMatch))
		case syntax.TsReMatch:
			return truth(s.matchesExpression(right, left))
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			return test([]string{s.arithmeticText(left).String(), expr.Op.String(), s.arithmeticText(s.literal(right)).String()})
		}
		return test([]string{left, expr.Op.String(), s.literal(right)})
	}
	return test([]string{"-n", s.operand(expr)})
}

// matchesExpression is =~.
func (s *shell) matchesExpression(word *syntax.Word, text string) bool {
	if word == nil {
		return false
	}
	var expr strings.Builder
	for _, p := range s.parts(word.Parts, false) {
		if p.quoted {
			p.text = regexp.QuoteMeta(p.text)
		}
		expr.WriteString(p.text)
	}
	flags := "(?s)"
	if s.options["nocasematch"] {
		flags = "(?si)"
	}
	re := compile(flags + command.Expression(expr.String(), true))
	if re == nil || !proc.Known(text+expr.String()) {
		s.store("BASH_REMATCH", array(slices.Repeat([]string{proc.Maybe}, 10)))
		return s.p.Either("", true)
	}
	groups := re.FindStringSubmatch(text)
	s.store("BASH_REMATCH", array(groups))
	return groups != nil
}
