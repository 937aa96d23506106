package verify

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// attempt is all that was seen of one container in one run.
type attempt struct {
	result.Ending
	name   string // the container's
	uid    int64
	home   string
	status int
	log    string
	ports  []int
	writes []write // in a control run
	slow   bool    // it took more than half of its time to get ready

	traceRecord
	underTracer     bool
	gainsPrivileges bool     // by a setuid bit or file capabilities, so it may do more than its identity
	answers         []answer // the whole pod's
	second          *attempt // on the volumes that this one filled
	secrets         []string

	// inconclusiveReason is why the attempt says nothing of the container: the engine failed, say.
	inconclusiveReason string
}

// works reports whether the container started, and broke on no request or command.
func (a attempt) works() bool {
	return a.Outcome.Works() && !slices.ContainsFunc(a.answers, func(got answer) bool { return got.grade == broken })
}

func notRun(detail string) attempt {
	return attempt{Ending: result.Ending{Outcome: result.NotRun, Detail: detail}}
}

func inconclusive(err error) attempt {
	failed := notRun("it could not be set up")
	failed.inconclusiveReason = "it could not be run: " + err.Error()
	return failed
}

// podRun is one run of a podConfig.
type podRun struct {
	*verifier
	config podConfig

	sharedVolumes []sharedVolume
	containers    map[string]*engine.Container // by the engine's name
	network       *engine.Container            // the one whose network the others join
	leftovers     engine.Leftovers
}

// run starts a pod, exercises it and starts it again. It returns each container's attempt, by name.
func (v *verifier) run(ctx context.Context, config podConfig) map[string]attempt {
	r := &podRun{verifier: v, config: config, containers: map[string]*engine.Container{}}
	attempts, watches := r.startAll(ctx, config.containers)
	answers := r.exercise(ctx, watches)
	for _, w := range watches {
		r.collect(ctx, w, len(answers))
	}
	shareAnswers(answers, watches)
	if !config.once && len(watches) == len(attempts) && !slices.ContainsFunc(watches, func(w *watch) bool { return !w.attempt.works() }) {
		r.startAgain(ctx, watches)
	}
	if v.engine.Remove(ctx, r.leftovers) != nil { // tried again at the end, and reported then
		v.made.Containers, v.made.Volumes = append(v.made.Containers, r.leftovers.Containers...), append(v.made.Volumes, r.leftovers.Volumes...)
	}
	byName := map[string]attempt{}
	for _, c := range config.containers {
		for a := attempts[c.Name]; a != nil; a = a.second {
			a.name, a.log, a.secrets = c.Name, secret.Mask(a.log, c.secrets...), c.secrets
		}
		byName[c.Name] = *attempts[c.Name]
	}
	return byName
}

// startAll starts containers as the kubelet does: each init container to its end, then the rest
// side by side. It returns once each is up or has failed, with a watch on those that were started.
func (r *podRun) startAll(ctx context.Context, containers []containerConfig) (map[string]*attempt, []*watch) {
	attempts := map[string]*attempt{}
	var watches []*watch
	var watching sync.WaitGroup
	blocked := ""
	for _, c := range containers {
		if blocked != "" {
			attempts[c.Name] = new(notRun(blocked))
			continue
		}
		w := r.start(ctx, c)
		if attempts[c.Name] = w.attempt; w.container != nil {
			if watches = append(watches, w); !c.Init || isSidecar(c) && c.StartupProbe == nil {
				watching.Go(func() { w.follow(ctx) })
				continue
			}
			w.follow(ctx)
		}
		if c.Init && !w.attempt.Outcome.Works() {
			blocked = "init container " + c.Name + " did not succeed"
		}
	}
	watching.Wait()
	return attempts, watches
}

func isSidecar(r containerConfig) bool {
	return r.Init && r.RestartPolicy != nil && *r.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// refusal says why no runtime would be asked to start the container, which a finding tells already.
func (r *podRun) refusal(c containerConfig) string {
	switch {
	case c.Model == nil:
		return "its image could not be read"
	case !r.config.control && r.config.pod.KubeletRefusal(c.Container) != "":
		return "the kubelet would refuse it"
	case !r.config.control && r.config.pod.Unmappable(c.Container):
		return "its UID is outside the pod's user namespace"
	case c.local.err != nil:
		return ""
	case c.Identity == nil:
		return "its USER names nobody"
	case len(argv(c.Model.Config(), c.process)) == 0:
		return "it has no command"
	}
	return ""
}

// start returns a watch that has no container if its attempt is over already.
func (r *podRun) start(ctx context.Context, c containerConfig) *watch {
	if refusal := r.refusal(c); refusal != "" {
		return &watch{attempt: new(notRun(refusal))}
	}
	w := r.newWatch(c)
	err := errors.Join(ctx.Err(), c.local.err)
	if err == nil {
		err = r.prepare(ctx, w)
	}
	if err != nil {
		return &watch{attempt: new(inconclusive(err))}
	}
	if r.network != nil {
		if state, err := r.network.State(ctx); err == nil && state.Running {
			w.spec.Beside = r.network.Name
		}
	}
	r.leftovers.Containers = append(r.leftovers.Containers, w.spec.Name)
	container, err := r.engine.Start(ctx, w.spec)
	if failure, ok := errors.AsType[*engine.ProgramError](err); ok {
		w.attempt.Outcome, w.attempt.Detail, w.attempt.log = result.Crashed, "its program could not be started", failure.Message
		return w
	} else if err != nil {
		return &watch{attempt: new(inconclusive(err))}
	}
	if w.container, r.containers[w.spec.Name] = container, container; w.spec.Beside == "" {
		r.network = container
	}
	return w
}

// collect adds what a container printed, wrote and was denied to its attempt.
func (r *podRun) collect(ctx context.Context, w *watch, steps int) {
	if w.isUp() {
		w.confirm(ctx) // it may have died since
	}
	if w.portsHidden {
		r.noteDifference("with no tracer, this engine shows a container's ports only if its image has cat, so none was seen")
	}
	if w.unprobed != "" {
		r.noteDifference("%s", w.unprobed)
	}
	a := w.attempt
	var err error
	if a.log, err = w.container.Log(ctx); err != nil {
		*a = inconclusive(err)
		return
	}
	if w.starved && a.Outcome != result.Exited && a.Outcome != result.Crashed {
		a.inconclusiveReason = "this machine is too busy for it to finish what it was doing; raise --timeout"
	}
	if a.underTracer {
		a.traceRecord = w.readTrace(ctx, steps)
	}
	if r.config.control && a.whole() {
		a.writes = writesIn(a.events)
	} else if r.config.control {
		if a.writes, err = w.writes(ctx); err != nil {
			r.noteDifference("the engine could not list what %s wrote: %v", w.config.Name, err)
		}
	}
	if !a.Outcome.Works() {
		a.log = w.withLogFiles(ctx, a.log)
	}
}
