package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var swallowedDenial = Rule{
	ID:      "swallowed-denial",
	Summary: "The container carries on without work that it does as its own user",
	Cause: "`verify` traced a denial that the program did not fail for, and saw its own user do that very thing. The image's modes do " +
		"not explain it: usually an init container, or the program itself, made the file.",
	Fix: "Look at who makes that file, and with which owner and mode.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Run == nil || len(c.Run.Lost) == 0 {
			return result.Finding{}, false
		}
		finding := at(pod, c.Path().Child("image"), result.AtRisk, "it works, but without something that it does as its own user")
		finding.Evidence = c.Run.Lost
		return finding, true
	}),
}
