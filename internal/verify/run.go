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

	// hindrance is why the attempt says nothing of the container: the engine failed, say.
	hindrance string
}

func notRun(detail string) attempt {
	return attempt{Ending: result.Ending{Outcome: result.NotRun, Detail: detail}}
}

func hindered(err error) attempt {
	failed := notRun("it could not be set up")
	failed.hindrance = "it could not be run: " + err.Error()
	return failed
}

// podRun is one run of a cast.
type podRun struct {
	*bench
	cast    cast
	volumes []model.Volume

	shares     []share
	containers map[string]*engine.Container // by the engine's name
	network    *engine.Container            // the one whose network the others join
	leftovers  engine.Leftovers
}

// run starts the containers as the kubelet does: each init container to its end,
// then the rest side by side. It returns each one's attempt, by name.
func (b *bench) run(ctx context.Context, cast cast) map[string]attempt {
	r := &podRun{bench: b, cast: cast, volumes: cast.volumes, containers: map[string]*engine.Container{}}
	attempts, watches := make([]attempt, len(cast.roles)), make([]*watch, len(cast.roles))
	var watching sync.WaitGroup
	blocked := ""
	for i, role := range cast.roles {
		if blocked != "" {
			attempts[i] = notRun(blocked)
			continue
		}
		switch attempts[i], watches[i] = r.start(ctx, role); {
		case watches[i] == nil:
		case role.Init && (!isSidecar(role) || role.StartupProbe != nil):
			watches[i].follow(ctx, &attempts[i])
		default:
			watching.Go(func() { watches[i].follow(ctx, &attempts[i]) })
			continue
		}
		if role.Init && !attempts[i].Outcome.Works() {
			blocked = "init container " + role.Name + " did not succeed"
		}
	}
	watching.Wait()

	byName := map[string]attempt{}
	for i, role := range cast.roles {
		if watches[i] != nil {
			r.collect(ctx, watches[i], &attempts[i])
		}
		attempts[i].log = secret.Mask(attempts[i].log, role.secrets...)
		byName[role.Name] = attempts[i]
	}
	if b.engine.Remove(ctx, r.leftovers) != nil { // tried again at the end, and reported then
		b.made.Containers, b.made.Volumes = append(b.made.Containers, r.leftovers.Containers...), append(b.made.Volumes, r.leftovers.Volumes...)
	}
	return byName
}

func isSidecar(r role) bool {
	return r.Init && r.RestartPolicy != nil && *r.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// refusal says why no runtime would be asked to start the container, which a finding tells already.
func (r *podRun) refusal(role role) string {
	switch {
	case role.Model == nil:
		return "its image could not be read"
	case !r.cast.control && r.cast.pod.KubeletRefusal(role.Container) != "":
		return "the kubelet would refuse it"
	case !r.cast.control && r.cast.pod.Unmappable(role.Container):
		return "its UID is outside the pod's user namespace"
	case role.stock.err != nil:
		return ""
	case role.Identity == nil:
		return "its USER names nobody"
	case len(argv(role.Model.Config(), role.process)) == 0:
		return "it has no command"
	}
	return ""
}

// start returns a watch on the container, or an attempt that is over already.
func (r *podRun) start(ctx context.Context, role role) (attempt, *watch) {
	if refusal := r.refusal(role); refusal != "" {
		return notRun(refusal), nil
	}
	if err := errors.Join(ctx.Err(), role.stock.err); err != nil {
		return hindered(err), nil
	}
	spec, err := r.stage(ctx, role)
	if err != nil {
		return hindered(err), nil
	}
	if r.network != nil {
		if state, err := r.network.State(ctx); err == nil && state.Running {
			spec.Beside = r.network.Name
		}
	}
	identity, _ := role.Model.Identify(role.process) // stage has checked it
	begun := attempt{Ending: result.Ending{User: fmt.Sprintf("%d:%d", spec.UID, spec.GID)}, uid: spec.UID, home: identity.Home}
	r.leftovers.Containers = append(r.leftovers.Containers, spec.Name)
	container, err := r.engine.Start(ctx, spec)
	if failure, ok := errors.AsType[*engine.ProgramError](err); ok {
		begun.Outcome, begun.Detail, begun.log = result.Crashed, "its program could not be started", failure.Message
		return begun, nil
	} else if err != nil {
		return hindered(err), nil
	}
	if r.containers[spec.Name] = container; spec.Beside == "" {
		r.network = container
	}
	return begun, r.newWatch(role, container, spec)
}

// collect adds what a container printed and wrote to its attempt.
func (r *podRun) collect(ctx context.Context, w *watch, a *attempt) {
	if a.Outcome == result.Started || a.Outcome == result.Running {
		w.confirm(ctx, a) // it may have died while the others were awaited
	}
	if w.unprobed != "" {
		r.differs("%s", w.unprobed)
	}
	var err error
	if a.log, err = w.container.Log(ctx); err != nil {
		*a = hindered(err)
		return
	}
	if r.cast.control {
		if a.writes, err = w.writes(ctx); err != nil {
			r.differs("the engine could not list what %s wrote: %v", w.role.Name, err)
		}
	}
	if !a.Outcome.Works() {
		a.log = w.withLogFiles(ctx, a.log)
	}
}
