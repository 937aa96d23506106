package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var imageUnread = Rule{
	ID:      result.RuleImageUnread,
	Summary: "An image could not be read, or only in part",
	Cause: "The registry could not be reached or refused the credentials, the image does not exist, or a Dockerfile's " +
		"base image is not at hand. What was not read is never passed.",
	Fix: "Log in with `podman login` or `oc registry login`, or name a local copy with `--image REF=SOURCE`. To judge " +
		"admission alone, use `--no-images`.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		var message string
		switch {
		case c.Unread != nil:
			message = fmt.Sprintf("%s could not be read: %v", c.Image, c.Unread)
		case c.Model != nil && c.Model.Gap() != "":
			message = fmt.Sprintf("%s was read only in part: %s", c.Image, c.Model.Gap())
		}
		return at(pod, c.Path().Child("image"), result.Unknown, message), message != ""
	}),
}
