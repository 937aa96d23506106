package secret

import (
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func TestEveryMatchOfAPatternHasItsPart(t *testing.T) {
	for _, p := range patterns {
		expr, err := syntax.Parse(p.String(), syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		if p.part != "" && !alwaysHas(expr, p.part) {
			t.Errorf("%s may match a text without %q", p, p.part)
		}
	}
}

func alwaysHas(expr *syntax.Regexp, part string) bool {
	has := func(sub *syntax.Regexp) bool { return alwaysHas(sub, part) }
	switch expr.Op {
	case syntax.OpLiteral:
		return strings.Contains(strings.ToLower(string(expr.Rune)), part)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(expr.Sub, has)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(expr.Sub, func(sub *syntax.Regexp) bool { return !has(sub) })
	default:
		return false
	}
}
