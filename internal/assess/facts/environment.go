package facts

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/reference"
)

// secrecy says what becomes of the values of variables that look secret. An
// analysis never sees them, so that they cannot reach a report.
type secrecy bool

const (
	concealed secrecy = true
	revealed  secrecy = false
)

var variableReference = lazy.Regexp(`\$\$|\$\(([^)]*)\)`)

// environment is a container's variables, as the kubelet sets them.
type environment struct {
	variables []model.Variable
	outside   []corev1.EnvFromSource // the ConfigMaps and Secrets that are not in the scan
	secrets   secrecy
}

func (p *Pod) environment(c *corev1.Container, secrets secrecy) *environment {
	env := &environment{secrets: secrets}
	for _, from := range c.EnvFrom {
		p.importAll(env, from)
	}
	for _, variable := range c.Env {
		if variable.ValueFrom == nil {
			env.set(variable.Name, env.expand(variable.Value))
		} else if value, isSet := p.valueFrom(variable.ValueFrom); isSet {
			env.set(variable.Name, value)
		}
	}
	return env
}

func (p *Pod) key(name string) workload.Key {
	return workload.Key{Namespace: p.Workload.Namespace, Name: name}
}

func (p *Pod) importAll(env *environment, from corev1.EnvFromSource) {
	switch {
	case from.ConfigMapRef != nil:
		if configMap := p.Inputs.Scope.ConfigMaps[p.key(from.ConfigMapRef.Name)]; configMap != nil {
			for _, name := range slices.Sorted(maps.Keys(configMap.Data)) {
				env.set(from.Prefix+name, model.Variable{Value: configMap.Data[name]})
			}
			return
		}
	case from.SecretRef != nil:
		if names, known := p.Inputs.Scope.SecretKeys[p.key(from.SecretRef.Name)]; known {
			for _, name := range names {
				env.set(from.Prefix+name, model.Variable{Unknown: true})
			}
			return
		}
	}
	env.outside = append(env.outside, from)
}

func (p *Pod) valueFrom(source *corev1.EnvVarSource) (value model.Variable, isSet bool) {
	switch {
	case source.ConfigMapKeyRef != nil:
		if configMap := p.Inputs.Scope.ConfigMaps[p.key(source.ConfigMapKeyRef.Name)]; configMap != nil {
			value.Value, isSet = configMap.Data[source.ConfigMapKeyRef.Key]
			return value, isSet
		}
	case source.FieldRef != nil:
		// Stand-ins, where only the shape of the value can matter to a permission.
		switch source.FieldRef.FieldPath {
		case "metadata.namespace":
			return model.Variable{Value: p.Workload.Namespace}, true
		case "metadata.name":
			return model.Variable{Value: p.Workload.Name + "-0"}, true
		case "status.podIP":
			return model.Variable{Value: "127.0.0.1"}, true
		}
	}
	return model.Variable{Unknown: true}, true
}

func (e *environment) set(name string, value model.Variable) {
	if e.secrets == concealed && secret.Is(name, value.Value) {
		value.Unknown = true
	}
	if value.Name = name; value.Unknown {
		value.Value = ""
	}
	e.variables = append(slices.DeleteFunc(e.variables, func(v model.Variable) bool { return v.Name == name }), value)
}

// expand is the kubelet's expansion of $(NAME), in which $$ stands for $. A
// reference that cannot be resolved stays as it is.
func (e *environment) expand(text string) model.Variable {
	if !strings.Contains(text, "$") {
		return model.Variable{Value: text}
	}
	var expanded model.Variable
	left := 128 << 10 // Linux passes no longer string to a program, and references can double a value at each step
	expanded.Value = variableReference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		i := slices.IndexFunc(e.variables, func(v model.Variable) bool { return v.Name == match[2:len(match)-1] })
		if i < 0 {
			return match
		}
		if left -= len(e.variables[i].Value); e.variables[i].Unknown || left < 0 {
			expanded.Unknown = true
			return match
		}
		return e.variables[i].Value
	})
	return expanded
}

// References is the syntax of $(NAME) in a container's command and args.
func (p *Pod) References(c *Container) reference.Syntax {
	env := environment{variables: c.Process.Env}
	return reference.Syntax{Pattern: variableReference, Expand: func(text string) string { return env.expand(text).Value }}
}

// outsideVariables says where variables that were not seen come from, and which of them start-up looks for.
func (c *Container) outsideVariables() string {
	var sources, wanted []string
	for _, from := range c.outside {
		if from.ConfigMapRef != nil {
			sources = append(sources, "ConfigMap "+from.ConfigMapRef.Name)
		} else if from.SecretRef != nil {
			sources = append(sources, "Secret "+from.SecretRef.Name)
		}
	}
	reason := "variables come from outside the scan: " + strings.Join(sources, ", ")
	if c.Trace != nil {
		wanted = slices.DeleteFunc(slices.Clone(c.Trace.Unset), func(name string) bool {
			return !slices.ContainsFunc(c.outside, func(from corev1.EnvFromSource) bool { return strings.HasPrefix(name, from.Prefix) })
		})
	}
	if len(wanted) > maxNamedVariables {
		wanted = append(wanted[:maxNamedVariables], "more")
	}
	if len(wanted) > 0 {
		reason += "; start-up was followed without " + strings.Join(wanted, ", ") + ", which may be set there"
	}
	return reason
}

const maxNamedVariables = 6

// unknownScript returns the variable that is a shell's whole script, if its value is not known.
func (c *Container) unknownScript() string {
	argv := slices.Concat(c.Process.Command, c.Process.Args)
	for _, v := range c.Process.Env {
		if i := slices.Index(argv, "$("+v.Name+")"); v.Unknown && i > 1 && scriptOption.MatchString(path.Base(argv[i-2])+" "+argv[i-1]) {
			return v.Name
		}
	}
	return ""
}

var scriptOption = lazy.Regexp(`^\w*sh -[a-z]*c[a-z]*$`)

// UnreadConfigMap names a ConfigMap that is not in the scan, and that may set a variable for the container.
func (p *Pod) UnreadConfigMap(c *Container, variable string) string {
	if slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == variable }) {
		return ""
	}
	for _, from := range c.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil && p.Inputs.Scope.ConfigMaps[p.key(ref.Name)] == nil && strings.HasPrefix(variable, from.Prefix) {
			return ref.Name
		}
	}
	return ""
}

func (e *environment) expandAll(texts []string) []string {
	var expanded []string
	for _, text := range texts {
		expanded = append(expanded, e.expand(text).Value)
	}
	return expanded
}
