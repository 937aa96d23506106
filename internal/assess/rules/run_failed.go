package rules

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var runFailed = Rule{
	ID:      "run-failed",
	Summary: "The container fails as the admitted identity, and works as its own user",
	Cause: "`verify` ran it both ways. Its start, a request or its second start went worse as admitted, and no denial that an edit could clear " +
		"explains that. The other findings, if there are any, are the paths " +
		"and ports that it used as its own user and cannot use now.",
	Fix: "`fix --verify` opens those and runs it again. Where nothing shows the cause, it keeps the container's own UID.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Run == nil || !c.Run.Failed || slices.ContainsFunc(c.Faults(), func(fault model.Fault) bool { return fault.Doubt == "" }) {
			return result.Finding{}, false
		}
		return at(pod, c.Path().Child("image"), result.Fails, cmp.Or(c.Run.Failure, "it fails as "+c.Run.User+", and gets further as its own user")), true
	}),
}
