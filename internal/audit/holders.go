package audit

import (
	"cmp"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// grantEntries lists every entry that grants an SCC, or was meant to. A wildcard grants just result.EverySCC.
func (r *review) grantEntries() []rbac.Entry {
	// Only a wildcard grants an SCC whose name nobody could have written.
	probes := scc.Objects{}
	for _, name := range append(slices.Clone(r.Platform.Hidden.SCCs), wildcardProbe) {
		if r.policy.SCC(name) == nil {
			probes.SCCs = append(probes.SCCs, securityv1.SecurityContextConstraints{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
	}
	probing := r.policy.With(probes)

	all := rbac.Entries(r.policy.Objects())
	unknown := slices.ContainsFunc(r.Inventory.Workloads, (*workload.Workload).NamespaceUnknown)
	for i := range all {
		h := &all[i]
		h.NamespaceUnknown = unknown
		if h.Kind == rbac.KindSCC {
			continue
		}
		for _, grant := range probing.Grants(h.Namespace, h.Holder()) {
			if grant.Kind == h.Kind && grant.Name == h.Name {
				h.SCCs = append(h.SCCs, grant.SCC)
			}
		}
		if slices.Sort(h.SCCs); slices.Contains(h.SCCs, wildcardProbe) {
			h.SCCs = []string{result.EverySCC}
		}
	}
	return slices.DeleteFunc(all, func(h rbac.Entry) bool { return len(h.SCCs) == 0 && len(h.Meant()) == 0 })
}

const wildcardProbe = "\x00"

func (r *review) listHolders(entries []rbac.Entry, scopes []*source.Scope) {
	shipped, written := rbac.EntrySet(r.defaults), map[source.ID]*source.Definition{}
	for _, scope := range source.EachLayer(scopes) {
		for _, d := range scope.Definitions {
			written[d.ID] = d
		}
	}
	for _, h := range entries {
		for _, name := range h.SCCs {
			holder := result.Holder{SCC: name, Subject: h.Who(), Via: h.Via(), Default: shipped[h.ID()]}
			if d := written[source.ID{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name}]; d != nil {
				holder.Source, holder.Provenance = d.Source(), r.Provenance(d.Source(), d.Terms)
			}
			if name == result.EverySCC {
				holder.Allows = []result.Demand{{Code: result.DemandEverySCC, Privilege: result.Privileged, Reason: "every SCC"}}
			} else if known := r.policy.SCC(name); known != nil && !holder.Default {
				holder.Allows = facts.Allowances(known)
			}
			r.audit.Holders = append(r.audit.Holders, holder)
		}
	}
	slices.SortFunc(r.audit.Holders, func(a, b result.Holder) int {
		return cmp.Or(cmp.Compare(a.SCC, b.SCC), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Via, b.Via))
	})
	r.audit.Holders = slices.CompactFunc(r.audit.Holders, func(a, b result.Holder) bool { return a.SCC == b.SCC && a.Subject == b.Subject && a.Via == b.Via })
}
