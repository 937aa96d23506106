package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// maxStepText is how much of a statement a report quotes.
const maxStepText = 160

// source is a text to run.
type source struct {
	file    string // resolved; empty for an inline script
	spelled string // the file as it was named
	text    string
	// derived marks a text that was made of values, as eval's is, and so is never quoted.
	derived bool
}

// script is a parsed source.
type script struct {
	source
	statements []*syntax.Stmt
	err        error // what ended parsing: a shell runs the statements before it
	steps      map[syntax.Node]model.Step
}

func (in *Interpreter) parse(src source) *script {
	if known := in.scripts[src]; known != nil {
		return known
	}
	parsed := parseAs(src, syntax.LangBash)
	if parsed.err != nil {
		if posix := parseAs(src, syntax.LangPOSIX); posix.err == nil {
			parsed = posix
		}
	}
	in.scripts[src] = parsed
	return parsed
}

func parseAs(src source, language syntax.LangVariant) *script {
	parsed := &script{source: src, steps: map[syntax.Node]model.Step{}}
	// The final newline makes the parser read a here-document that ends the text.
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(src.text+"\n"), "")
	if parsed.err = err; file != nil {
		parsed.statements = file.Stmts
	}
	if n := len(parsed.statements); err != nil && n > 0 {
		parsed.statements = parsed.statements[:n-1] // it may be incomplete
	}
	return parsed
}

func (sc *script) slice(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(sc.text))
	return sc.text[min(int(from.Offset()), end):end]
}

// step describes a node for a report, on one line.
func (sc *script) step(node syntax.Node) model.Step {
	step, ok := sc.steps[node]
	if ok {
		return step
	}
	step = model.Step{File: sc.file, Line: int(node.Pos().Line())}
	if sc.derived {
		step = model.Step{Line: int(node.Pos().Offset())}
	} else {
		text, _, _ := strings.Cut(strings.ReplaceAll(sc.slice(node.Pos(), node.End()), "\\\n", " "), "\n")
		step.Text = secret.Shorten(strings.TrimRight(strings.Join(strings.Fields(text), " "), "; "), maxStepText)
	}
	sc.steps[node] = step
	return step
}

// callsAny reports whether the statements hold a command of one of these names.
func callsAny(statements []*syntax.Stmt, names ...string) bool {
	found := false
	for _, st := range statements {
		syntax.Walk(st, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				for _, name := range names {
					found = found || call.Args[0].Lit() == name
				}
			}
			return !found
		})
	}
	return found
}
