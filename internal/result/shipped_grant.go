package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ShippedGrant is an SCC above restricted that the scanned files let service accounts use.
type ShippedGrant struct {
	Kind      string `json:"kind"` // of what grants it: a binding, or the SCC itself
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Source    Source `json:"source,omitzero"`

	To        string    `json:"to"`  // "ServiceAccount shop/web", or a group that holds service accounts
	SCC       string    `json:"scc"` // the most privileged of those that it grants
	Privilege Privilege `json:"privilege"`
	Allows    []Demand  `json:"allows,omitempty"` // beyond restricted-v2, by any SCC that it grants
	// Doubt says why the files do not show what it grants, or to whom. Privilege is then the most that it may be.
	Doubt string `json:"doubt,omitempty"`
	Terms int    `json:"terms,omitempty"` // see Gate.TermsAt
	Provenance
}

// Title gives "RoleBinding/web-anyuid".
func (g *ShippedGrant) Title() string { return g.Kind + "/" + g.Name }

// GrantsAll reports whether it grants every SCC, those still to be made included.
func (g *ShippedGrant) GrantsAll() bool {
	return slices.ContainsFunc(g.Allows, func(d Demand) bool { return d.Code == DemandEverySCC })
}

// Reaches reports whether all of a grantee, as To would name it, is among those who get the grant.
func (g *ShippedGrant) Reaches(grantee string) bool {
	const accounts = "Group system:serviceaccounts"
	isAccounts := strings.HasPrefix(grantee, "ServiceAccount ") || strings.HasPrefix(grantee, accounts)
	switch namespace, ofOne := strings.CutPrefix(g.To, accounts+":"); {
	case g.To == grantee, g.To == "Group system:authenticated":
		return true
	case ofOne:
		return strings.HasPrefix(grantee, AccountTitle(namespace, ""))
	}
	return g.To == accounts && isAccounts
}

// AccountTitle is how a ShippedGrant names a service account.
func AccountTitle(namespace, name string) string {
	return fmt.Sprintf("ServiceAccount %s/%s", namespace, name)
}

// CompareGrants orders grants by name, and then by where they are.
func CompareGrants(a, b ShippedGrant) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.To, b.To),
		cmp.Compare(a.Source.Via, b.Source.Via), cmp.Compare(a.Source.File, b.Source.File), cmp.Compare(a.Source.Line, b.Source.Line),
		cmp.Compare(a.Doubt, b.Doubt), cmp.Compare(a.Terms, b.Terms))
}
