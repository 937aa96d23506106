package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var toleratedDenial = Rule{
	ID:      "tolerated-denial",
	Summary: "The container works without something that it does as its own user",
	Cause: "A script does not check a write, the write is denied, and nothing misses it: it is a line of a log, a PID file or a " +
		"cache, or it is denied on any cluster. Any other such write is reported as a fault. In `verify`, the container was denied " +
		"something and worked all the same: it used another place, or only a cache or a log is missing.",
	Fix: "Nothing, unless you want that file. Then give group 0 the missing permission on it.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if c.Run == nil || len(c.Run.Tolerated) == 0 {
			return uncheckedWrites(pod, c)
		}
		finding := at(pod, c.Path().Child("image"), information, "it does less than as its own user, and works all the same")
		finding.Evidence = c.Run.Tolerated
		return finding, true
	}),
}

func uncheckedWrites(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
	if c.Trace == nil || len(c.Trace.Unchecked) == 0 {
		return result.Finding{}, false
	}
	finding := at(pod, c.Path().Child("image"), information, "its script is denied writes that nothing is seen to need")
	for _, fault := range c.Trace.Unchecked {
		finding.Evidence = append(finding.Evidence, Message(fault))
	}
	finding.Path, finding.Steps = c.Trace.Unchecked[0].Path, c.Trace.Unchecked[0].Steps
	return finding, true
}
