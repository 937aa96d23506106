package verify

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// attempt is all that was seen of one container in one run.
type attempt struct {
	result.Ending
	uid    int64
	home   string
	status int
	log    string
	ports  []int
	writes []write // in a control run

	// inconclusiveReason is why the attempt says nothing of the container: the engine failed, say.
	inconclusiveReason string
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
	config  podConfig
	volumes []model.Volume

	sharedVolumes []sharedVolume
	containers    map[string]*engine.Container // by the engine's name
	network       *engine.Container            // the one whose network the others join
	leftovers     engine.Leftovers
}

// run starts the containers as the kubelet does: each init container to its end,
// then the rest side by side. It returns each one's attempt, by name.
func (v *verifier) run(ctx context.Context, config podConfig) map[string]attempt {
	r := &podRun{verifier: v, config: config, volumes: config.volumes, containers: map[string]*engine.Container{}}
	attempts, watches := make([]attempt, len(config.containers)), make([]*watch, len(config.containers))
	var watching sync.WaitGroup
	blocked := ""
	for i, c := range config.containers {
		if blocked != "" {
			attempts[i] = notRun(blocked)
			continue
		}
		switch attempts[i], watches[i] = r.start(ctx, c); {
		case watches[i] == nil:
		case c.Init && (!isSidecar(c) || c.StartupProbe != nil):
			watches[i].follow(ctx, &attempts[i])
		default:
			watching.Go(func() { watches[i].follow(ctx, &attempts[i]) })
			continue
		}
		if c.Init && !attempts[i].Outcome.Works() {
			blocked = "init container " + c.Name + " did not succeed"
		}
	}
	watching.Wait()

	byName := map[string]attempt{}
	for i, c := range config.containers {
		if watches[i] != nil {
			r.collect(ctx, watches[i], &attempts[i])
		}
		attempts[i].log = secret.Mask(attempts[i].log, c.secrets...)
		byName[c.Name] = attempts[i]
	}
	if v.engine.Remove(ctx, r.leftovers) != nil { // tried again at the end, and reported then
		v.made.Containers, v.made.Volumes = append(v.made.Containers, r.leftovers.Containers...), append(v.made.Volumes, r.leftovers.Volumes...)
	}
	return byName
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

// start returns a watch on the container, or an attempt that is over already.
func (r *podRun) start(ctx context.Context, c containerConfig) (attempt, *watch) {
	if refusal := r.refusal(c); refusal != "" {
		return notRun(refusal), nil
	}
	if err := errors.Join(ctx.Err(), c.local.err); err != nil {
		return inconclusive(err), nil
	}
	spec, err := r.prepare(ctx, c)
	if err != nil {
		return inconclusive(err), nil
	}
	if r.network != nil {
		if state, err := r.network.State(ctx); err == nil && state.Running {
			spec.Beside = r.network.Name
		}
	}
	identity, _ := c.Model.Identify(c.process) // prepare has checked it
	begun := attempt{Ending: result.Ending{User: fmt.Sprintf("%d:%d", spec.UID, spec.GID)}, uid: spec.UID, home: identity.Home}
	r.leftovers.Containers = append(r.leftovers.Containers, spec.Name)
	container, err := r.engine.Start(ctx, spec)
	if failure, ok := errors.AsType[*engine.ProgramError](err); ok {
		begun.Outcome, begun.Detail, begun.log = result.Crashed, "its program could not be started", failure.Message
		return begun, nil
	} else if err != nil {
		return inconclusive(err), nil
	}
	if r.containers[spec.Name] = container; spec.Beside == "" {
		r.network = container
	}
	return begun, r.newWatch(c, container, spec)
}

// collect adds what a container printed and wrote to its attempt.
func (r *podRun) collect(ctx context.Context, w *watch, a *attempt) {
	if a.Outcome == result.Started || a.Outcome == result.Running {
		w.confirm(ctx, a) // it may have died while the others were awaited
	}
	if w.portsHidden {
		r.noteDifference("this engine shows a container's ports only if its image has cat, so none was seen")
	}
	if w.unprobed != "" {
		r.noteDifference("%s", w.unprobed)
	}
	var err error
	if a.log, err = w.container.Log(ctx); err != nil {
		*a = inconclusive(err)
		return
	}
	if r.config.control {
		if a.writes, err = w.writes(ctx); err != nil {
			r.noteDifference("the engine could not list what %s wrote: %v", w.config.Name, err)
		}
	}
	if !a.Outcome.Works() {
		a.log = w.withLogFiles(ctx, a.log)
	}
}
