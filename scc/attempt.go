package scc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Field names the rule of an SCC that a pod breaks.
type Field string

// The rules of an SCC.
const (
	RunAsUser                Field = "runAsUser"
	RunAsNonRoot             Field = "runAsNonRoot"
	FSGroup                  Field = "fsGroup"
	SupplementalGroups       Field = "supplementalGroups"
	SELinuxOptions           Field = "seLinuxOptions"
	SeccompProfile           Field = "seccompProfile"
	Capabilities             Field = "capabilities"
	AllowPrivilegeEscalation Field = "allowPrivilegeEscalation"
	ReadOnlyRootFilesystem   Field = "readOnlyRootFilesystem"
	Privileged               Field = "privileged"
	HostNetwork              Field = "hostNetwork"
	HostPID                  Field = "hostPID"
	HostIPC                  Field = "hostIPC"
	HostPort                 Field = "hostPort"
	HostUsers                Field = "hostUsers"
	Volumes                  Field = "volumes"
	Sysctls                  Field = "sysctls"
)

// Violation is one reason why an SCC refuses a pod.
type Violation struct {
	Field   Field
	Path    string // in the pod, where the value was written: "spec.containers[0].securityContext.runAsUser"
	Message string
	// Injected names the container, where it is one that a webhook adds. Path then starts with "injected".
	Injected string
}

const podContextPath = "spec.securityContext"

// attempt is one SCC being tried on one pod. Each strategy first fills in what
// is unset, then checks the outcome.
type attempt struct {
	scc *stored
	pod *pod
	Contexts
	violations []Violation
}

func try(s *stored, p *pod) *attempt {
	a := &attempt{scc: s, pod: p, Contexts: Written(&p.Spec)}
	a.hostNamespaces()
	a.fsGroup()
	a.supplementalGroups()
	a.podSELinux()
	a.podSeccomp()
	a.sysctls()
	a.volumes()
	for i, c := range p.containers {
		if c.injected {
			a.Containers = append(a.Containers, *cmp.Or(c.SecurityContext, &corev1.SecurityContext{}))
		}
		context, earlier := &a.Containers[i], len(a.violations)
		a.user(c, context)
		a.containerSELinux(c, context)
		a.containerSeccomp(c, context)
		a.capabilities(c, context)
		a.escalation(c, context)
		a.readOnlyRoot(c, context)
		a.hostAccess(c, context)
		for j := earlier; c.injected && j < len(a.violations); j++ {
			if v := &a.violations[j]; strings.HasPrefix(v.Path, c.path) {
				v.Injected, v.Message = c.Name, "in the injected container "+c.Name+", "+v.Message
			}
		}
	}
	return a
}

// refuse records a violation once, however many containers inherit the value.
func (a *attempt) refuse(field Field, path, format string, args ...any) {
	violation := Violation{Field: field, Path: path, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(a.violations, violation) {
		a.violations = append(a.violations, violation)
	}
}

// broken records that the SCC itself is unusable, so that admission passes it over.
func (a *attempt) broken(field Field, problem string) {
	a.refuse(field, podContextPath, "the SCC is invalid, and admits nothing: its %s strategy %s", field, problem)
}

// at returns the path of a field of the container's security context.
func (c container) at(field Field) string { return c.path + ".securityContext." + string(field) }

// inherited returns a container's own value, else the pod's, with the path where it was written.
func inherited[T any](c container, field Field, own, pods *T) (*T, func() string) {
	if own != nil {
		return own, func() string { return c.at(field) }
	}
	return pods, func() string { return podContextPath + "." + string(field) }
}

func isTrue(flag *bool) bool  { return flag != nil && *flag }
func isFalse(flag *bool) bool { return flag != nil && !*flag }
