package scan

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// secrets gathers the values that flags give to charts, Templates and builds, and that may be secret.
func (c Config) secrets() secret.Known {
	var known secret.Known
	add := func(name, value string) {
		if known.Add(name, value); !ordinary.MatchString(value) {
			known = append(known, value)
		}
	}
	for _, settings := range slices.Concat(c.Files.Set, c.Files.Params) {
		for setting := range strings.SplitSeq(settings, ",") {
			name, value, _ := strings.Cut(setting, "=")
			add(name, value)
		}
	}
	for name, value := range c.Builds.Args {
		add(name, value)
	}
	return known
}

// ordinary matches the values that a report cannot do without: words, numbers, paths and images.
var ordinary = lazy.Regexp(`^(?:.{0,7}|[a-z\d._/:-]*(?:@sha256:\w+)?|/[\w./-]*|[A-Z_]+|(?:[A-Z][a-z]+)+)$`)

// secretsIn adds to the subject's those that its ConfigMaps, images and chart set. Only a start-up can repeat them.
func (s Subject) secretsIn(pod *facts.Pod) secret.Known {
	known, started := slices.Clip(s.secrets), false
	for _, c := range pod.Containers {
		if c.Model == nil {
			continue
		}
		started = true
		for _, variable := range pod.Runnable(c).Env {
			known.Add(variable.Name, variable.Value)
		}
		for _, variable := range c.Model.Config().Env {
			name, value, _ := strings.Cut(variable, "=")
			known.Add(name, value)
		}
	}
	if unit := source.UnitOf(s.Workload); started && unit != nil && unit.Release != nil {
		known = append(known, unit.Release.Secrets()...)
	}
	return known
}

// secretsOf adds to those the ones that a workload sets in the clear.
func secretsOf(w *workload.Workload, given secret.Known) secret.Known {
	known := slices.Clone(given)
	for _, c := range facts.Containers(&w.Template.Spec) {
		for _, variable := range c.Env {
			known.Add(variable.Name, variable.Value)
		}
	}
	return known
}

// Mask hides the secrets in text that is shown beside the subject's result.
func (s Subject) Mask(text string) string { return s.secrets.Mask(text) }

// MaskIn returns a Mask that also hides those that the subject's pod is given.
func (s Subject) MaskIn(pod *facts.Pod) func(string) string { return s.secretsIn(pod).Mask }
