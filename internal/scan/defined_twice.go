package scan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// definedTwice gathers the roles, bindings and SCCs that are defined in ways which grant differently.
type definedTwice struct {
	stops []result.NotJudged
	notes []result.Note
	told  map[string]bool
}

func (t *definedTwice) check(view grantView, scope *source.Scope) {
	for _, set := range scope.Conflicts {
		if d := set[0]; d.Kind != rbac.KindSCC && (!strings.Contains(d.Kind, "Role") || !view.grantDifferently(scope, set)) {
			continue
		}
		set = slices.SortedFunc(slices.Values(set), func(a, b *source.Definition) int { return cmp.Compare(a.Source().String(), b.Source().String()) })
		first, last := set[0], set[len(set)-1]
		title, reason := first.Kind+"/"+first.Name, fmt.Sprintf("it is defined differently in %s", first.Source())
		if t.told[title+reason] {
			continue
		} else if t.told == nil {
			t.told = map[string]bool{}
		}
		t.told[title+reason] = true
		// Folders that name no project may well be for two.
		if first.NamespaceAssumed && last.NamespaceAssumed && path.Dir(first.Source().File) != path.Dir(last.Source().File) {
			t.notes = append(t.notes, result.Note{Source: last.Source(), Message: title + ": " + reason + "; each folder is judged with its own, so deploy them to different projects"})
			continue
		}
		t.stops = append(t.stops, result.NotJudged{
			Check: result.CheckDefinedTwice, Subject: title, Namespace: last.Namespace, Source: last.Source(), Terms: last.Terms,
			Reason: reason + ", and whichever is applied last wins", Settle: "give the two different names, or scan them apart",
		})
	}
}

func (v grantView) grantDifferently(scope *source.Scope, set []*source.Definition) bool {
	var entries []rbac.Entry
	for _, d := range set {
		entries = append(entries, rbac.Entries(d.Policy())...)
	}
	if len(entries) == 0 { // they are roles
		entries = entriesReachedBy(scope, set...)
	}
	first := v.policy.With(set[0].Policy())
	return slices.ContainsFunc(set[1:], func(d *source.Definition) bool {
		other := v.policy.With(d.Policy())
		return slices.ContainsFunc(entries, func(e rbac.Entry) bool {
			return !slices.EqualFunc(first.Grants(e.Namespace, e.Holder()), other.Grants(e.Namespace, e.Holder()), func(a, b scc.Grant) bool { return a.SCC == b.SCC })
		})
	})
}
