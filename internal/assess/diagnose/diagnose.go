// Package diagnose reads what a cluster or a container printed when something
// was refused, and says which rule it comes under.
package diagnose

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Stage is the point in a pod's life at which it was stopped.
type Stage string

// The stages, in order.
const (
	Admission   Stage = "admission"
	PodSecurity Stage = "pod-security"
	Creation    Stage = "creation"
	StartUp     Stage = "start-up"
)

// Diagnosis is what one message means.
type Diagnosis struct {
	Stage   Stage
	Summary string
	Reasons []Reason
	Notes   []string
}

// Reason is one thing that was refused.
type Reason struct {
	Message string
	Quote   string   // the words that say so
	Rules   []string // the id of its rule; several where the words fit more than one
	Doubt   string   // what else the words may mean
	Advice  string   // what to do, where no rule says
}

// Read explains an event, a kubelet's error or a container's log. It returns
// nothing for text in which it recognises no refusal.
func Read(text string) []Diagnosis {
	text = lineEnds.Replace(ansi.Strip(text))
	var diagnoses []Diagnosis
	for _, read := range []func(string) Diagnosis{readAdmission, readPodSecurity, readKubelet, readLog} {
		if diagnosis := read(text); len(diagnosis.Reasons) > 0 {
			diagnoses = append(diagnoses, diagnosis)
		}
	}
	return diagnoses
}

// add keeps a reason once: a controller repeats its event, and a pod its crash.
func (d *Diagnosis) add(reason Reason) {
	if !slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Message == reason.Message }) {
		d.Reasons = append(d.Reasons, reason)
	}
}

var escapedBreak = lazy.Regexp(`\\\n\s*\\?`)

// unwrap undoes what YAML, JSON and a narrow terminal do to a one-line message.
func unwrap(text string) string {
	text = escapedBreak.ReplaceAllString(text, "")
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `\"`, `"`)), " ")
}
