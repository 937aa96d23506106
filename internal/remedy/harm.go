package remedy

import "github.com/sccfit/sccfit/internal/result"

// harmChecks are the clauses of the check that every plan passes before it is
// offered. Each compares the workload before the plan with the workload after it.
var harmChecks = []func(*plan) []result.Harm{
	(*plan).declaredHarms,
}

// harms returns what the plan gives up.
func (p *plan) harms() []result.Harm {
	var all []result.Harm
	for _, check := range harmChecks {
		all = addOnce(all, check(p)...)
	}
	return all
}

func (p *plan) declaredHarms() []result.Harm {
	var all []result.Harm
	for _, s := range p.steps {
		all = append(all, s.harms...)
	}
	return all
}
