package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/trace"
	"github.com/sccfit/sccfit/internal/verify/traffic"
)

const (
	pollEvery = 300 * time.Millisecond
	// settling is how long a container must stay up once it is ready. Many
	// servers open their port first, and their files next.
	settling = 3 * time.Second
	// settlingAfterPredictedFailure takes its place where reading is sure that the container fails.
	// The port may be a helper's, as epmd's is for RabbitMQ.
	settlingAfterPredictedFailure = 15 * time.Second
)

// watch follows one running container.
type watch struct {
	config    containerConfig
	container *engine.Container
	spec      engine.Spec
	state     engine.State
	view      *imagescan.View
	hasTracer bool
	attempt   *attempt
	listening []int // the pod's TCP ports

	toEnd           bool // an init container, which has to exit
	mustKeepRunning bool // a controller's server, which must not
	probe           *corev1.Probe
	expected        []int         // ports
	alone           bool          // any port is its own
	timeout, limit  time.Duration // the time to wait, and --timeout
	settling        time.Duration

	unprobed    string // why the probe was not made as written
	portsHidden bool
	starved     bool // when it was last waited for, the machine was too busy for it to finish
}

func (r *podRun) newWatch(c containerConfig) *watch {
	w := &watch{
		config: c, attempt: &attempt{}, toEnd: c.Init && !isSidecar(c), timeout: r.Timeout, limit: r.Timeout, settling: settling,
		probe: cmp.Or(c.ReadinessProbe, c.StartupProbe, c.LivenessProbe), expected: expectedPorts(c.Container),
	}
	if slices.ContainsFunc(c.Faults(), func(f model.Fault) bool { return f.Doubt == "" }) {
		w.settling = settlingAfterPredictedFailure
	}
	w.alone = len(r.config.pod.Spec().Containers) == 1 && !slices.ContainsFunc(r.config.containers, isSidecar)
	policy := r.config.pod.Spec().RestartPolicy
	mayEnd := w.toEnd || r.config.pod.Bare() || policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
	w.mustKeepRunning = !mayEnd && r.config.pod.Workload.Kind != "Pod" // a lone Pod is often a job that names no policy
	getsRequests := slices.ContainsFunc(r.Traffic, func(step traffic.Step) bool { return step.Command == "" })
	if !mayEnd && !w.hasReadinessCheck() && (!getsRequests || !w.alone) {
		w.timeout = (w.timeout / 3).Round(time.Millisecond * 100) // there is nothing to wait for but a crash
	}
	return w
}

// expectedPorts are the pod's, or else the image's if it runs the image's own command.
func expectedPorts(r *facts.Container) []int {
	var ports []int
	for _, port := range r.Ports {
		ports = append(ports, int(port.ContainerPort))
	}
	if len(ports)+len(r.Command)+len(r.Args) > 0 {
		return ports
	}
	for _, exposed := range r.Model.Config().Ports {
		number, _, _ := strings.Cut(exposed, "/")
		if port, err := strconv.Atoi(number); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

func (w *watch) hasReadinessCheck() bool { return w.probe != nil || len(w.expected) > 0 }

// follow returns once the container has ended, has been ready for a while, or has run out of time.
func (w *watch) follow(ctx context.Context) {
	a, begun := w.attempt, time.Now()
	var err error
	if w.state, err = w.container.State(ctx); err != nil {
		*a = inconclusive(err)
		return
	}
	alive, ended := context.WithCancel(ctx)
	defer ended()
	go func() {
		w.container.Wait(alive)
		ended()
	}()
	pause := func(duration time.Duration) bool {
		select {
		case <-alive.Done():
		case <-time.After(duration):
		}
		return alive.Err() == nil
	}
	settled := func() bool {
		if w.toEnd || !w.ready(ctx) || !pause(w.settling) {
			return false
		}
		w.awaitIdle(alive, w.limit/3)
		return w.ready(ctx)
	}

	ready := false
	for !ready && time.Since(begun) < w.timeout && pause(pollEvery) {
		a.slow = time.Since(begun) > w.timeout/2
		ready = settled()
	}
	if !ready && alive.Err() == nil { // on a busy machine, it may be nearly there
		w.awaitIdle(alive, w.limit)
		ready = settled()
	}
	switch {
	case ready:
		a.Outcome = result.Started
	case w.toEnd:
		a.Outcome, a.Detail = result.Stalled, fmt.Sprintf("has not ended after %s", w.timeout)
	case w.hasReadinessCheck() && !w.portsHidden:
		a.Outcome, a.Detail = result.Stalled, fmt.Sprintf("%s after %s", a.Detail, w.timeout)
	default:
		a.Outcome, a.Detail = result.Running, fmt.Sprintf("still up after %s, with no probe or port to say more", w.timeout)
	}
	w.confirm(ctx)
}

// awaitIdle waits for the container to finish what it is doing, which takes longer on a busy machine.
func (w *watch) awaitIdle(ctx context.Context, allowed time.Duration) {
	if !w.hasTracer {
		return
	}
	said, err := w.container.Exec(ctx, tracerPath, "idle", allowed.String())
	if w.starved = said == trace.Starved; err != nil { // it is ending, and the engine may not know yet
		ctx, cancel := context.WithTimeout(ctx, allowed)
		defer cancel()
		w.container.Wait(ctx)
	}
}

func (w *watch) isUp() bool {
	return w.attempt.Outcome == result.Started || w.attempt.Outcome == result.Running
}

// confirm corrects an attempt whose container has ended.
func (w *watch) confirm(ctx context.Context) {
	a := w.attempt
	const killed = 128 + 9 // all that some engines show of the kernel's killing it for memory
	state, err := w.container.State(ctx)
	w.portsHidden = w.portsHidden && state.Running // one that has ended has no ports to show
	switch {
	case err != nil:
		*a = inconclusive(err)
	case state.Running:
	case state.OOMKilled || state.ExitCode == killed:
		a.Outcome, a.Detail = result.Crashed, "was killed"
		a.inconclusiveReason = fmt.Sprintf("it was killed, most likely for needing more than %d MiB; raise --memory", w.spec.Memory>>20)
	case state.ExitCode == 0 && w.mustKeepRunning:
		a.Outcome, a.Detail = result.Crashed, "ended with status 0, though it is meant to keep running"
	case state.ExitCode == 0:
		a.Outcome, a.Detail = result.Exited, "ended with status 0"
	default:
		a.Outcome, a.Detail, a.status = result.Crashed, fmt.Sprint("ended with status ", state.ExitCode), state.ExitCode
	}
}
