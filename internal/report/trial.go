package report

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/result"
)

// trial prints how each container fared when it was run.
func (p *page) trial(trial *result.Trial) {
	if trial == nil {
		return
	}
	p.line()
	for _, run := range trial.Runs {
		p.ending(run.Container, run.Ending)
		if run.Control != nil {
			p.ending("control", *run.Control)
		}
		if run.SecondStart != nil {
			p.ending("second start", *run.SecondStart)
		}
	}
	for _, spot := range trial.BlindSpots {
		p.paragraph("  "+p.paint(faint, "unseen ")+"  ", plain, spot.Container+": "+spot.Reason)
	}
	p.paragraph("  ", faint, "run in "+trial.Engine+", and unlike on OpenShift:")
	for _, difference := range trial.Differences {
		p.paragraph("    ", faint, difference)
	}
}

func (p *page) ending(who string, ending result.Ending) {
	with := red
	switch {
	case ending.Outcome.Works():
		with = green
	case ending.Outcome == result.NotRun:
		with = faint
	}
	p.paragraph("  "+p.paint(with, fmt.Sprintf("%-7s", ending.Outcome))+"  ", plain, who+prefixed(", as ", ending.User)+": "+ending.Detail)
	for _, note := range ending.Notes() {
		p.paragraph("           ", plain, note)
	}
	for _, line := range ending.Log {
		p.paragraph("           "+p.paint(faint, "| "), faint, line)
	}
}
