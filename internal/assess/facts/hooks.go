package facts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// hook is a command that the kubelet runs in a container, and whose failure counts against it.
type hook struct {
	name string
	exec *corev1.ExecAction
}

func hooksOf(c *corev1.Container) []hook {
	var hooks []hook
	if c.Lifecycle != nil && c.Lifecycle.PostStart != nil {
		hooks = append(hooks, hook{"postStart hook", c.Lifecycle.PostStart.Exec})
	}
	for i, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe != nil {
			hooks = append(hooks, hook{[]string{"start-up", "readiness", "liveness"}[i] + " probe", probe.Exec})
		}
	}
	return slices.DeleteFunc(hooks, func(h hook) bool { return h.exec == nil || len(h.exec.Command) == 0 })
}

// addHookFaults adds what hooks and probes are denied. Each is only a doubt,
// since it runs beside a program whose work on the files is not seen.
func addHookFaults(trace *model.Trace, running *imagescan.Pod, c *Container) {
	for _, h := range hooksOf(c.Container) {
		process := c.Process
		process.Command, process.Args = h.exec.Command, nil
		hooked := running.Start(c.Model, process)
		if i := slices.IndexFunc(hooked.BlindSpots, func(spot model.BlindSpot) bool { return spot.Kind.PreventsVerdict() }); i >= 0 && trace.Unread == "" {
			spot := hooked.BlindSpots[i]
			spot.Reason = "its " + h.name + " could not be followed: " + spot.Reason
			trace.AddBlindSpot(spot)
		}
		for _, fault := range hooked.Faults {
			known := slices.ContainsFunc(trace.Faults, fault.Same)
			// A probe may name its program's own port, which it does not bind.
			if fault.Doubt == "" && !known && fault.Kind != model.FaultNoProgram && fault.Kind != model.FaultBind {
				fault.Doubt, fault.Repairs = "its "+h.name+" does this, and the container does not last if that fails", nil
				trace.Faults = append(trace.Faults, fault)
			}
		}
	}
}
