// Package validatetest has pods with what the API server does with each, for tests of sccfit and of the server alike.
package validatetest

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed pods.txt
var table string

// Pod is one example.
type Pod struct {
	Spec    string // as YAML, on one line
	Refused bool
}

// Pods returns them all.
func Pods() (pods []Pod) {
	for line := range strings.Lines(table) {
		answer, fields, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ofPod, ofContainer, _ := strings.Cut(fields, "|"); answer != "#" {
			pods = append(pods, Pod{fmt.Sprintf("{containers: [{name: app, image: app,%s}], %s}", ofContainer, ofPod), answer == "refuses"})
		}
	}
	return pods
}
