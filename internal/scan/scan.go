// Package scan gathers what an assessment needs from a set of targets, and runs
// it. Every command, and the terminal UI, goes through it.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Scan is a set of workloads, with all that it takes to judge them.
type Scan struct {
	Config    Config
	Inventory *source.Inventory
	Platform  Platform
	Images    *ImageStore // nil if images are left out
	Subjects  []Subject
	Supposed  []WhatIf // see Suppose

	live
	folders   []*Scan // each with just the Config and the Platform of one Folder
	scopes    []*source.Scope
	checkouts *source.Checkouts
	injection *injection
}

// Load reads the targets' manifests, and the cluster if it has a part. Images wait for ReadImages.
func Load(ctx context.Context, config Config) (*Scan, error) {
	targets, err := classify(config.Targets)
	if err != nil {
		return nil, err
	}
	s := &Scan{Config: config, checkouts: &source.Checkouts{}}
	if err := s.open(ctx, targets); err != nil {
		return nil, err
	}
	if err := s.openFolders(); err != nil {
		return nil, err
	}
	s.readFiles(ctx, targets.paths)
	if err := guard.Interrupted(ctx); err != nil {
		return nil, err
	}
	cluster.FoldDump(s.Inventory, s.policyWithFiles())
	s.Inventory.Notes = append(slices.Clone(config.Notes), s.Inventory.Notes...)
	if err := s.readCluster(ctx, targets); err != nil {
		return nil, err
	}
	for _, image := range targets.images {
		s.addBare(result.KindImage, image, result.Source{}, 0)
	}
	if err := s.linkImages(); err != nil {
		return nil, err
	}
	return s, s.bind()
}

func (s *Scan) readFiles(ctx context.Context, paths []string) {
	if !slices.Contains(paths, source.Stdin) { // someone may be typing
		_, end := s.Begin("reading and rendering the targets", 0)
		defer end()
	}
	s.Inventory = source.Load(ctx, paths, s.fileOptions())
}

// Begin says that a step of the work starts, which has that many parts, or 0 if they cannot be counted.
func (s *Scan) Begin(step string, parts int) (partDone, end func()) {
	if s.Config.Progress == nil {
		return func() {}, func() {}
	}
	return s.Config.Progress(step, parts)
}

// policyWithFiles returns a way to get a platform's policy with that of all the files laid over it, made on first use.
func (s *Scan) policyWithFiles() func(terms int) *scc.Policy {
	made := map[int]*scc.Policy{}
	return func(terms int) *scc.Policy {
		if made[terms] == nil {
			made[terms] = s.at(terms).Platform.policy().With(s.Inventory.AllObjects().Policy)
		}
		return made[terms]
	}
}

// openFolders gives each Folder its platform, unless a cluster's holds for all.
func (s *Scan) openFolders() (err error) {
	for _, folder := range s.Config.Folders {
		part := &Scan{Config: folder.Config}
		part.Config.Files.Namespace = cmp.Or(part.Config.Files.Namespace, s.Config.Files.Namespace)
		part.Config.Reader.Progress, part.Config.Reader.Cluster = s.Config.Reader.Progress, s.Config.Reader.Cluster
		if part.Platform, err = offlinePlatform(part.Config); err != nil {
			return err
		}
		if s.livePolicy {
			part.Platform = s.Platform
		}
		s.folders = append(s.folders, part)
	}
	return nil
}

// at returns the scan whose Config and Platform govern what has those Terms.
func (s *Scan) at(terms int) *Scan {
	if terms == 0 {
		return s
	}
	return s.folders[terms-1]
}

func (s *Scan) fileOptions() source.Options {
	files := s.Config.Files
	files.Namespace, files.OpenShift = cmp.Or(files.Namespace, workload.DefaultNamespace), s.Platform.Release.String()
	for i, part := range s.folders {
		folder := source.Folder{Dir: s.Config.Folders[i].Dir, Options: part.fileOptions()}
		if part.Config.Snapshot != "" {
			folder.Snapshot = document.RealPath(part.Config.Snapshot)
		}
		if !part.Platform.ReleaseAssumed {
			folder.Release = part.Platform.Release.String()
		}
		files.Folders = append(files.Folders, folder)
	}
	return files
}

// bind gives each workload its inputs.
func (s *Scan) bind() error {
	bases, tree, objects := map[int]*scc.Policy{}, s.tree(), s.Inventory.AllObjects()
	s.Subjects, s.scopes = nil, s.Inventory.Scopes()
	s.injection = s.newInjection()
	common, planners := map[*source.Scope]*scc.Policy{}, remedy.NewPlanner(nil, remedy.Options{})
	for _, scope := range s.scopes {
		if len(scope.Workloads) == 0 {
			continue
		}
		config, platform := &s.at(scope.Terms).Config, &s.at(scope.Terms).Platform
		if bases[scope.Terms] == nil {
			bases[scope.Terms] = platform.policy()
		}
		if common[scope.Common] == nil {
			common[scope.Common] = bases[scope.Terms].With(scope.Common.Policy)
		}
		inputs := facts.Inputs{
			Policy: withPipelines(common[scope.Common].With(scope.Policy), scope.Workloads), Scope: &scope.Scope, Hidden: platform.Hidden, FromUIDRange: config.FromUIDRange,
			ReleaseAssumed: platform.ReleaseAssumed, BuiltInPolicy: platform.Source == result.DefaultPolicy, RangeGiven: config.UIDRange != scc.Range{},
		}
		scope.Storage.Append(platform.Storage)
		if !config.NoImages {
			inputs.Images, inputs.Derived = s.Images.ofContainer, s.Images.sets[imageSetKey{terms: scope.Terms}].derived
		}
		for _, w := range scope.Workloads {
			s.injection.addTo(w, inputs.Policy, config.Files.MeshCNI)
			asItIsRun(w, inputs.Policy)
		}
		policy, workloads, secrets := inputs.Policy, scope.Workloads, config.secrets()
		if config.SCC != "" {
			var err error
			if inputs.Policy, workloads, err = supposeGranted(config.SCC, inputs.Policy, workloads); err != nil {
				return err
			}
		}
		planner := planners.For(slices.Concat(scope.Workloads, s.neighbours), s.remedyOptions(scope.Terms, objects))
		for i, w := range workloads {
			subject := Subject{tree: tree, Workload: w, Inputs: inputs, planner: planner, scope: scope, secrets: secretsOf(w, secrets)}
			subject.provenance = s.Provenance(w.Origin.Locate(nil), w.Terms)
			if config.SCC != "" {
				subject.actual = &actual{scope.Workloads[i], policy}
			} else {
				subject.Inputs.Policy = whenItRuns(w, scope, bases[scope.Terms], policy)
			}
			s.Subjects = append(s.Subjects, subject)
		}
	}
	return nil
}

// Provenance says whose a file is.
func (s *Scan) Provenance(at result.Source, terms int) (provenance result.Provenance) {
	if s.checkouts != nil {
		provenance = s.checkouts.Provenance(at.File)
	}
	provenance.Owner = cmp.Or(s.at(terms).Config.Owner, provenance.Owner)
	return provenance
}

// Report puts results in their stable order, with what else the scan has to say.
// It keeps the slice.
func (s *Scan) Report(results []result.Result) *result.Report {
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Results: results, Problems: s.Inventory.Problems, Notes: s.Inventory.Notes,
		Policy: result.Policy{Source: s.Platform.Source, Release: s.Platform.Release.String(), ReleaseAssumed: s.Platform.ReleaseAssumed},
	}
	grants, twice := s.shippedGrants()
	report.Notes = slices.Concat(s.suppositions(), report.Notes, s.Platform.releaseNotes(results), s.sharedPolicies(), twice.notes)
	report.Grants, report.Coverage = grants, s.Coverage()
	report.Coverage.NotJudged = append(report.Coverage.NotJudged, twice.stops...)
	report.EachProvenance(func(p *result.Provenance, at result.Source, terms int) { *p = s.Provenance(at, terms) })
	report.CoverProblems()
	report.Sort()
	report.Notes = append(report.Notes, grantsSetAside(report)...)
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

// offlinePlatform is a snapshot's, or else a release's defaults.
func offlinePlatform(config Config) (Platform, error) {
	platform := builtIn(config)
	if config.Snapshot != "" {
		saved, err := cluster.ReadSnapshot(config.Snapshot, config.Release)
		if err != nil {
			return platform, fmt.Errorf("--snapshot: %w", err)
		}
		platform.adopt(saved)
	}
	return platform, nil
}

func builtIn(config Config) Platform {
	release := cmp.Or(config.Release, DefaultRelease)
	objects, _ := scc.DefaultsAt(release, config.Version)
	return Platform{
		Source: result.DefaultPolicy, Release: release, ReleaseAssumed: config.Release == scc.Release{},
		StandIn: scc.Allocation{UIDs: cmp.Or(config.UIDRange, DefaultRange.UIDs), Level: DefaultRange.Level},
		Objects: objects, Coverage: cluster.Coverage{Version: config.Version},
	}
}

func (p Platform) policy() *scc.Policy { return scc.NewPolicy(p.Release, p.StandIn, p.Objects) }
