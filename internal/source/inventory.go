// Package source turns files into what an assessment needs: workloads and
// policy, each with its origin.
package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/inject"
)

// Inventory is everything that was read from a set of targets, and all that was not.
//
// Its Scope has every workload, but only the objects of plain files. Judge each
// of Scopes to give a workload the objects that are deployed with it.
type Inventory struct {
	workload.Scope
	Builds    []Build
	Manifests []string // the plain files that held an object
	// Groups has the members of each of OpenShift's Groups that is among the files.
	Groups map[string][]string
	// Injectors is what the files show of how each injector of sidecars is set up.
	Injectors inject.Installations

	Problems []result.Problem
	Notes    []result.Note
	Coverage result.Coverage

	units       []*Unit
	resources   []*resource
	definitions []*Definition // of the objects in Scope
	streams     []stream
	composed    []composeProject
	// These refer to other files, and wait until Load has seen them all.
	builders, deployers, borrowers, autoscalers []object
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
	inv.mergeDeployed(more)
	inv.mergeRemarks(more)
}

// LayOver puts what a cluster holds beneath the files, for every scope.
func (inv *Inventory) LayOver(live *Inventory) {
	inv.units = slices.Insert(inv.units, 0, &Unit{plain: true, objects: live})
	files := inv.Scope
	inv.Scope = New().Scope
	inv.Workloads = slices.Concat(live.Workloads, files.Workloads)
	inv.AddObjects(&live.Scope)
	inv.AddObjects(&files)
	inv.mergeRemarks(live)
}

func (inv *Inventory) mergeDeployed(more *Inventory) {
	inv.Workloads = append(inv.Workloads, more.Workloads...)
	inv.AddObjects(&more.Scope)
	inv.resources = append(inv.resources, more.resources...)
	inv.definitions = append(inv.definitions, more.definitions...)
}

func (inv *Inventory) mergeRemarks(more *Inventory) {
	inv.Builds = append(inv.Builds, more.Builds...)
	inv.Manifests = append(inv.Manifests, more.Manifests...)
	for name, members := range more.Groups {
		inv.addMembers(name, members)
	}
	for name, installation := range more.Injectors {
		inv.Injectors = inv.Injectors.With(name, installation)
	}
	inv.Problems = append(inv.Problems, more.Problems...)
	inv.Notes = append(inv.Notes, more.Notes...)
	inv.Coverage.Add(more.Coverage)
	inv.units = append(inv.units, more.units...)
	inv.streams = append(inv.streams, more.streams...)
	inv.composed = append(inv.composed, more.composed...)
	inv.builders = append(inv.builders, more.builders...)
	inv.autoscalers = append(inv.autoscalers, more.autoscalers...)
	inv.deployers = append(inv.deployers, more.deployers...)
	inv.borrowers = append(inv.borrowers, more.borrowers...)
}

func (inv *Inventory) addMembers(group string, members []string) {
	if inv.Groups == nil {
		inv.Groups = map[string][]string{}
	}
	inv.Groups[group] = append(inv.Groups[group], members...)
}

// setTerms marks all that a piece could not judge as coming from one Folder.
func (inv *Inventory) setTerms(terms int) {
	for i := range inv.Problems {
		inv.Problems[i].Terms = terms
	}
	for i := range inv.Coverage.NotJudged {
		inv.Coverage.NotJudged[i].Terms = terms
	}
}
