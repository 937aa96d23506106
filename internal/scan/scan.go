// Package scan gathers what an assessment needs from a set of targets, and runs
// it. Every command, and the terminal UI, goes through it.
package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Scan is a set of workloads, with all that it takes to judge them.
type Scan struct {
	Config    Config
	Inventory *source.Inventory
	Platform  Platform
	Images    *Library // nil if images are left out
	Subjects  []Subject
	Supposed  []WhatIf // see Suppose

	live
}

// Load reads the targets' manifests, and the cluster if it has a part. Images wait for ReadImages.
func Load(ctx context.Context, config Config) (*Scan, error) {
	targets, err := classify(config.Targets)
	if err != nil {
		return nil, err
	}
	s := &Scan{Config: config}
	if err := s.open(ctx, targets); err != nil {
		return nil, err
	}
	files := s.Config.Files
	files.Namespace, files.OpenShift = cmp.Or(files.Namespace, DefaultNamespace), s.Platform.Release.String()
	// Reading may wait on standard input or a chart, and Ctrl-C must not.
	loaded := make(chan *source.Inventory, 1)
	go func() { loaded <- source.Load(targets.paths, files) }()
	select {
	case s.Inventory = <-loaded:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := s.readCluster(ctx, targets); err != nil {
		return nil, err
	}
	for _, image := range targets.images {
		s.addBare(result.KindImage, image, result.Source{})
	}
	if err := s.linkImages(); err != nil {
		return nil, err
	}
	return s, s.bind()
}

// bind gives each workload its world.
func (s *Scan) bind() error {
	base, secrets := s.Platform.policy(), s.Config.secrets()
	s.Subjects = nil
	for _, scope := range s.Inventory.Scopes() {
		world := facts.World{Policy: base.With(scope.Policy), ReleaseAssumed: s.Platform.ReleaseAssumed, Scope: &scope.Scope}
		world.Hidden, world.FromUIDRange = s.Platform.Hidden, s.Config.FromUIDRange
		scope.Storage.Append(s.Platform.Storage)
		if s.Images != nil {
			world.Images, world.Derived = s.Images.ofContainer, s.Images.derived
		}
		workloads := scope.Workloads
		if s.Config.SCC != "" {
			var err error
			if world.Policy, workloads, err = supposeGranted(s.Config.SCC, world.Policy, workloads); err != nil {
				return err
			}
		}
		planner := remedy.NewPlanner(slices.Concat(workloads, s.neighbours), s.Config.Remedies)
		for _, w := range workloads {
			s.Subjects = append(s.Subjects, Subject{Workload: w, World: world, planner: planner, scope: scope, secrets: secretsOf(w, secrets)})
		}
	}
	return nil
}

// Report puts results in their stable order, with what else the scan has to say.
// It keeps the slice.
func (s *Scan) Report(results []result.Result) *result.Report {
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Results: results, Problems: s.Inventory.Problems, Notes: s.Inventory.Notes,
		Policy: result.Policy{Source: s.Platform.Source, Release: s.Platform.Release.String(), ReleaseAssumed: s.Platform.ReleaseAssumed},
	}
	report.Notes = slices.Concat(s.suppositions(), report.Notes, s.loans())
	report.Grants = s.shippedGrants()
	report.Sort()
	return report
}

// Platform is the cluster that workloads are judged against, before the objects
// among the scanned files are laid over it.
type Platform struct {
	Source         string
	Release        scc.Release
	ReleaseAssumed bool
	StandIn        scc.Allocation // for namespaces with no range
	Objects        scc.Objects
	Storage        workload.Storage
	Hidden         facts.Hidden
	cluster.Coverage
}

func builtIn(config Config) Platform {
	release := cmp.Or(config.Release, DefaultRelease)
	return Platform{
		Source: result.DefaultPolicy, Release: release, ReleaseAssumed: config.Release == scc.Release{},
		StandIn: scc.Allocation{UIDs: cmp.Or(config.UIDRange, DefaultRange.UIDs), Level: DefaultRange.Level},
		Objects: scc.Defaults(release),
	}
}

func (p Platform) policy() *scc.Policy { return scc.NewPolicy(p.Release, p.StandIn, p.Objects) }
