package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Status is how a workload's pods fare in a cluster, now.
type Status struct {
	Refusal  *Refusal  // why its controller cannot create a pod
	Failures []Failure // at most one for each container
	// Ready is a pod of the present template whose containers are all running and ready.
	Ready *AdmittedPod
	// Sidecars are the containers that webhooks added to a pod of the present template.
	Sidecars []corev1.Container
	// Volumes are those that webhooks added to it, and that an SCC or Pod Security may refuse.
	Volumes []corev1.Volume
	// NoEvents is why events were not read, where only they can say what holds its pods up.
	NoEvents string
}

// Refusal is what the server answered when a controller asked for a pod.
type Refusal struct {
	To      string // "ReplicaSet/web-5d4f"
	Message string
	At      time.Time // zero if the cluster does not say
}

// Trouble is the way in which a container is failing.
type Trouble int

// The troubles, the most telling first.
const (
	Crashed    Trouble = iota // it ended in failure
	Killed                    // for its memory, or by a probe
	NotCreated                // the node cannot start it
	NotPulled                 // the node cannot get its image
	NotReady                  // it runs, and fails its probe
)

// SysctlForbidden is the State of a pod whose node does not allow one of its sysctls.
const SysctlForbidden = "SysctlForbidden"

// Failure is a container that is not working.
type Failure struct {
	Pod       AdmittedPod
	Container string // empty where the node refuses the whole pod
	// Outdated is true if the pod was made from an earlier template, and OtherProgram if that ran something else.
	Outdated, OtherProgram bool

	Trouble Trouble
	State   string // "CrashLoopBackOff, exit status 1, 47 restarts"
	Message string // the kubelet's or an event's, or the container's termination message

	Logs  []string // the last lines of its runs, the one that failed first; not yet masked
	NoLog string   // why none could be read
}
