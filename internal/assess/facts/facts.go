// Package facts works out what happens to a workload's pod: how it is admitted,
// who each container becomes, and what its start-up is denied. The rules put
// those facts into words, and the remedies change them.
package facts

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// FirstAssignedUID is where the allocator's pool starts. No image lists such a
// UID in its /etc/passwd, so its group is known without reading one.
const FirstAssignedUID = 1_000_000_000

// Inputs are everything, besides a workload, that decides how it fares.
type Inputs struct {
	Policy         *scc.Policy
	ReleaseAssumed bool            // nobody said which release the cluster runs
	RangeGiven     bool            // the user named the range of projects that have none
	BuiltInPolicy  bool            // the release's defaults stand in for a cluster
	Scope          *workload.Scope // what is deployed with the workload
	Images         Images          // nil leaves images out
	Derived        map[string]bool // the images that are judged as fix derived them, which is not deployed yet
	Hidden         Hidden
	FromUIDRange   scc.Range // under which the data on claims was written; zero if it has not moved

	Observed map[string]Observation // what runs of this workload have shown, by container
}

// Images returns the image that a container runs, or why it could not be read.
type Images func(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error)

// Pod is what happens to a workload's pod.
type Pod struct {
	Inputs     Inputs
	Workload   *workload.Workload
	Decision   scc.Decision
	Allocation scc.Allocation
	Containers []*Container // in the order in which they start

	PodSecurity *PodSecurity // nil unless it refuses the pod
	Live        Live         // zero unless it comes from ExplainLive
}

// Container is what happens to one container.
type Container struct {
	*corev1.Container
	Init bool
	// Context is the container's own security context, as admission left it.
	Context corev1.SecurityContext
	Process model.Process

	Model    *imagescan.Image // nil if images are left out, or this one was not read
	Unread   error
	Identity *model.Identity // nil without a Model, or if its USER names nobody
	Trace    *model.Trace    // nil without a Model, or if the pod is not admitted
	Run      *Run            // nil unless it was run, just as it is here

	outside []corev1.EnvFromSource // those that are not in the scan
}

// Gather admits the workload's pod and starts its containers.
func Gather(w *workload.Workload, inputs Inputs) *Pod {
	return gather(w, inputs, inputs.Policy.Admit(Request(w)), true)
}

// Explain is Gather, with every SCC tried and listed in the decision.
func Explain(w *workload.Workload, inputs Inputs) *Pod {
	return gather(w, inputs, inputs.Policy.Explain(Request(w)), true)
}

// OnKubernetes is Gather on a cluster that has no SCCs, such as the one being left.
func OnKubernetes(w *workload.Workload, inputs Inputs) *Pod {
	decision := scc.Decision{Admitted: true, Skipped: "plain Kubernetes has no SCCs", Contexts: scc.Written(&w.Template.Spec)}
	return gather(w, inputs, decision, false)
}

// Request is a workload's pod, as a controller asks for it.
func Request(w *workload.Workload) scc.Request {
	return scc.Request{
		Namespace: w.Namespace, Template: &w.Template, ClaimTemplates: len(w.ClaimTemplates) > 0,
		Ordinary: !workload.IsPlatformOwn(w.Namespace), Webhooks: webhooks(w), InjectedVolumes: w.Observed.Status.Volumes,
	}
}

func gather(w *workload.Workload, inputs Inputs, decision scc.Decision, onOpenShift bool) *Pod {
	pod := &Pod{Inputs: inputs, Workload: w, Decision: decision}
	pod.refuseWithoutAccount()
	pod.Allocation, _ = inputs.Policy.Allocation(w.Namespace) // the decision has the error
	for i, spec := range Containers(&w.Template.Spec) {
		c := &Container{Container: spec, Init: i < len(w.Template.Spec.InitContainers), Context: pod.Decision.Containers[i]}
		c.Process = pod.credentials(c)
		pod.Containers = append(pod.Containers, c)
	}
	if onOpenShift {
		pod.PodSecurity = pod.podSecurity()
	}
	if inputs.Images != nil && !w.Controller.AdmissionOnly {
		running := imagescan.NewPod(pod.Volumes())
		if pod.start(running); onOpenShift {
			pod.addNextStartFaults(running)
		}
	}
	return pod
}

// start runs each container in turn, so that each sees what the earlier ones left on the volumes.
func (p *Pod) start(running *imagescan.Pod) {
	volumes := p.Volumes()
	p.passOwnerChecks(running)
	for _, c := range p.Containers {
		c.Process, c.outside = p.process(c, concealed), p.environment(c.Container, concealed).outside
		if c.Model, c.Unread = p.Inputs.Images(p.Workload, c.Container); c.Model == nil {
			running.Skip(c.Process)
			continue
		}
		if identity, err := c.Model.Identify(c.Process); err == nil {
			c.Identity = &identity
		}
		if p.Decision.Admitted {
			var view *imagescan.View
			observed := p.Inputs.Observed[c.Name]
			if len(observed.Needs) > 0 {
				view, _ = running.View(c.Model, c.Process) // the trace has the error
			}
			trace := running.Start(c.Model, c.Process)
			if name := c.unknownScript(); name != "" {
				trace.AddBlindSpot(model.BlindSpot{Kind: model.BlindFile, Reason: "its script is the value of " + name + ", which is not in the scan"})
			}
			addHookFaults(&trace, running, c)
			trace.Faults = append(p.refusedReferences(c), trace.Faults...)
			trace.Faults = append(trace.Faults, closedVolumes(c, &trace, volumes)...)
			observed.observe(c, &trace, view)
			for i := range trace.Faults {
				fault := &trace.Faults[i]
				fault.Doubt = cmp.Or(fault.Doubt, p.doubt(c, fault, volumes))
			}
			c.Trace = &trace
		}
	}
}

// Candidate is how one SCC meets the pod, or zero if there is no such SCC.
func (p *Pod) Candidate(name string) scc.Candidate {
	if i := slices.IndexFunc(p.Decision.Candidates, func(c scc.Candidate) bool { return c.SCC == name }); i >= 0 {
		return p.Decision.Candidates[i]
	}
	if name == "" || len(p.Decision.Candidates) > 0 {
		return scc.Candidate{}
	}
	return p.Inputs.Policy.Try(Request(p.Workload), name) // the pod comes from Gather
}

// Bare reports whether the pod only stands in for an image or a Dockerfile.
func (p *Pod) Bare() bool {
	return p.Workload.Kind == result.KindImage || p.Workload.Kind == result.KindDockerfile
}

// AwaitsBuild reports whether a container was judged with changes that the image which it names does not have yet.
func (p *Pod) AwaitsBuild(c *Container) bool {
	return c.Model != nil && (p.Inputs.Derived[c.Image] || c.Model.NeedsRebuild())
}

// Spec is the pod as its author wrote it.
func (p *Pod) Spec() *corev1.PodSpec { return &p.Workload.Template.Spec }

// doubt gives a reason, if the pod has one, why a definite denial may not happen after all.
func (p *Pod) doubt(c *Container, fault *model.Fault, volumes []model.Volume) string {
	if fault.Kind == model.FaultNotCreated && fault.Missing == model.Write && p.Inputs.Policy.Release().AtLeast(4, 18) {
		return "runc refuses this, and crun, the default runtime of a cluster that was installed with 4.18 or later, does not"
	}
	if p.Bare() && fault.Path != "" {
		for _, volume := range c.Model.Config().Volumes {
			if model.Within(fault.Path, path.Clean(volume)) {
				return fmt.Sprintf("the image declares VOLUME %s, so it expects one there; OpenShift mounts none unless the pod does", volume)
			}
		}
	}
	variables := []string{fault.Variable}
	for _, repair := range fault.Repairs {
		for _, change := range repair.Changes {
			if change.Op == model.OpSetEnv {
				variables = append(variables, change.Name)
			}
		}
	}
	for _, variable := range variables {
		if name := p.UnreadConfigMap(c, variable); variable != "" && name != "" {
			return "ConfigMap/" + name + " is not in the scan, and may set " + variable
		}
	}
	if fault.Kind != model.FaultWrite && fault.Kind != model.FaultRead {
		return ""
	}
	for _, volume := range volumes {
		if volume.Name == fault.Volume && volume.Type == model.Persistent && p.Decision.Pod.FSGroup == nil {
			return "the pod has no fsGroup, so the volume's mode is whatever its storage driver makes it"
		}
	}
	return ""
}

// Faults returns what the container is denied.
func (c *Container) Faults() []model.Fault {
	if c.Trace == nil {
		return nil
	}
	return c.Trace.Faults
}

// Path is the container's place in the pod template.
func (c *Container) Path() result.Path { return ContainerPath(c.Name, c.Init) }

// UID is who the container runs as, or nil where an image that was not read decides.
func (c *Container) UID() *int64 {
	if c.Process.UID == nil && c.Identity != nil && c.Model.Gap() == "" {
		return &c.Identity.UID
	}
	return c.Process.UID
}

// AskedUID is the runAsUser that the author wrote for a container, or for its pod.
func (p *Pod) AskedUID(c *Container) *int64 {
	if c.SecurityContext != nil && c.SecurityContext.RunAsUser != nil {
		return c.SecurityContext.RunAsUser
	}
	return p.Decision.Pod.RunAsUser
}

// Mounts reports whether the container mounts the volume of that name.
func (c *Container) Mounts(volume string) bool {
	return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume })
}
