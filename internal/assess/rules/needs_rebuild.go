package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var needsRebuild = Rule{
	ID:      "needs-rebuild",
	Summary: "The verdict holds once the image is built again",
	Cause: "The Dockerfile or its context has changes that the built image lacks, as it does after `fix --write`. They " +
		"were applied on top of the image before it was judged.",
	Fix: "Build and push the image.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Model == nil || !c.Model.NeedsRebuild() {
			return result.Finding{}, false
		}
		message := fmt.Sprintf("%s needs a rebuild: it was judged with the changes in %s", c.Image, c.Model.Dockerfile())
		return at(pod, c.Path().Child("image"), information, message), true
	}),
}
