// Package validate finds what the API server refuses in a pod template, before any SCC is
// tried. It has the rules for the fields that a verdict rests on, and for everyday slips beside them.
package validate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// checker gathers what is wrong with one pod.
type checker struct {
	*workload.Workload
	spec     *corev1.PodSpec
	unfilled func(text string) bool
	found    []workload.Invalid
}

// Pod returns each reason why the API server refuses a workload, or its pod.
// unfilled tells the text that is filled in at deployment, which may come to be anything.
func Pod(w *workload.Workload, unfilled func(text string) bool) []workload.Invalid {
	c := &checker{Workload: w, spec: &w.Template.Spec, unfilled: unfilled}
	c.restartPolicy()
	c.podSecurity()
	c.volumes()
	names := map[string]bool{}
	for i, container := range slices.Concat(c.spec.InitContainers, c.spec.Containers) {
		at := podSpec.Item("containers", container.Name)
		if i < len(c.spec.InitContainers) {
			at = podSpec.Item("initContainers", container.Name)
			c.initContainer(at, &container)
		}
		c.name(at, container.Name, names)
		c.container(at, &container)
	}
	return c.found
}

var podSpec = result.NewPath("spec")

func (c *checker) refuse(when bool, at result.Path, format string, args ...any) {
	if when {
		c.found = append(c.found, workload.Invalid{Field: at, Message: at.String() + " " + fmt.Sprintf(format, args...)})
	}
}

// oneOf checks a value that is set.
func oneOf[T ~string](c *checker, at result.Path, value *T, allowed ...string) {
	if value != nil && !c.unfilled(string(*value)) {
		c.refuse(!slices.Contains(allowed, string(*value)), at, "is %q, and must be %s", *value, strings.Join(allowed, " or "))
	}
}

// ifSet is for a field that takes its default when it is empty.
func ifSet[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

func isTrue(flag *bool) bool  { return flag != nil && *flag }
func isFalse(flag *bool) bool { return flag != nil && !*flag }

func (c *checker) name(at result.Path, name string, seen map[string]bool) {
	c.refuse(seen[name], at, "has the name of an earlier one")
	c.refuse(!c.unfilled(name) && len(validation.IsDNS1123Label(name)) > 0, at, "needs a name of at most 63 lower-case letters, digits and hyphens")
	seen[name] = true
}

func (c *checker) restartPolicy() {
	at, policy := podSpec.Child("restartPolicy"), ifSet(c.spec.RestartPolicy)
	switch {
	case c.Controller.Name != "", c.Kind == "Pod":
		oneOf(c, at, policy, "Always", "OnFailure", "Never")
	case c.Kind == "Job", c.Kind == "CronJob":
		oneOf(c, at, policy, "OnFailure", "Never")
	default:
		oneOf(c, at, policy, "Always")
	}
}

func (c *checker) initContainer(at result.Path, container *corev1.Container) {
	waits := container.Lifecycle != nil || container.LivenessProbe != nil || container.ReadinessProbe != nil || container.StartupProbe != nil
	c.refuse(waits && container.RestartPolicy == nil, at, "has a probe or a lifecycle hook, which an init container may have only with restartPolicy: Always")
}

func (c *checker) container(at result.Path, container *corev1.Container) {
	oneOf(c, at.Child("imagePullPolicy"), ifSet(container.ImagePullPolicy), "Always", "IfNotPresent", "Never")
	c.containerSecurity(at.Child("securityContext"), container.SecurityContext)
	c.mounts(at, container)
	c.ports(at.Child("ports"), container.Ports)
	for _, variable := range container.Env {
		c.refuse(variable.Name == "", at.Child("env"), "has a variable with no name")
		c.refuse(variable.Value != "" && variable.ValueFrom != nil, at.Item("env", variable.Name), "has both value and valueFrom")
	}
	for i, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		if probe != nil {
			actions := count(probe.Exec != nil, probe.HTTPGet != nil, probe.TCPSocket != nil, probe.GRPC != nil)
			c.refuse(actions != 1, at.Child([]string{"livenessProbe", "readinessProbe", "startupProbe"}[i]), "needs exactly one of exec, httpGet, tcpSocket and grpc")
		}
	}
	for _, resource := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		request, limit := container.Resources.Requests[resource], container.Resources.Limits[resource]
		c.refuse(!limit.IsZero() && request.Cmp(limit) > 0, at.Child("resources", "requests", string(resource)), "is above its limit, %s", &limit)
	}
}

func count(flags ...bool) int {
	return len(slices.DeleteFunc(flags, func(flag bool) bool { return !flag }))
}

func (c *checker) ports(at result.Path, ports []corev1.ContainerPort) {
	names := map[string]bool{}
	for _, port := range ports {
		c.refuse(port.ContainerPort < 0 || port.ContainerPort > math.MaxUint16 || port.HostPort < 0 || port.HostPort > math.MaxUint16, at, "has a port outside 1 to 65535")
		c.refuse(c.spec.HostNetwork && port.HostPort != 0 && port.ContainerPort != 0 && port.HostPort != port.ContainerPort, at,
			"has hostPort %d for containerPort %d, and with hostNetwork they must be the same", port.HostPort, port.ContainerPort)
		oneOf(c, at.Child("protocol"), ifSet(port.Protocol), "TCP", "UDP", "SCTP")
		if port.Name != "" && !c.unfilled(port.Name) {
			c.refuse(names[port.Name], at, "has two ports named %s", port.Name)
			c.refuse(len(validation.IsValidPortName(port.Name)) > 0, at, "has the name %q, and a port's is at most 15 lower-case letters, digits and hyphens", port.Name)
		}
		names[port.Name] = true
	}
}
