// Package source turns files into what an assessment needs: workloads and
// policy, each with its origin.
package source

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Inventory is everything that was read from a set of targets.
//
// Workloads, Builds, Problems and Notes are complete. Policy, ConfigMaps,
// SecretKeys and Claims hold only what every workload shares: the objects of
// plain files. Judge each of Scopes to give a workload those of units as well.
type Inventory struct {
	workload.Scope
	Builds []Build

	Problems []result.Problem
	Notes    []result.Note

	// Loans are those parts of a scope's Policy that other units lend it. If there are any, Unborrowed is the rest.
	Loans      []Loan
	Unborrowed scc.Objects

	units []*Unit
	// These refer to other files, and wait until Load has seen them all.
	builders, argo []object
}

// Build is a Dockerfile that was found among the targets.
type Build struct {
	Images     []string // the references that it is known to build, if any
	Dockerfile string   // its path, or the path of the BuildConfig that holds it
	Inline     []byte   // its text, where a BuildConfig holds it, after as many empty lines as keep its line numbers true
	Context    string   // empty if an inline Dockerfile's is not in the tree
	Args       map[string]string
	From       string // the image that a BuildConfig puts in place of the last FROM, if it does
	Replaces   string // the vendor's image that fix derived it from, if it did
}

// New returns an empty inventory.
func New() *Inventory {
	return &Inventory{Scope: workload.Scope{
		ConfigMaps: map[workload.Key]*workload.ConfigMap{},
		SecretKeys: map[workload.Key][]string{},
		Claims:     map[workload.Key]*corev1.PersistentVolumeClaim{},
	}}
}

// Merge adds everything in more, whose objects replace those of the same name.
func (inv *Inventory) Merge(more *Inventory) {
	inv.AddObjects(&more.Scope)
	inv.mergeRest(more)
}

func (inv *Inventory) mergeRest(more *Inventory) {
	inv.Workloads = append(inv.Workloads, more.Workloads...)
	inv.Builds = append(inv.Builds, more.Builds...)
	inv.Problems = append(inv.Problems, more.Problems...)
	inv.Notes = append(inv.Notes, more.Notes...)
	inv.units = append(inv.units, more.units...)
	inv.builders = append(inv.builders, more.builders...)
	inv.argo = append(inv.argo, more.argo...)
}
