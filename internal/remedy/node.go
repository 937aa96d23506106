package remedy

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
)

// nodeObstacles stop a whole pod on its node, before its first container starts.
func nodeObstacles(pod *facts.Pod) []obstacle {
	if !pod.Decision.Admitted {
		return nil
	}
	var all []obstacle
	for _, refused := range pod.RefusedSysctls() {
		o := obstacle{container: pod.Containers[0].Name, message: refused.String()}
		if o.fault.Path = refused.Name; refused.Cause == facts.NotAllowed {
			o.fault.Doubt = "none is in the scan"
		}
		all = append(all, o)
	}
	for _, message := range ownership.UnmappableVolumes(pod) {
		all = append(all, obstacle{container: pod.Containers[0].Name, message: message})
	}
	return all
}
