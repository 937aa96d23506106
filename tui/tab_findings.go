package tui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/inspect"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// findingsTab gives each finding with its evidence, and the source lines round it.
type findingsTab struct {
	*detail
	sections sections
}

type shownFinding struct {
	*result.Finding
	index    int // in the result
	headline string
}

// findingsOf leaves out those that only say that an image has not arrived yet.
func findingsOf(item *listing.Item) []shownFinding {
	r := &item.Result
	var shown []shownFinding
	for i := range r.Findings {
		finding := &r.Findings[i]
		awaited := func(c result.Container) bool {
			return c.Name == finding.Container && slices.Contains(item.Waiting, c.Image)
		}
		if finding.Verdict == result.Unknown && slices.ContainsFunc(r.Containers, awaited) {
			continue
		}
		headline := finding.Message
		if len(r.Containers) > 1 && finding.Container != "" {
			headline = finding.Container + ": " + headline
		}
		shown = append(shown, shownFinding{finding, i, headline})
	}
	return shown
}

func (t *findingsTab) title() (string, int) { return "Findings", len(findingsOf(t.item)) }

func (t *findingsTab) selected() *result.Finding {
	if findings := findingsOf(t.item); t.sections.cursor < len(findings) {
		return findings[t.sections.cursor].Finding
	}
	return nil
}

func (t *findingsTab) actions() []action {
	actions := t.sections.actions()
	switch finding := t.selected(); {
	case finding == nil:
	case finding.Path != "":
		actions = append(actions, keyEnter.does(func() { t.files.reveal(finding); t.turnTo(&t.files) }).hinted("show file"))
	case finding.Verdict == result.Rejected:
		actions = append(actions, keyEnter.does(func() { t.turnTo(&t.sccs) }).hinted("show SCCs"))
	}
	return actions
}

func (t *findingsTab) draw(width, height int) paint.Block {
	inner := width - barWidth - 2
	intro := t.outcome(t.item, min(inner, readable)).Indent(paint.Gap(2))
	intro.Space()
	intro.Add(trialOf(t.item.Result.Trial, min(inner, readable)).Indent(paint.Gap(2))...)
	intro.Space()
	var blocks []paint.Block
	for i, finding := range findingsOf(t.item) {
		edge := paint.Gap(2)
		if i == t.sections.cursor {
			edge = paint.Accent.Text("▌ ")
		}
		blocks = append(blocks, append(t.finding(finding, inner).Indent(edge), nil))
	}
	if len(blocks) == 0 && len(t.item.Waiting) == 0 {
		intro.Add(paint.Good.Text("  Nothing was found."))
	}
	return t.sections.show(intro, blocks, width, height)
}

func (t *findingsTab) finding(finding shownFinding, width int) paint.Block {
	prose, ink := min(width, readable), paint.Strong
	if width >= sideBySide {
		prose = width / 2
	}
	if finding.Verdict == "" {
		ink = paint.Plain
	}
	var block, sources paint.Block
	block.Wrap(findingGlyph(finding.Finding), ink.Text(finding.headline), prose-len(finding.Rule)-2)
	block[0] = paint.Spread(block[0], paint.Muted.Text(finding.Rule), prose)
	block.Add(evidence(finding.Finding, prose-2).Indent(paint.Gap(2))...)
	if t.inspection != nil && finding.index < len(t.inspection.Excerpts) {
		for _, source := range t.inspection.Excerpts[finding.index] {
			sources.Add(excerpt(source)...)
		}
	}
	if width >= sideBySide {
		return paint.Beside(block, prose, paint.Gap(4), sources)
	}
	return append(block, sources.Indent(paint.Gap(2))...)
}

func findingGlyph(finding *result.Finding) paint.Line {
	if style, ok := verdictStyles[finding.Verdict]; ok {
		return style.ink.Textf("%c ", style.glyph)
	}
	return paint.Muted.Text("i ")
}

// evidence is how start-up gets to a finding, why it holds, and what the log would say.
func evidence(finding *result.Finding, width int) paint.Block {
	var block paint.Block
	if finding.Verdict == result.Rejected && finding.Field != "" {
		block.Wrap(nil, paint.Plain.Text(strings.Join(append([]string{finding.Field}, finding.Evidence...), ", ")), width)
		return block
	}
	for _, step := range finding.Steps {
		block.Wrap(nil, paint.Accent.Text(report.Step(step)), width)
	}
	for _, text := range finding.Evidence {
		block.Wrap(nil, paint.Plain.Text(text), width)
	}
	if finding.Log != "" {
		block.Wrap(paint.Muted.Text(finding.LogLabel()), paint.Muted.Text(finding.Log), width)
	}
	return block
}

func excerpt(e inspect.Excerpt) paint.Block {
	digits := max(3, len(strconv.Itoa(e.First+len(e.Lines))))
	name := e.Source.File + either(e.InContainer, ", in the container", "")
	block := paint.Block{paint.Join(paint.Gap(digits+2), paint.Faint.Text("┌ "), paint.Muted.Text(name))}
	for i, text := range e.Lines {
		mark, ink := paint.Gap(1), paint.Muted
		if e.First+i == e.Source.Line {
			mark, ink = paint.Warn.Text("→"), paint.Strong
		}
		block.Add(paint.Join(mark, ink.Textf("%*d", digits, e.First+i), paint.Faint.Text(" │ "), ink.Code(text)))
	}
	return block
}
