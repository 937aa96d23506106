package remedy

import (
	"cmp"
	"encoding/json"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// field is a place in a pod template that holds a T.
type field[T any] struct{ path result.Path }

func fieldAt[T any](parent result.Path, keys ...string) field[T] {
	return field[T]{parent.Child(keys...)}
}

func (f field[T]) set(value T) result.FieldEdit { return edit(result.SetField, f.path, value) }

func (f field[T]) remove() result.FieldEdit {
	return result.FieldEdit{Op: result.RemoveField, Path: f.path}
}

func appendTo[T any](f field[[]T], item T) result.FieldEdit {
	return edit(result.AppendItem, f.path, item)
}

func edit[T any](op result.FieldOp, path result.Path, value T) result.FieldEdit {
	text, _ := json.Marshal(value) // the API's own types always marshal
	return result.FieldEdit{Op: op, Path: path, Value: text}
}

var (
	spec        = result.NewPath("spec")
	podSecurity = spec.Child("securityContext")

	account             = fieldAt[string](spec, "serviceAccountName")
	oldAccount          = fieldAt[string](spec, "serviceAccount")
	hostUsers           = fieldAt[*bool](spec, "hostUsers")
	volumes             = fieldAt[[]corev1.Volume](spec, "volumes")
	fsGroup             = fieldAt[*int64](podSecurity, "fsGroup")
	fsGroupChangePolicy = fieldAt[corev1.PodFSGroupChangePolicy](podSecurity, "fsGroupChangePolicy")
	supplementalGroups  = fieldAt[[]int64](podSecurity, "supplementalGroups")
	initContainers      = fieldAt[[]initContainer](spec, "initContainers")
	sysctls             = fieldAt[[]corev1.Sysctl](podSecurity, "sysctls")
	requiredSCC         = fieldAt[string](nil, "metadata", "annotations", securityv1.RequiredSCCAnnotation)
)

// securitySettings are the settings that a pod and a container both have, with their present values.
type securitySettings struct {
	runAsUser, runAsGroup setting[int64]
	runAsNonRoot          setting[bool]
	seLinux               setting[corev1.SELinuxOptions]
	seccomp               setting[corev1.SeccompProfile]
}

type setting[T any] struct {
	field[*T]
	value *T
}

func settingOf[T any](parent result.Path, key string, value *T) setting[T] {
	return setting[T]{fieldAt[*T](parent, key), value}
}

func settingsAt(path result.Path, now *corev1.SecurityContext) securitySettings {
	return securitySettings{
		runAsUser:    settingOf(path, "runAsUser", now.RunAsUser),
		runAsGroup:   settingOf(path, "runAsGroup", now.RunAsGroup),
		runAsNonRoot: settingOf(path, "runAsNonRoot", now.RunAsNonRoot),
		seLinux:      settingOf(path, "seLinuxOptions", now.SELinuxOptions),
		seccomp:      settingOf(path, "seccompProfile", now.SeccompProfile),
	}
}

func podSettings(pod *facts.Pod) securitySettings {
	now := cmp.Or(pod.Spec().SecurityContext, &corev1.PodSecurityContext{})
	return settingsAt(podSecurity, &corev1.SecurityContext{
		RunAsUser: now.RunAsUser, RunAsGroup: now.RunAsGroup, RunAsNonRoot: now.RunAsNonRoot,
		SELinuxOptions: now.SELinuxOptions, SeccompProfile: now.SeccompProfile,
	})
}

func containerSettings(c *facts.Container) securitySettings {
	return settingsAt(securityOf(c), cmp.Or(c.SecurityContext, &corev1.SecurityContext{}))
}

// allSettings returns the pod's settings, then those of each container that has any.
func allSettings(pod *facts.Pod) []securitySettings {
	all := []securitySettings{podSettings(pod)}
	for _, c := range pod.Containers {
		if c.SecurityContext != nil {
			all = append(all, containerSettings(c))
		}
	}
	return all
}

func securityOf(c *facts.Container) result.Path { return c.Path().Child("securityContext") }

func escalationOf(c *facts.Container) field[*bool] {
	return fieldAt[*bool](securityOf(c), "allowPrivilegeEscalation")
}

func addedCapabilitiesOf(c *facts.Container) field[[]corev1.Capability] {
	return fieldAt[[]corev1.Capability](securityOf(c), "capabilities", "add")
}

// setEnv sets a variable of a container, in place if the container has it.
func setEnv(c *facts.Container, name, value string) result.FieldEdit {
	variable := corev1.EnvVar{Name: name, Value: value}
	switch i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == name }); {
	case i < 0:
		return appendTo(fieldAt[[]corev1.EnvVar](c.Path(), "env"), variable)
	case c.Env[i].ValueFrom != nil:
		return fieldAt[corev1.EnvVar](c.Path().Item("env", name)).set(variable)
	}
	return fieldAt[string](c.Path().Item("env", name), "value").set(value)
}

func setPin(name string) result.FieldEdit { return requiredSCC.set(name) }

func canPin(pod *facts.Pod) bool {
	return pod.Inputs.Policy.Release().HonoursPin() && pod.Workload.Refuses(setPin("")) == nil
}

func pin(name string) step {
	return step{words: "pin " + name, fields: []result.FieldEdit{setPin(name)}}
}

func unpin(name string) step {
	return step{words: "remove the pin to " + name, fields: []result.FieldEdit{requiredSCC.remove()}}
}
