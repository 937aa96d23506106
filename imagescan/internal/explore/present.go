package explore

import (
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// present readies a trace for people: it spells unknown
// parts, and hides whatever looks like a secret that was given in the clear.
func present(m *proc.Machine, trace *model.Trace, spots []model.BlindSpot) {
	var known secret.Known
	for name, value := range m.Reads.Search(m.Env, "secrets", func(name, value string) bool { return value != proc.Unknown && secret.Is(name, value) }) {
		known.Add(name, value)
	}
	hide := func(text string) string { return known.Mask(proc.Show(text)) }
	trace.Program = proc.Show(cmp.Or(trace.Program, path.Base(m.Argv[0])))
	for _, spot := range slices.Backward(spots) {
		spot.Reason, spot.Step.Text = hide(spot.Reason), hide(spot.Step.Text)
		trace.AddBlindSpot(spot)
	}
	for _, faults := range [][]model.Fault{trace.Faults, trace.Unchecked} {
		for i := range faults {
			presentFault(&faults[i], hide)
		}
	}
}

func presentFault(fault *model.Fault, hide func(string) string) {
	fault.Actor, fault.Path = proc.Show(fault.Actor), proc.Show(fault.Path)
	fault.Action, fault.Log, fault.Doubt = hide(fault.Action), hide(fault.Log), hide(fault.Doubt)
	fault.Consequence = hide(fault.Consequence)
	fault.Steps = slices.Clone(fault.Steps)
	for i := range fault.Steps {
		fault.Steps[i].Text = hide(fault.Steps[i].Text)
	}
}
