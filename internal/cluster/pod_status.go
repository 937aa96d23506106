package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sccfit/sccfit/internal/workload"
)

// settleTime is how long a container must stay up before its last crash is over, and may take to become ready.
const settleTime = time.Minute

// backOffReset is how long the kubelet holds a crash against a container.
const backOffReset = 10 * time.Minute

var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed"}

// failure is a failing container, with the way to learn more of it.
type failure struct {
	workload.Failure
	pod      types.UID
	previous []bool // for each log that is worth reading, whether it is the previous run's
}

// failuresOf returns the containers of a pod that are not working.
func failuresOf(pod *corev1.Pod, now time.Time) (all []failure) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if f, failing := containerFailure(status, now); failing {
			all = append(all, f)
		}
	}
	stuck := pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName != "" && now.Sub(pod.CreationTimestamp.Time) > settleTime
	unplaced := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
	switch {
	case len(all) > 0:
	case unplaced >= 0:
		all = []failure{{Failure: workload.Failure{Trouble: workload.NotCreated, State: corev1.PodReasonUnschedulable, Message: pod.Status.Conditions[unplaced].Message}}}
	case pod.Status.Reason == workload.SysctlForbidden:
		all = []failure{{Failure: workload.Failure{Trouble: workload.NotCreated, State: workload.SysctlForbidden, Message: pod.Status.Message}}}
	case stuck && !slices.ContainsFunc(pod.Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil }):
		all = []failure{{Failure: workload.Failure{Trouble: workload.NotCreated, State: "still pending"}}}
	}
	for i := range all {
		all[i].Pod, all[i].pod = observe(pod), pod.UID
	}
	return all
}

func containerFailure(status corev1.ContainerStatus, now time.Time) (f failure, failing bool) {
	f.Container = status.Name
	waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{})
	running, ended, last := status.State.Running, status.State.Terminated, status.LastTerminationState.Terminated
	var upFor time.Duration
	if running != nil {
		upFor = now.Sub(running.StartedAt.Time)
	}
	switch {
	case ended != nil && ended.ExitCode == 0:
		return f, false
	case ended != nil:
		if f.previous = []bool{false}; status.RestartCount > 0 {
			f.previous = append(f.previous, true)
		}
	case slices.Contains(pullFailures, waiting.Reason):
		f.Trouble, f.State, f.Message = workload.NotPulled, waiting.Reason, waiting.Message
		return f, true
	case !slices.Contains([]string{"", "CrashLoopBackOff", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		f.Trouble, f.State, f.Message = workload.NotCreated, waiting.Reason, waiting.Message
		return f, true
	case waiting.Reason == "CrashLoopBackOff", last != nil && last.ExitCode != 0 && !isOver(last, upFor, status.Ready):
		ended, f.previous = cmp.Or(last, &corev1.ContainerStateTerminated{}), []bool{true, false}
	default:
		f.Trouble, f.State, f.previous = workload.NotReady, "running", []bool{false}
		return f, upFor > settleTime && !status.Ready
	}
	const killed, terminated = 128 + 9, 128 + 15
	switch f.Message = ended.Message; {
	case ended.Reason == "OOMKilled":
		f.Trouble, f.previous = workload.Killed, nil
	case ended.Reason == "StartError", ended.Reason == "ContainerCannotRun":
		f.Trouble, f.previous = workload.NotCreated, nil
	case ended.ExitCode == killed, ended.ExitCode == terminated:
		f.Trouble = workload.Killed
	}
	words := []string{waiting.Reason, fmt.Sprint("exit status ", ended.ExitCode), strings.TrimPrefix(ended.Reason, "Error"), ""}
	if status.RestartCount > 1 {
		words[3] = fmt.Sprint(status.RestartCount, " restarts")
	}
	f.State = strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
	return f, true
}

// isOver reports whether a container has got over a crash. Many have no probe, and are ready until they crash again,
// so it must also have outlasted the run that failed.
func isOver(crash *corev1.ContainerStateTerminated, upFor time.Duration, ready bool) bool {
	return upFor > backOffReset || ready && upFor > settleTime+crash.FinishedAt.Sub(crash.StartedAt.Time)
}

// isReady reports whether each lasting container of a pod is running and ready.
func isReady(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return pod.Status.Phase == corev1.PodRunning && len(statuses) > 0 && !slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !s.Ready })
}
