package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var staleImage = Rule{
	ID:      "stale-image",
	Summary: "The image was not built from this Dockerfile",
	Cause: "The image's history and the Dockerfile named for it cannot be reconciled, so what the next build will do is " +
		"not known.",
	Fix: "Build the image again, or correct the link between the two.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Model == nil || c.Model.Stale() == "" {
			return result.Finding{}, false
		}
		return at(pod, c.Path().Child("image"), result.Unknown, c.Image+" is stale: "+c.Model.Stale()), true
	}),
}
