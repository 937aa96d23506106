package flux

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Variables are those of a Kustomization's postBuild. One whose value the files do not give is left as ${NAME}.
type Variables struct {
	// Unseen are the ConfigMaps and Secrets that it reads and that are not in the files. They may hold any variable.
	Unseen []Reference
	// Secret has the values whose names say that they are secret. A manifest may put one anywhere.
	Secret secret.Known

	values  map[string]string
	always  bool
	unknown map[string]bool
}

// VariablesOf returns the variables of a Kustomization in a namespace.
func (c Cluster) VariablesOf(spec *document.Node, namespace string) *Variables {
	v := &Variables{values: map[string]string{}, unknown: map[string]bool{}, always: spec.Text("postBuild", "substituteStrategy") == "Always"}
	for _, entry := range spec.All("postBuild", "substituteFrom") {
		from := Reference{entry.Text("kind"), namespace, entry.Text("name")}
		object := c(from)
		if object == nil && mayExistUnseen(entry) {
			v.Unseen = append(v.Unseen, from)
		}
		maps.Copy(v.values, dataOf(object))
	}
	for _, member := range spec.All("postBuild", "substitute") {
		v.values[member.Key] = member.Value
	}
	for _, name := range slices.Sorted(maps.Keys(v.values)) {
		v.Secret.Add(name, v.values[name])
	}
	return v
}

// Active reports whether Flux substitutes at all. With no variable it leaves even defaults as they stand.
func (v *Variables) Active() bool { return v.always || len(v.values)+len(v.Unseen) > 0 }

// Unknown returns the variables that have been left as they stand.
func (v *Variables) Unknown() []string { return slices.Sorted(maps.Keys(v.unknown)) }

const (
	substituteSwitch = KustomizeGroup + "/substitute"
	unknownPrefix    = "sccfit_unknown_"
)

var (
	// expression matches an escaped dollar sign, or an expression with no other in it.
	expression = lazy.Regexp(`\$\$|\$\{#?([A-Za-z_]\w*)([^{}]*)\}`)
	hasDefault = lazy.Regexp(`^:?[-=]`)
)

// Substitute returns an object with the variables filled in. That is done on its text, so a variable can become a number.
func (v *Variables) Substitute(object *document.Node) (*document.Node, error) {
	metadata, data := object.Get("metadata"), object.JSON()
	disabled := metadata.Text("labels", substituteSwitch) == "disabled" || metadata.Text("annotations", substituteSwitch) == "disabled"
	if !v.Active() || disabled || !bytes.Contains(data, []byte("$")) {
		return object, nil
	}
	text, err := yaml.JSONToYAML(data)
	if err != nil {
		return object, err
	}
	filled, err := envsubst.Eval(expression.ReplaceAllStringFunc(string(text), v.markUnknown), v.lookUp)
	if err != nil {
		return object, fmt.Errorf("%w; write $${ where ${ is meant as it stands", err)
	}
	substituted, err := document.Parse(filled)
	if err != nil || substituted == nil {
		return object, errors.New("it is not YAML once they are filled in")
	}
	return substituted, nil
}

// markUnknown takes the operator from an expression whose result cannot be told, so that it stays recognisable.
func (v *Variables) markUnknown(text string) string {
	parts := expression.FindStringSubmatch(text)
	value, defined := v.values[parts[1]]
	if text == "$$" || defined && !isEncrypted(value) || !defined && len(v.Unseen) == 0 && hasDefault.MatchString(parts[2]) {
		return text
	}
	return "${" + unknownPrefix + parts[1] + "}"
}

func (v *Variables) lookUp(name string) (string, bool) {
	name, marked := strings.CutPrefix(name, unknownPrefix)
	value, defined := v.values[name]
	if marked || isEncrypted(value) || !defined && len(v.Unseen) > 0 {
		v.unknown[name] = true
		return "${" + name + "}", true
	}
	return strings.ReplaceAll(value, "\n", ""), true
}
