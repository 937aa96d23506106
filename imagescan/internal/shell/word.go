package shell

import (
	"errors"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// piece is a part of an expanded word.
type piece struct {
	text   string
	quoted bool // neither split nor a pattern
	split  bool // the result of an expansion, which IFS splits
	apart  bool // starts a new field, as each item of "$@" does
}

func joined(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		if p.apart {
			text.WriteByte(' ')
		}
		if text.WriteString(p.text); text.Len() > proc.MaxText {
			break
		}
	}
	return proc.Clip(text.String())
}

// literal expands a word that stays one string.
func (s *shell) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return joined(s.parts(word.Parts, false))
}

// pattern expands a word in which what is quoted has no special meaning.
func (s *shell) pattern(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return asPattern(s.parts(word.Parts, false))
}

func asPattern(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		if p.quoted {
			p.text = pattern.QuoteMeta(p.text, 0)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

// fields expands words into arguments.
func (s *shell) fields(words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		for _, alternative := range s.braces(word) {
			for _, field := range s.split(s.parts(alternative.Parts, false)) {
				fields = append(fields, s.glob(field)...)
			}
			if len(fields) > maxItems {
				s.p.Blind(model.BlindLimit, "a command has more than "+strconv.Itoa(maxItems)+" arguments")
				return fields[:maxItems]
			}
		}
	}
	return fields
}

func (s *shell) braces(word *syntax.Word) []*syntax.Word {
	if word == nil {
		return nil
	}
	whole := &syntax.Word{Parts: word.Parts}
	if !s.bash || !syntax.SplitBraces(whole) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for alternative, err := range expand.BracesSeq(nil, whole) {
		if err != nil || len(words) > maxItems {
			break
		}
		words = append(words, alternative)
	}
	s.p.SpendOn(len(words) * 256)
	return words
}

func (s *shell) separators() string {
	if v := s.variable("IFS"); v.set {
		return v.value
	}
	return " \t\n"
}

// split cuts pieces into fields, by the rules of IFS.
func (s *shell) split(pieces []piece) [][]piece {
	var fields [][]piece
	var field []piece
	afterSpace := false // white space has just ended a field, and takes one more separator with it
	end := func() {
		if field != nil {
			fields, field = append(fields, field), nil
		}
	}
	separators := s.separators()
	for _, p := range pieces {
		if p.apart {
			end()
		}
		for p.apart = false; p.split && len(fields) <= maxItems; {
			i := strings.IndexAny(p.text, separators)
			if i < 0 {
				break
			}
			if i > 0 {
				field = append(field, piece{text: p.text[:i]})
			}
			space := strings.IndexByte(" \t\n", p.text[i]) >= 0
			if !space && field == nil && !afterSpace {
				field = []piece{{}}
			}
			afterSpace, p.text = space && (afterSpace || field != nil), p.text[i+1:]
			end()
		}
		if p.text != "" || p.quoted {
			field, afterSpace = append(field, p), false
		}
	}
	end()
	return fields
}

var unknownMatch = strings.NewReplacer("*", proc.Unknown, "?", proc.Unknown)

func (s *shell) glob(field []piece) []string {
	text, wild := joined(field), false
	for _, p := range field {
		wild = wild || !p.quoted && strings.ContainsAny(p.text, "*?[")
	}
	if !wild || s.options["noglob"] || !proc.Known(text) || !pattern.HasMeta(asPattern(field), 0) {
		return []string{text}
	}
	matches, err := s.p.Glob(asPattern(field))
	switch {
	case errors.Is(err, proc.ErrUnknown):
		return append(matches, unknownMatch.Replace(text))
	case len(matches) > 0 || s.options["nullglob"]:
		return matches
	case proc.Denied(err):
		s.seen = s.seen.and(reason{causes: []*proc.Denial{proc.Cause(err)}})
	}
	return []string{text}
}

func (s *shell) parts(parts []syntax.WordPart, quoted bool) []piece {
	var pieces []piece
	expanded := func(text string) { pieces = append(pieces, piece{text: text, quoted: quoted, split: !quoted}) }
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			pieces = append(pieces, s.text(part.Value, quoted, i == 0)...)
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text = command.Unescape(text)
			}
			pieces = append(pieces, piece{text: text, quoted: true})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				pieces = append(pieces, piece{quoted: true})
			}
			pieces = append(pieces, s.parts(part.Parts, true)...)
		case *syntax.ParamExp:
			pieces = append(pieces, s.parameter(part, quoted)...)
		case *syntax.CmdSubst:
			expanded(strings.TrimRight(s.capture(part.Stmts), "\n"))
		case *syntax.ArithmExp:
			expanded(s.arithmetic(part.X).String())
		case *syntax.ProcSubst:
			pieces = append(pieces, piece{text: s.processFile(part), quoted: true})
		case *syntax.ExtGlob:
			pieces = append(pieces, piece{text: part.Op.String() + part.Pattern.Value + ")"})
		default:
			expanded(proc.Maybe)
		}
	}
	for _, p := range pieces {
		s.p.SpendOn(len(p.text) + len(pieces))
	}
	return pieces
}

// text handles backslashes, and a tilde at the start of a word.
func (s *shell) text(text string, quoted, first bool) []piece {
	if quoted {
		return []piece{{text: unescape(text, "$`\"\\"), quoted: true}}
	}
	var pieces []piece
	if first && strings.HasPrefix(text, "~") {
		name, _, _ := strings.Cut(text[1:], "/")
		home, ok := s.value("HOME"), name == ""
		if !ok {
			user, found := s.p.Accounts().User(name)
			home, ok = user.Home, found
		}
		if ok {
			pieces, text = []piece{{text: home, quoted: true}}, text[1+len(name):]
		}
	}
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			return append(pieces, piece{text: text})
		}
		pieces, text = append(pieces, piece{text: before}, piece{text: after[:1], quoted: true}), after[1:]
	}
}

// unescape removes the backslash before any of the given characters.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// capture is command substitution.
func (s *shell) capture(list []*syntax.Stmt) string {
	sub, out, dependsOnUser := s.subshell(), new(proc.Stream), s.counts.dependsOnUser
	sub.p.Stdout, sub.pipeline = out, nil
	if !s.options["posix"] && !s.options["inherit_errexit"] {
		sub.options["errexit"] = false
	}
	if len(list) == 1 && list[0].Cmd == nil { // $(< file)
		cat := *list[0]
		cat.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: readAll}}}}}
		defer sub.p.Enter(s.script.step(list[0]))()
		sub.call(&cat, cat.Cmd.(*syntax.CallExpr))
	} else {
		sub.statements(list)
	}
	s.captured = &sub.last
	s.seen.dependsOnUser = s.seen.dependsOnUser || s.counts.dependsOnUser > dependsOnUser || sub.seen.dependsOnUser
	if sub.last.Failed() {
		s.seen.causes = join(s.seen.causes, sub.last.Causes)
	}
	return out.ReadAll()
}

// processFile is process substitution.
func (s *shell) processFile(part *syntax.ProcSubst) string {
	if part.Op == syntax.CmdOut {
		sub := s.subshell()
		sub.p.Stdin = proc.NewStream(proc.Maybe)
		sub.statements(part.Stmts)
		return "/dev/null"
	}
	captured := s.captured
	text := s.capture(part.Stmts)
	s.captured = captured
	return s.p.Pipe(text)
}
