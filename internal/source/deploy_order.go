package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// timing is when Helm or Argo CD creates an object.
type timing struct {
	name           string
	helm, argo     []string // the events that it is a hook for
	weight, wave   int
	hasWave, fades bool // fades: Helm deletes it once the hooks of its event have run
}

func timingOf(node *document.Node) timing {
	annotations := node.Get("metadata", "annotations")
	words := func(key string) []string { return strings.Fields(strings.ReplaceAll(annotations.Text(key), ",", " ")) }
	t := timing{name: node.Text("metadata", "name"), helm: words("helm.sh/hook"), argo: words("argocd.argoproj.io/hook")}
	t.fades = slices.Contains(words("helm.sh/hook-delete-policy"), "hook-succeeded")
	t.weight, _ = strconv.Atoi(annotations.Text("helm.sh/hook-weight")) // Helm takes anything else as 0 too
	wave, err := strconv.Atoi(annotations.Text("argocd.argoproj.io/sync-wave"))
	t.wave, t.hasWave = wave, err == nil
	return t
}

// helmStages are the events of a release's life, in order. A chart's ordinary objects are made between the first two.
var helmStages = []string{"pre-install", "", "post-install", "test", "test-success", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete"}

// lateForHelm says why Helm does not have an object ready for a hook, for whose end it waits, or returns "".
func lateForHelm(hook, needed timing) string {
	for _, event := range hook.helm {
		stage := slices.Index(helmStages, event)
		madeEarlier := !needed.fades && slices.ContainsFunc(needed.helm, func(other string) bool { return slices.Index(helmStages, other) < stage })
		switch {
		case stage < 0, madeEarlier:
		case len(needed.helm) == 0 && event == "pre-install":
			return "Helm runs pre-install hooks before it creates a chart's other objects"
		case len(needed.helm) == 0 && event == "post-delete":
			return "Helm runs post-delete hooks after it has deleted a chart's other objects"
		case len(needed.helm) == 0:
		case !slices.Contains(needed.helm, event):
			return "it is no " + event + " hook, and is not there when those run"
		case cmp.Or(cmp.Compare(needed.weight, hook.weight), cmp.Compare(needed.name, hook.name)) > 0:
			return fmt.Sprintf("Helm runs hooks one by one, by weight and then by name, and its weight is %d against %d", needed.weight, hook.weight)
		}
	}
	return ""
}

// forArgo returns the first phase in which Argo CD creates an object, counted from Sync, and its wave. It takes Helm's hooks as its own.
func (t timing) forArgo() (phase, wave int, synced bool) {
	events := t.argo
	if wave = t.wave; len(t.argo) == 0 {
		if events = t.helm; !t.hasWave {
			wave = t.weight
		}
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(names, event) })
	}
	switch {
	case has("PreSync", "pre-install", "pre-upgrade"):
		return -1, wave, true
	case len(events) == 0, has("Sync"):
		return 0, wave, true
	}
	return 1, wave, has("PostSync", "post-install", "post-upgrade")
}

// lateForArgo says why Argo CD does not have an object ready for a workload, whose health it waits for, or returns "".
func lateForArgo(early, needed timing) string {
	phase, wave, synced := early.forArgo()
	switch theirPhase, theirWave, theirsSynced := needed.forArgo(); {
	case !synced, !theirsSynced:
	case theirPhase > phase:
		return "Argo CD finishes the " + []string{"PreSync", "Sync"}[phase+1] + " phase before it creates the objects of the next"
	case theirPhase == phase && theirWave > wave:
		return fmt.Sprintf("Argo CD starts sync wave %d only once wave %d is healthy", theirWave, wave)
	}
	return ""
}

// Late returns the accounts, roles, bindings and SCCs that are deployed with a workload, but only after it has had to
// run, with the scope's policy as it is before them.
func (s *Scope) Late(w *workload.Workload) (late []workload.Late, before scc.Objects) {
	node, unit := objectOf(w), UnitOf(w)
	if node == nil || !s.isOrdered() && !s.Common.isOrdered() && node.Get("metadata", "annotations") == nil {
		return nil, before
	}
	own, place := timingOf(node), w.Origin.Locate(nil).Place()
	byArgo := unit != nil && unit.Application != nil
	waitedFor := w.Kind == "Job" || w.Kind == "Pod"
	if w.Controller.Name != "" && !isRun(w.Kind) { // creating it starts no pod
		return nil, before
	}
	isLate, inTime := map[ID]bool{}, map[ID]bool{}
	for _, d := range s.mayBeNeededBy(w) {
		needed, why := timingOf(d.object.node), ""
		if byArgo || own.hasWave || needed.hasWave || len(own.argo)+len(needed.argo) > 0 {
			why = lateForArgo(own, needed)
		}
		if why == "" && !byArgo && waitedFor && len(own.argo) == 0 {
			why = lateForHelm(own, needed)
		}
		if why == "" || d.Source().Place() != place {
			inTime[d.ID] = true
		} else if !isLate[d.ID] {
			isLate[d.ID], late = true, append(late, workload.Late{Kind: d.Kind, Name: d.Name, Source: d.Source(), Why: why})
		}
	}
	// Many a chart has an object twice: as a hook, and to stay.
	late = slices.DeleteFunc(late, func(l workload.Late) bool {
		return inTime[ID{l.Kind, w.Namespace, l.Name}] || inTime[ID{l.Kind, "", l.Name}]
	})
	maps.DeleteFunc(isLate, func(id ID, _ bool) bool { return inTime[id] })
	if len(late) == 0 {
		return nil, before
	}
	all := s.WholePolicy()
	return late, scc.Objects{
		Namespaces: all.Namespaces, SCCs: allBut(all.SCCs, "SecurityContextConstraints", isLate), ServiceAccounts: allBut(all.ServiceAccounts, "ServiceAccount", isLate),
		Roles: allBut(all.Roles, "Role", isLate), RoleBindings: allBut(all.RoleBindings, "RoleBinding", isLate),
		ClusterRoles: allBut(all.ClusterRoles, "ClusterRole", isLate), ClusterRoleBindings: allBut(all.ClusterRoleBindings, "ClusterRoleBinding", isLate),
	}
}

func allBut[T any, P apiObject[T]](objects []T, kind string, out map[ID]bool) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(object T) bool { return out[ID{kind, P(&object).GetNamespace(), P(&object).GetName()}] })
}

func (s *Scope) isOrdered() bool {
	if s.ordered == nil {
		s.ordered = new(slices.ContainsFunc(s.Definitions, func(d *Definition) bool {
			t := timingOf(d.object.node)
			return t.hasWave || len(t.helm)+len(t.argo) > 0
		}))
	}
	return *s.ordered
}

func (s *Scope) mayBeNeededBy(w *workload.Workload) (needed []*Definition) {
	for _, layer := range []*Scope{s.Common, s} {
		for _, d := range layer.Definitions {
			if mayBeNeeded(d, w) {
				needed = append(needed, d)
			}
		}
	}
	return needed
}

func mayBeNeeded(d *Definition, w *workload.Workload) bool {
	if d.Kind == "ServiceAccount" {
		return d.Namespace == w.Namespace && d.Name == scc.AccountName(&w.Template.Spec) && d.Name != "default"
	}
	return d.Kind == "SecurityContextConstraints" || strings.Contains(d.Kind, "Role") && (d.Namespace == "" || d.Namespace == w.Namespace)
}

// objectOf returns the object that a workload was read from, if it is in a file or a rendering.
func objectOf(w *workload.Workload) *document.Node {
	switch origin := HolderOf(w).(type) {
	case *Written:
		return origin.object
	case *Rendered:
		return origin.Object
	}
	return nil
}
