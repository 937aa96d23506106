package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/memo"
)

// maxTrimmed bounds the values that ${name#pattern} is worked out for, since it tries every length.
const maxTrimmed = 4096

var patterns memo.Map[string, *regexp.Regexp]

// compile returns a regular expression that prefers the longest match, or nil.
func compile(expr string) *regexp.Regexp {
	return patterns.Get(expr, func() *regexp.Regexp {
		re, _ := regexp.Compile(expr)
		if re != nil {
			re.Longest()
		}
		return re
	})
}

// globExpr turns a shell pattern into a regular expression between before and after, or nil.
func (s *shell) globExpr(before, glob, after string) *regexp.Regexp {
	expr, err := pattern.Regexp(glob, pattern.ExtendedOperators)
	if err != nil {
		if strings.Contains(glob, "!(") {
			return nil
		}
		expr = regexp.QuoteMeta(glob)
	}
	if s.options["nocasematch"] {
		before = "(?i)" + before
	}
	return compile("(?s)" + before + "(?:" + expr + ")" + after)
}

var wildcard = lazy.Regexp(`\\.|\[[^\]]+\]|[?*+@!]\([^)]*\)|[*?]`)

// matches reports whether text fits a shell pattern, and guesses where it must.
func (s *shell) matches(glob, text string) bool {
	re := s.globExpr("^", glob, "$")
	if re != nil && proc.Known(glob) {
		if proc.Known(text) {
			return re.MatchString(text)
		}
		// Two unlike values for the unknown parts stand for all.
		one := strings.NewReplacer(proc.Unknown, "\x01", proc.Maybe, "").Replace(text)
		other := strings.NewReplacer(proc.Unknown, "0a", proc.Maybe, "0a").Replace(text)
		if re.MatchString(one) && re.MatchString(other) {
			return true
		}
	}
	loose := wildcard.ReplaceAllStringFunc(glob, func(part string) string {
		if part[0] == '\\' {
			return part[1:]
		}
		return proc.Maybe
	})
	return proc.CouldEqual(loose, text) && s.p.Either("", false)
}

func (s *shell) trim(value, glob string, op syntax.ParExpOperator) string {
	re := s.globExpr("^", glob, "$")
	if re == nil || !proc.Known(glob) || len(value) > maxTrimmed {
		return proc.Maybe
	}
	s.p.SpendOn(len(value) * len(value) / 64)
	prefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for n := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(value) - n
		}
		switch {
		case prefix && re.MatchString(value[:n]):
			return value[n:]
		case !prefix && re.MatchString(value[len(value)-n:]):
			return value[:len(value)-n]
		}
	}
	return value
}

func (s *shell) replace(value, glob, with string, all bool) string {
	before, after := "", ""
	switch {
	case glob == "":
		return value
	case all:
	case glob[0] == '#':
		before, glob = "^", glob[1:]
	case glob[0] == '%':
		after, glob = "$", glob[1:]
	}
	re := s.globExpr(before, glob, after)
	switch {
	case re == nil || !proc.Known(glob) || len(value)*len(with) > 16*proc.MaxText:
		return proc.Maybe
	case all:
		return re.ReplaceAllLiteralString(value, with)
	}
	if at := re.FindStringIndex(value); at != nil {
		return value[:at[0]] + with + value[at[1]:]
	}
	return value
}
