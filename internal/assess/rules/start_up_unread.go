package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var startUpUnread = Rule{
	ID:      "start-up-unread",
	Summary: "Start-up could not be followed",
	Cause: "The program comes from an installer, whose files a Dockerfile does not show; or a script or a configuration " +
		"file is not in the scan, does not parse, or is too long to follow.",
	Fix: "Scan the built image, with `--dockerfile REF=PATH` so that fixes still go to the Dockerfile. `verify` " +
		"settles it by running the container.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Trace == nil || c.Trace.Unread == "" || c.Model.Gap() != "" {
			return result.Finding{}, false
		}
		finding := at(pod, c.Path().Child("image"), result.Unknown, c.Trace.Unread)
		if c.Model.Digest() == "" {
			finding.Evidence = []string{"scanning the built image would settle it"}
		}
		return finding, true
	}),
}
