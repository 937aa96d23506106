package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var runInconclusive = Rule{
	ID:      "run-inconclusive",
	Summary: "A run stopped early, for a reason that is not OpenShift's",
	Cause: "The container does no better as its own user, or the engine could not run it. Usually it wants a database, a " +
		"Secret or the network, and `verify` gives it none. What it would do after that point was not seen.",
	Fix: "Give it what it lacks, with `--env NAME=VALUE`, `--network` or a longer `--timeout`, and verify again.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Run == nil || c.Run.Inconclusive == "" {
			return result.Finding{}, false
		}
		return at(pod, c.Path().Child("image"), result.Unknown, c.Run.Inconclusive), true
	}),
}
