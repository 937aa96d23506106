package rules

import (
	"fmt"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var derivedImage = Rule{
	ID:      result.RuleDerivedImage,
	Summary: "The verdict holds once the manifest names an image that is built from the Dockerfile",
	Cause: "The workload was judged with a Dockerfile, and the manifest names an image that no build of it can change: a vendor's image, " +
		"from which `fix` derived that Dockerfile, or a digest. So the gate cannot vouch for what would be deployed.",
	Fix: "Build and push the image, and put its name in the manifest.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Model == nil {
			return result.Finding{}, false
		}
		unbuilt := c.Model.Dockerfile() != "" && (c.Model.NeedsRebuild() || c.Model.Digest() == "")
		if pinned := strings.Contains(c.Image, "@") && !pod.Bare(); !pod.Inputs.Derived[c.Image] && (!pinned || !unbuilt) {
			return result.Finding{}, false
		}
		message := fmt.Sprintf("it was judged with %s: build that, and use the image in place of %s", c.Model.Dockerfile(), c.Image)
		return at(pod, c.Path().Child("image"), information, message), true
	}),
}
