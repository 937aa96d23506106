package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

// toggleStaged stages or unstages a remedy. Without one, it means whichever is staged, or else the best.
func (a *app) toggleStaged(item *listing.Item, remedy *result.Remedy) {
	if item.Staged != "" && (remedy == nil || remedy.ID == item.Staged) {
		a.session.Unstage(item.Key)
		return
	}
	switch remedy = cmp.Or(remedy, item.Best()); {
	case remedy != nil && len(remedy.Harms) > 0:
		a.confirm("Stage a remedy that does harm?", harmsOf(remedy), "stage", func() tea.Cmd { a.stage(item, remedy); return nil })
	case remedy != nil:
		a.stage(item, remedy)
	case !item.RemediesKnown():
		a.warn("The remedies for %s are not known yet.", item.Name)
	case len(item.Result.Remedies) > 0:
		a.warn("Every remedy for %s does harm. Choose one in its Remedies tab.", item.Name)
	case len(item.Result.NoRemedy) > 0:
		a.warn("%s has no remedy. Its Remedies tab says why.", item.Name)
	case item.Verdict == result.Ready || item.Verdict == result.Admitted:
		a.say("%s needs no remedy.", item.Name)
	default:
		a.warn("No remedy is offered for what was not read of %s.", item.Name)
	}
}

func (a *app) stage(item *listing.Item, remedy *result.Remedy) {
	if err := a.session.Stage(item.Key, remedy); err != nil {
		a.refuseStaging(err)
	}
}

func (a *app) refuseStaging(err error) {
	a.warn("Not staged: %v. %s", err, a.howToStopSupposing())
}

func (a *app) howToStopSupposing() string {
	return either(len(a.session.Supposed()) > 0, "Press u to undo it.", "Start again without --scc.")
}

// stageListed stages the best remedy of every workload that passes the filter.
func (a *app) stageListed() {
	var items []*listing.Item
	seen := map[listing.Key]bool{}
	for _, entry := range a.listing.Entries {
		listed := []*listing.Item{entry.Item}
		if entry.Item == nil {
			listed = entry.Group.Items // they may be folded away
		}
		for _, item := range listed {
			if !seen[item.Key] {
				seen[item.Key], items = true, append(items, item)
			}
		}
	}
	a.stageMany(items, func(item *listing.Item) *result.Remedy { return item.Best() })
}

// stageMany stages a remedy for each item that has one and none staged. If all are staged already, it unstages them.
func (a *app) stageMany(items []*listing.Item, remedyOf func(*listing.Item) *result.Remedy) {
	unready := slices.ContainsFunc(items, func(item *listing.Item) bool { return !item.RemediesKnown() })
	items = slices.DeleteFunc(slices.Clone(items), func(item *listing.Item) bool { return remedyOf(item) == nil && item.Staged == "" })
	later := either(unready, " Some remedies are not known yet.", "")
	switch {
	case len(items) == 0:
		a.warn("There is no remedy to stage here.%s", later)
		return
	case !slices.ContainsFunc(items, func(item *listing.Item) bool { return item.Staged == "" }):
		for _, item := range items {
			a.session.Unstage(item.Key)
		}
		a.say("Unstaged %s.", report.Count(len(items), "workload"))
		return
	}
	staged, grants := 0, 0
	for _, item := range items {
		if item.Staged != "" {
			continue
		}
		remedy := remedyOf(item)
		if err := a.session.Stage(item.Key, remedy); err != nil {
			a.refuseStaging(err)
			return
		}
		if staged++; remedy.Grant != nil {
			grants++
		}
	}
	a.say("Staged %s, with %s.%s", report.Count(staged, "workload"), either(grants == 0, "no grant", report.Count(grants, "grant")), later)
}
