package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

var (
	fieldChain    = lazy.Regexp(`(?:\.\w+)+`)
	stringLiteral = lazy.Regexp(`"(\w+)"`)
	mainSwitch    = lazy.Regexp(`(?i)(^|\.)(is)?openshift(\.enabled?)?$`)
	openShiftKey  = lazy.Regexp(`(?i:openshift)|(^|\.)(ocp|okd)`)
)

// chartSwitch is a value that turns a part of a chart on or off.
type chartSwitch struct {
	guess
	forOpenShift bool // its name or its setting says so
}

// trySwitches sets those of the chart's own switches that mend something.
func (r *release) trySwitches() {
	if r.valuesFile == "" || len(r.flaws()) == 0 {
		return
	}
	var declined []string
	for _, s := range r.switches() {
		tolerable := func(f flaw) bool { return s.forOpenShift && r.isHarmless(f) }
		if len(r.flaws()) > 0 && !r.setValue(r.valuesFile, s.guess, tolerable, r.keepsRoom(s)) && mainSwitch.MatchString(strings.Join(s.keys, ".")) {
			declined = append(declined, strings.Join(s.keys, "."))
		}
	}
	if len(declined) > 0 && len(r.flaws()) > 0 {
		r.noteOn(r.File(), "the chart's own %s was left off: it does not make the change, or makes others too; see whether you want it as well", strings.Join(declined, ", "))
	}
}

// keepsRoom returns the check that a plain switch has not turned off a mapping, such as a securityContext, that a field must still go in.
func (r *release) keepsRoom(s chartSwitch) func() error {
	before := r.now
	return func() error {
		if !s.forOpenShift && slices.ContainsFunc(r.flaws(), func(f flaw) bool {
			return f.want != nil && hasParent(before[f.object], f.path) && !hasParent(r.now[f.object], f.path)
		}) {
			return errors.New("it is not the edit")
		}
		return nil
	}
}

// hasParent reports whether an object has the mapping that a field goes in.
func hasParent(object *document.Node, field result.Path) bool {
	for _, segment := range field[:len(field)-1] {
		if object = object.Get(segment.Key); segment.Name != "" {
			object = itemOf(object, segment.Key, segment.Name)
		}
	}
	return isSet(object)
}

// defaults are what a pod has under the restricted SCCs where it sets nothing, as JSON.
var defaults = map[string]string{
	"runAsNonRoot": "true", "allowPrivilegeEscalation": "false", "drop": `["ALL"]`, "type": `"RuntimeDefault"`,
	"privileged": "false", "hostNetwork": "false", "hostPID": "false", "hostIPC": "false",
}

// isHarmless reports whether a switch for OpenShift may bring a difference, since it turns nothing off and
// exposes nothing: a new variable or NetworkPolicy, a fixed group less, or a setting less that admission puts back.
func (r *release) isHarmless(f flaw) bool {
	last := f.path[len(f.path)-1]
	if r.wanted[f.object] == nil {
		return f.object.kind == "NetworkPolicy"
	}
	if f.want == nil {
		return last.Key == "env" && last.Name != ""
	}
	restricted := !slices.ContainsFunc(r.choices, func(c *Choice) bool { return c.Remedy.Grant != nil })
	return f.have == nil && restricted && r.now[f.object] != nil && (isSecuritySetting(f.path) || strings.HasPrefix(last.Key, "host")) &&
		(last.Key == "runAsGroup" || defaults[last.Key] == string(f.want.JSON()))
}

// switches returns the values that are named for OpenShift, and then those that the templates test round the flawed fields.
func (r *release) switches() (switches []chartSwitch) {
	var conditions []string
	for _, flaws := range groupBy(r.flaws(), func(f flaw) objectName { return f.object }) {
		var keys []string
		for _, f := range flaws {
			for _, segment := range f.path {
				if segment.Key != "spec" && segment.Key != "template" && (segment.Key != "containers" || segment == f.path[len(f.path)-1]) {
					keys = append(keys, segment.Key)
				}
			}
		}
		for _, text := range r.output.Sources(r.objectOf(flaws[0].object)) {
			conditions = append(conditions, gotemplate.Conditions(text, keys...)...)
		}
	}
	conditions = slices.Compact(slices.Sorted(slices.Values(conditions)))
	eachScalar(r.output.Values(), nil, func(keys []string, value *document.Node) {
		named := openShiftKey.MatchString(strings.Join(keys, "."))
		for _, setting := range settingsFor(keys, value, conditions, named) {
			switches = append(switches, chartSwitch{guess{keys: keys, value: setting}, named || openShiftKey.MatchString(setting.Value)})
		}
	})
	// Each subchart has a copy of the global values, and theirs is not the one to set.
	switches = slices.DeleteFunc(switches, func(s chartSwitch) bool { return slices.Index(s.keys, "global") > 0 })
	slices.SortStableFunc(switches, func(a, b chartSwitch) int { return score(b.forOpenShift) - score(a.forOpenShift) })
	return switches[:min(len(switches), 2*maxGuesses)]
}

func eachScalar(values *document.Node, above []string, visit func(keys []string, value *document.Node)) {
	for _, value := range values.All() {
		if keys := append(slices.Clip(above), value.Key); value.IsScalar() {
			visit(keys, value)
		} else if value.Kind == document.Mapping {
			eachScalar(value, keys, visit)
		}
	}
}

// settingsFor returns the other settings of a value that may be a switch.
func settingsFor(keys []string, value *document.Node, conditions []string, named bool) (settings []*document.Node) {
	name, tested := "."+strings.Join(keys, "."), false
	for _, condition := range conditions {
		if !slices.ContainsFunc(fieldChain.FindAllString(condition, -1), func(chain string) bool {
			if _, below, ok := strings.Cut(chain, ".Values."); ok {
				chain = "." + below
			}
			return chain != ".enabled" && strings.HasSuffix(name, chain)
		}) {
			continue
		}
		tested = true
		for _, literal := range stringLiteral.FindAllStringSubmatch(condition, -1) {
			if value.Kind != document.Bool && literal[1] != value.Value && (named || openShiftKey.MatchString(literal[1])) {
				settings = append(settings, document.NewString(literal[1]))
			}
		}
	}
	switch {
	case !tested && !named:
	case value.Kind == document.Bool && value.Value == "true" && tested:
		settings = append(settings, &document.Node{Kind: document.Bool, Value: "false"})
	case value.Kind == document.Bool && value.Value == "false", value.Kind == document.Null && named:
		settings = append(settings, &document.Node{Kind: document.Bool, Value: "true"})
	case value.Value == "disabled" && named:
		settings = append(settings, document.NewString("auto"))
	}
	return settings
}
