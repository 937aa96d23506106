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
	switch {
	case len(all) > 0:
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
	settled := running != nil && now.Sub(running.StartedAt.Time) > settleTime
	switch {
	case ended != nil && ended.ExitCode == 0:
		return f, false
	case ended != nil:
		if f.previous = []bool{false}; status.RestartCount > 0 {
			f.previous = append(f.previous, true)
		}
	case !slices.Contains([]string{"", "CrashLoopBackOff", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		f.Trouble, f.State, f.Message = workload.NotCreated, waiting.Reason, waiting.Message
		return f, true
	case waiting.Reason == "CrashLoopBackOff", last != nil && last.ExitCode != 0 && (!settled || !status.Ready):
		ended, f.previous = cmp.Or(last, &corev1.ContainerStateTerminated{}), []bool{true, false}
	default:
		f.Trouble, f.State, f.previous = workload.NotReady, "running", []bool{false}
		return f, settled && !status.Ready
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

// isReady reports whether each lasting container of a pod is running and ready.
func isReady(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return pod.Status.Phase == corev1.PodRunning && len(statuses) > 0 && !slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !s.Ready })
}
