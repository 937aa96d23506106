package migration

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// Commands spells a command of sccfit on the plan's own input: "fix", and the flags that follow the targets.
type Commands func(name string, flags ...string) string

// Plan works out the plan for a scan. results are those of its Subjects, in their order. It writes nothing.
func Plan(s *scan.Scan, results []result.Result, options edit.Options, commands Commands) *result.Plan {
	p := newPlanner(results, commands)
	p.trial, p.plan.Judged = newOnModel(s, results, options), true
	return p.run()
}

// PlanSaved works out the plan for results that were saved.
func PlanSaved(results []result.Result, commands Commands) *result.Plan {
	p := newPlanner(results, commands)
	p.trial = &onPaper{results: results, goal: p.plan.Goal, made: map[int]int{}}
	return p.run()
}

type planner struct {
	results  []result.Result
	commands Commands
	trial    trial
	first    []int // for each result, the first of its identical copies, as which it is counted
	planned  []result.PlannedWorkload
	plan     *result.Plan
	numbers  map[*step]int
}

func newPlanner(results []result.Result, commands Commands) *planner {
	p := &planner{results: results, commands: commands, first: (&result.Report{Results: results}).FirstCopies(), numbers: map[*step]int{}}
	p.planned = planned(results, p.first)
	p.plan = &result.Plan{SchemaVersion: result.SchemaVersion, Goal: result.Admitted, Changes: []result.Change{}}
	for i := range results {
		if results[i].Basis != result.OnAdmission || results[i].Incomplete() || slices.ContainsFunc(results[i].Containers, isRead) {
			p.plan.Goal = result.Ready
		}
		if p.first[i] == i {
			p.plan.Total++
		}
	}
	return p
}

func isRead(c result.Container) bool { return c.ImageUser != nil }

func (p *planner) isReady(i int) bool { return p.trial.verdict(i).Rank() >= result.Admitted.Rank() }

// ready counts the workloads of which every copy is.
func (p *planner) ready() int {
	lacking := map[int]bool{}
	for i := range p.results {
		if !p.isReady(i) {
			lacking[p.first[i]] = true
		}
	}
	return p.plan.Total - len(lacking)
}

func (p *planner) run() *result.Plan {
	p.plan.Ready = p.ready()
	p.addRebuilds()
	left, unwritten := leftOver(p.results, p.isReady), map[int]string{}
	var byHand []*step
	for _, s := range order(p.results) {
		// An earlier change to an image may have mended a workload that had a remedy of its own.
		s.members = slices.DeleteFunc(s.members, func(i int) bool {
			return unwritten[i] != "" || p.isReady(i) && p.results[i].Verdict.Rank() < result.Admitted.Rank() && !changesBeyondReady(&p.results[i])
		})
		var files []result.Source
		switch {
		case len(s.members) == 0:
			continue
		case s.kind == result.ByHandChange:
			byHand = append(byHand, s)
			continue
		case s.kind != result.DataChange:
			var refused map[int]string
			files, refused = p.trial.apply(s)
			maps.Copy(unwritten, refused)
			s.members = slices.DeleteFunc(s.members, func(i int) bool { return refused[i] != "" })
		}
		if len(s.members) > 0 {
			p.add(s, files)
		}
	}
	for _, s := range slices.Concat(byHand, p.stillUndecided(unwritten, byHand), left) {
		p.add(s, nil)
	}
	p.addUnwritten(unwritten)
	return p.plan
}

// addRebuilds starts a plan with the images that are behind their Dockerfiles, since the verdicts hold only once they are built.
// A Dockerfile that the plan edits is built then.
func (p *planner) addRebuilds() {
	behind := steps{}
	for i := range p.results {
		r := &p.results[i]
		for _, c := range r.Containers {
			edited := slices.ContainsFunc(cmp.Or(chosen(r), &result.Remedy{}).Images, func(e result.ImageEdit) bool { return e.Dockerfile == c.Dockerfile })
			if (c.NeedsRebuild || isDerived(r, c)) && !edited {
				behind.add(key{result.RebuildChange, c.Dockerfile, r.Repository}, i)
			}
		}
	}
	for _, s := range behind.biggestFirst() {
		p.add(s, []result.Source{{File: s.what}})
	}
}

// changesBeyondReady reports whether a workload's remedy also lowers its privilege, which no verdict shows.
func changesBeyondReady(r *result.Result) bool {
	return chosen(r).Privilege.Rank() < r.Privilege.Rank()
}

// stillUndecided returns the steps that settle the workloads whose remedy leaves a doubt.
func (p *planner) stillUndecided(unwritten map[int]string, byHand []*step) []*step {
	undecided := steps{}
	for i := range p.results {
		r := &p.results[i]
		isByHand := slices.ContainsFunc(byHand, func(s *step) bool { return slices.Contains(s.members, i) })
		if chosen(r) != nil && unwritten[i] == "" && !isByHand && !p.isReady(i) {
			undecided.add(key{kind: result.VerifyChange, what: r.Containers[len(r.Containers)-1].Image}, i).settles = true
		}
	}
	return undecided.biggestFirst()
}

func (p *planner) addUnwritten(reasons map[int]string) {
	if len(reasons) == 0 {
		return
	}
	s := &step{key: key{kind: result.ByHandChange}, members: slices.Sorted(maps.Keys(reasons)), settles: true}
	p.add(s, nil)
	change := &p.plan.Changes[len(p.plan.Changes)-1]
	why := tally{}
	for _, i := range s.members {
		why.add(reasons[i])
	}
	change.Summary, change.Details, change.Command = "make the fixes that cannot be written for you", why.commonest(len(s.members)), p.commands("fix", only(change, "")...)
}

func (p *planner) add(s *step, files []result.Source) {
	change := result.Change{Kind: s.kind, Ready: p.ready(), Workloads: []result.PlannedWorkload{}}
	for _, i := range s.members {
		if p.first[i] == i || !slices.Contains(s.members, p.first[i]) {
			change.Workloads = append(change.Workloads, p.planned[i])
		}
	}
	seen := map[string]bool{"": true}
	for _, file := range files {
		if !seen[file.File] {
			seen[file.File], change.Files = true, append(change.Files, file.File)
			whose(&change, p.trial.provenance(file, s.members[0]))
		}
	}
	if !p.plan.Judged || len(change.Files) == 0 {
		for _, w := range change.Workloads {
			whose(&change, w.Provenance)
		}
	}
	for _, earlier := range s.after {
		if number := p.numbers[earlier]; number > 0 {
			change.After = append(change.After, number)
		}
	}
	slices.Sort(change.After)
	p.describe(s, &change)
	p.plan.Changes = append(p.plan.Changes, change)
	p.numbers[s] = len(p.plan.Changes)
}

// planned names each result as a plan does. Identical copies, of which first gives the first, share a name.
func planned(results []result.Result, first []int) []result.PlannedWorkload {
	distinctOnes, places := &result.Report{}, map[int]int{}
	for i := range results {
		if first[i] == i {
			places[i], distinctOnes.Results = len(distinctOnes.Results), append(distinctOnes.Results, results[i])
		}
	}
	titles, all := distinctOnes.Titles(), make([]result.PlannedWorkload, len(results))
	for i := range results {
		r := &results[i]
		all[i] = result.PlannedWorkload{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Source: r.Source, Provenance: r.Provenance, Label: titles[places[first[i]]]}
	}
	return all
}

// whose adds an owner and a repository to a change.
func whose(change *result.Change, of result.Provenance) {
	change.Owners, change.Repositories = appendNew(change.Owners, of.Owner), appendNew(change.Repositories, of.Repository)
}

// appendNew leaves out what is empty, as well as what the list has.
func appendNew[T comparable](list []T, items ...T) []T {
	var empty T
	for _, item := range items {
		if item != empty {
			list = distinct.Append(list, item)
		}
	}
	return list
}
