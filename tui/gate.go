package tui

import (
	"strings"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

var gateInks = map[result.Status]paint.Ink{result.Passed: paint.Good, result.Failed: paint.Bad, result.Incomplete: paint.Odd}

// gateBadge gives the gate's status, once it is known, and how much was not judged.
func (a *app) gateBadge() paint.Line {
	gated := a.session.Gated()
	if gated == nil {
		return nil
	}
	badge := gateInks[gated.Gate.Status].Textf("gate %s", gated.Gate.Status)
	if n := len(gated.Coverage.NotJudged); n > 0 {
		badge = paint.Join(badge, paint.Odd.Textf(", %d not judged", n))
	}
	return paint.Join(badge, paint.Muted.Textf(" (%s)", keyGate.label))
}

// gatePage is what scan would end with: the gate's objections, the coverage and the notes.
type gatePage struct {
	textPage
	gated *result.Report // nil while it is being worked out
}

func (a *app) showGate() {
	g := &gatePage{textPage: textPage{app: a, title: "The gate"}}
	g.text.compose = g.compose
	a.push(g)
}

func (g *gatePage) draw(width, height int) paint.Block {
	if gated := g.session.Gated(); gated != g.gated {
		g.gated, g.text = gated, reader{compose: g.compose}
	}
	return g.textPage.draw(width, height)
}

func (g *gatePage) compose(width int) (block paint.Block) {
	if g.gated == nil {
		return paint.Block{paint.Muted.Text("The gate is decided once every image has been read and judged.")}
	}
	width = min(width, readable)
	section := func(title string, lines paint.Block) {
		if len(lines) > 0 {
			block.Space()
			block.Add(paint.Strong.Text(title))
			block.Add(lines...)
		}
	}
	closing := report.ClosingOf(g.gated)
	block.Wrap(nil, gateInks[g.gated.Gate.Status].Text(closing.Headline), width)
	section("What fails it", stops(closing.Failures, paint.Bad.Text("× "), width))
	section("What leaves it incomplete", stops(closing.Stops, paint.Odd.Text("? "), width))
	section("Since the baseline", bullets(closing.Progress, width))
	section("What was left out", bullets(closing.LeftOut, width))
	section("Limits and waivers", bullets(report.Excuses(g.gated.Gate), width))
	var notes []string
	for _, note := range g.gated.Notes {
		notes = append(notes, located(note.Source, note.Message))
	}
	section("Notes", bullets(notes, width))
	return block
}

func stops(all []report.Stop, glyph paint.Line, width int) (block paint.Block) {
	for _, stop := range all {
		block.Wrap(glyph, paint.Separate(paint.Gap(2), paint.Plain.Text(stop.Subject), paint.Muted.Text(strings.TrimSpace(stop.Place+"  "+stop.Check))), width)
		block.Wrap(paint.Gap(2), paint.Plain.Text(stop.Text), width)
		if stop.Settle != "" {
			block.Wrap(paint.Good.Text("  to settle it: "), paint.Plain.Text(stop.Settle), width)
		}
	}
	return block
}
