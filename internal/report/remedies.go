package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

const remedyIndent = "       "

// WriteRemedy prints the plan that was chosen for a workload, or why there is none. With style.Full, its findings come first.
func WriteRemedy(out io.Writer, r *result.Result, remedy *result.Remedy, style Style) error {
	p := newPage(out, style)
	p.heading(r, false)
	for _, finding := range r.Findings {
		if style.Full && finding.Verdict != "" {
			p.finding(r, finding)
		}
	}
	switch {
	case remedy != nil:
		p.remedy("fix  ", remedy, true)
	case len(r.NoRemedy) > 0 && result.Choose(r.Remedies, "") != nil:
		p.noRemedy(r)
	default:
		p.alternatives(r)
	}
	p.trial(r.Trial)
	p.line()
	return p.Flush()
}

func (p *page) remedies(r *result.Result) {
	if len(r.Remedies)+len(r.NoRemedy) > 0 {
		p.line()
	}
	p.alternatives(r)
}

// alternatives prints the default remedy, and then each other with the name that chooses it.
func (p *page) alternatives(r *result.Result) {
	best := result.Choose(r.Remedies, "")
	if best == nil && len(r.Remedies) > 0 {
		p.line("  ", p.paint(yellow, "each fix gives something up, so it is applied only when you name it"))
	}
	for i := range r.Remedies {
		switch remedy := &r.Remedies[i]; {
		case remedy == best:
			p.remedy("fix  ", remedy, p.Full)
		case p.Full:
			p.remedy("or   ", remedy, true)
		default:
			p.paragraph("  "+p.paint(green, "or   "), plain, remedy.Summary+" ("+Cost(remedy)+"; --remedy "+remedy.ID+")")
			p.harms(remedy)
		}
	}
	if len(r.Remedies) == 0 && len(r.NoRemedy) > 0 {
		p.noRemedy(r)
	}
}

func (p *page) noRemedy(r *result.Result) {
	p.line("  ", p.paint(yellow, "no fix was found"))
	p.items("- ", r.NoRemedy)
}

func (p *page) harms(remedy *result.Remedy) {
	for _, harm := range remedy.Harms {
		p.items("harm: ", []string{harm.Message})
	}
}

// remedy prints one remedy. toApply adds what someone who is about to apply it needs.
func (p *page) remedy(lead string, remedy *result.Remedy, toApply bool) {
	cost := Cost(remedy)
	if len(remedy.Harms) > 0 {
		cost += "; --remedy " + remedy.ID
	}
	p.paragraph("  "+p.paint(green, lead), bold, remedy.Summary+" ("+cost+")")
	if strings.Join(remedy.Steps, "; ") != remedy.Summary {
		p.items("- ", remedy.Steps)
	}
	p.items("also clears: ", remedy.Uncovers)
	p.items("cannot be fixed ", remedy.Because)
	p.harms(remedy)
	p.items("only for OpenShift: ", remedy.OpenShiftOnly)
	p.items("not checked: ", remedy.Caveats)
	p.data(remedy.Data, toApply)
	if grant := remedy.Grant; grant != nil {
		p.grant(grant)
	}
	if toApply {
		p.actions(remedy.Actions)
	}
}

func (p *page) actions(actions []result.Action) {
	for i, action := range actions {
		number := fmt.Sprintf("%d. ", i+1)
		p.items(number, []string{strings.ReplaceAll(string(action.Who), "-", " ") + ": " + action.Do})
		p.items(strings.Repeat(" ", len(number))+"undo: ", []string{action.Undo})
	}
}

func (p *page) grant(grant *result.Grant) {
	for _, effect := range grant.SideEffects {
		p.items("side effect: ", []string{effect.String()})
	}
	if p.Full {
		p.items("for review: ", grant.Justification)
		objects := grant.Objects
		if grant.Custom != nil {
			objects = append([]result.Object{*grant.Custom}, objects...)
		}
		for _, object := range objects {
			p.object(object)
		}
	}
	for _, command := range grant.Commands {
		p.line(remedyIndent, p.paint(cyan, command))
	}
}

func (p *page) object(object result.Object) {
	for line := range strings.Lines("---\n" + object.YAML) {
		p.line(remedyIndent, p.paint(faint, line))
	}
}

func (p *page) items(label string, texts []string) {
	for _, text := range texts {
		p.paragraph(remedyIndent+p.paint(faint, label), plain, text)
	}
}
