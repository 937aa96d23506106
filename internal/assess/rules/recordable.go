package rules

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
)

// Recordable reports whether a finding is a doubt about what a program does, which a recording of a run can settle.
func Recordable(finding result.Finding) bool {
	return finding.Verdict == result.AtRisk && slices.ContainsFunc(model.FaultDefinitions, func(d model.FaultDefinition) bool {
		return d.Rule == finding.Rule && d.Kind != model.FaultNotCreated
	})
}
