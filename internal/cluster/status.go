package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/workload"
)

// How much of a log is read. docs/troubleshooting.md states it.
const (
	logLines = 200
	logBytes = 1 << 20
)

// inquiry is a workload whose status is being worked out.
type inquiry struct {
	*workload.Workload
	present   []*controller
	lacksPods bool
	failures  []failure
}

// ReadStatus records how the workloads' pods fare. It lists events once, and only if pods are missing or stuck.
// It reads the logs of one pod for each container that is failing. What it cannot read is in each Status.
func (c *Client) ReadStatus(ctx context.Context, found *Workloads) {
	var all []*inquiry
	var heldUp []string
	for _, w := range found.Workloads {
		q := found.families[w].inquire(w, time.Now())
		if all = append(all, q); q.needsEvents() {
			heldUp = append(heldUp, w.Namespace)
		}
	}
	warnings, denied, err := c.warnings(ctx, In(heldUp...))
	parallel.Limited(requestsAtOnce, len(all), func(i int) {
		q, status := all[i], &all[i].Observed.Status
		switch {
		case !q.needsEvents():
		case err != nil:
			status.NoEvents = err.Error()
		case slices.Contains(denied, q.Namespace):
			status.NoEvents = "you may not list events in " + q.Namespace
		default:
			q.takeEvents(warnings)
		}
		for _, f := range q.failures {
			c.readLogs(ctx, q.Namespace, &f)
			status.Failures = append(status.Failures, f.Failure)
		}
	})
}

// inquire takes what the objects' own status says.
func (f *family) inquire(w *workload.Workload, now time.Time) *inquiry {
	q, status := &inquiry{Workload: w, present: f.present()}, &w.Observed.Status
	missing := f.wanted(q.present)
	for _, pod := range f.pods {
		present, ended := pod.isPresent(q.present), pod.Status.Phase == corev1.PodFailed
		if pod.DeletionTimestamp != nil || ended && (!present || f.hasMovedOn(pod)) {
			continue
		}
		failures := failuresOf(pod.Pod, now)
		for _, failed := range failures {
			failed.Outdated, failed.OtherProgram = !present, !present && !pod.runsAlike(&w.Template, failed.Container)
			q.add(failed)
		}
		if !present || ended && len(failures) == 0 {
			continue
		}
		if missing--; status.Ready == nil && len(failures) == 0 && isReady(pod.Pod) {
			status.Ready = new(observe(pod.Pod))
		}
		if f.top != nil {
			f.takeInjected(pod.Pod, w)
		}
	}
	if q.lacksPods = missing > 0; q.lacksPods {
		status.Refusal = f.refusal(q.present)
	}
	return q
}

// hasMovedOn reports whether a pod's failure is over: its Job has succeeded since, or another pod has taken its place.
func (f *family) hasMovedOn(failed ownedPod) bool {
	return failed.owner != nil && (failed.owner.Status.Succeeded > 0 ||
		failed.owner.Kind != "Job" && slices.ContainsFunc(f.pods, func(other ownedPod) bool { return other.Status.Phase != corev1.PodFailed }))
}

// add keeps the most telling failure of each container.
func (q *inquiry) add(f failure) {
	switch i := slices.IndexFunc(q.failures, func(other failure) bool { return other.Container == f.Container }); {
	case i < 0:
		q.failures = append(q.failures, f)
	case q.failures[i].Outdated && !f.Outdated, q.failures[i].Outdated == f.Outdated && f.Trouble < q.failures[i].Trouble:
		q.failures[i] = f
	}
}

// takeInjected records what webhooks have added to a pod, unless an earlier pod has shown that.
func (f *family) takeInjected(pod *corev1.Pod, w *workload.Workload) {
	status := &w.Observed.Status
	if status.Sidecars == nil {
		if status.Sidecars = sidecarsOf(pod, &w.Template.Spec); status.Sidecars != nil {
			f.injected = pod
		}
	}
	if len(status.Volumes) == 0 {
		status.Volumes = slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), func(v corev1.Volume) bool {
			return isPlain(v) || slices.ContainsFunc(w.Template.Spec.Volumes, func(own corev1.Volume) bool { return own.Name == v.Name })
		})
	}
}

// isPlain reports whether a volume is of a type that every default SCC allows.
func isPlain(v corev1.Volume) bool {
	return v.PersistentVolumeClaim != nil || v.EmptyDir != nil || v.Projected != nil || v.ConfigMap != nil || v.Secret != nil || v.DownwardAPI != nil
}

func sidecarsOf(pod *corev1.Pod, template *corev1.PodSpec) (added []corev1.Container) {
	for _, c := range facts.Containers(&pod.Spec) {
		if containerNamed(template, c.Name) == nil && !slices.ContainsFunc(pod.Spec.EphemeralContainers, func(e corev1.EphemeralContainer) bool { return e.Name == c.Name }) {
			added = append(added, corev1.Container{Name: c.Name, Image: c.Image, Ports: c.Ports, SecurityContext: cmp.Or(c.SecurityContext.DeepCopy(), &corev1.SecurityContext{})})
		}
	}
	return added
}

// failedCreate is the reason that each controller gives, in a condition or an event, for a pod that the server refused.
const failedCreate = "FailedCreate"

// refusal returns what the conditions of the present controllers say.
func (f *family) refusal(present []*controller) *workload.Refusal {
	for _, c := range slices.Backward(present) {
		message := c.replicaFailure()
		// A Deployment repeats the condition of any of its ReplicaSets, an earlier one too.
		repeats := c == f.top && slices.ContainsFunc(f.below, func(earlier *controller) bool { return earlier.replicaFailure() == message })
		if message != "" && !repeats {
			return &workload.Refusal{To: c.Kind + "/" + c.Name, Message: message}
		}
	}
	return nil
}

func (c *controller) replicaFailure() string {
	if seen := int64(c.Status.Observed.IntValue()); seen > 0 && seen < c.Generation {
		return "" // its conditions are about an earlier spec
	}
	for _, condition := range c.Status.Conditions {
		if condition.Type == "ReplicaFailure" && condition.Status == "True" && condition.Reason != "FailedDelete" {
			return condition.Message
		}
	}
	return ""
}

func (q *inquiry) needsEvents() bool {
	refusal := q.Observed.Status.Refusal
	return q.lacksPods && (refusal == nil || refuserIn(refusal.Message) == otherRefuser) || slices.ContainsFunc(q.failures, failure.isSilent)
}

func (f failure) isSilent() bool { return f.Trouble == workload.NotCreated && f.Message == "" }

// subject is what an event is about.
type subject struct{ namespace, kind, name string }

// warningLister has the server leave out the events that only tell of progress.
type warningLister struct{ lister[*corev1.EventList] }

func (l warningLister) List(ctx context.Context, options metav1.ListOptions) (*corev1.EventList, error) {
	options.FieldSelector = "type=" + corev1.EventTypeWarning
	return l.lister.List(ctx, options)
}

// warnings returns the latest that bears on the making of pods, for each object.
func (c *Client) warnings(ctx context.Context, scope Scope) (map[subject]*corev1.Event, []string, error) {
	in := func(namespace string) warningLister { return warningLister{c.kube.CoreV1().Events(namespace)} }
	found, denied, err := listIn(ctx, c, events, in, scope, func(e *corev1.Event) bool { return e.Reason == failedCreate || e.InvolvedObject.Kind == podKind.Name })
	latest := map[subject]*corev1.Event{}
	for i, e := range found {
		key := subject{e.Namespace, e.InvolvedObject.Kind, e.InvolvedObject.Name}
		if latest[key] == nil || !lastSeen(&e).Before(lastSeen(latest[key])) {
			latest[key] = &found[i]
		}
	}
	return latest, denied, err
}

func lastSeen(e *corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
}

func (q *inquiry) takeEvents(warnings map[subject]*corev1.Event) {
	about := func(kind, name string, uid types.UID) *corev1.Event {
		if e := warnings[subject{q.Namespace, kind, name}]; e != nil && cmp.Or(e.InvolvedObject.UID, uid) == uid {
			return e
		}
		return nil
	}
	for _, c := range q.present {
		// An event outlasts its cause, so one from before the newest pod or the last edit is over.
		if e := about(c.Kind, c.Name, c.UID); e != nil && q.lacksPods && !lastSeen(e).Before(c.lastProgress) {
			q.Observed.Status.Refusal = &workload.Refusal{To: c.Kind + "/" + c.Name, Message: e.Message, At: lastSeen(e)}
		}
	}
	for i, f := range q.failures {
		if e := about(podKind.Name, f.Pod.Name, f.pod); e != nil && f.isSilent() {
			q.failures[i].Message = e.Message
		}
	}
}

func (c *Client) readLogs(ctx context.Context, namespace string, f *failure) {
	for _, previous := range f.previous {
		options := &corev1.PodLogOptions{Container: f.Container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
		switch text, err := c.kube.CoreV1().Pods(namespace).GetLogs(f.Pod.Name, options).MaxRetries(0).Do(ctx).Raw(); {
		case apierrors.IsForbidden(err):
			f.NoLog = "you may not read pods/log in " + namespace
			return
		case err != nil:
			f.NoLog = cmp.Or(f.NoLog, err.Error())
		case !isLogGone(text):
			f.Logs = append(f.Logs, strings.ToValidUTF8(string(text), "?"))
		}
	}
}
