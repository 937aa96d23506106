package report

import "github.com/sccfit/sccfit/internal/result"

// data prints what a remedy means for the files on each claim. Whoever is about
// to apply it also gets each Job without which the new pod does not start.
func (p *page) data(plans []result.DataPlan, toApply bool) {
	for _, plan := range plans {
		p.items("data: ", []string{plan.Summary})
		p.items("      ", plan.Details)
		if plan.Job != nil && (p.Full || toApply && plan.Required) {
			p.object(*plan.Job)
		}
	}
}

func (p *page) jobs(plans []result.DataPlan) {
	for _, plan := range plans {
		if plan.Job != nil && p.Full {
			p.object(*plan.Job)
		}
	}
}
