package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var userOverridden = Rule{
	ID:      "user-overridden",
	Summary: "The image's USER is not who it runs as",
	Cause: "Under restricted-v2 a container runs as the first UID of the project's range, in group 0, whatever its USER " +
		"says. That is no fault in itself: images made for OpenShift have a fixed USER too.",
	Fix: "Nothing, if no other rule finds anything. The image has to work as any UID in group 0.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Trace == nil || c.Process.UID == nil {
			return result.Finding{}, false
		}
		config := c.Model.Config()
		own, err := c.Model.Identify(model.Process{})
		if config.User == "" || err == nil && own.UID == *c.Process.UID {
			return result.Finding{}, false
		}
		by := pod.Decision.SCC + " assigns"
		if pod.AskedUID(c) != nil {
			by = "runAsUser sets"
		}
		finding := at(pod, c.Path().Child("image"), information, fmt.Sprintf("USER %s is overridden: %s %d", config.User, by, *c.Process.UID))
		if config.UserOrigin.File != "" {
			finding.Source = result.Source{File: config.UserOrigin.File, Line: config.UserOrigin.Line}
		}
		return finding, true
	}),
}
