package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// packet is what a security reviewer signs: each grant, each waiver, and what was not judged.
type packet struct {
	Grants    []*grantEntry
	Findings  []result.AuditFinding // of an audit
	Waivers   []waiverEntry
	NotJudged []string

	runners map[string][]runner // by account
}

// runner is a workload, as one of those that run as an account.
type runner struct {
	*result.Result
	title string
}

// grantState says where a grant stands.
type grantState string

const (
	askedFor  grantState = "asked for"
	revocable grantState = "can be revoked once its remedy is applied"
	inUse     grantState = "exists"
	idle      grantState = "exists, and no judged workload uses it"
)

// grantEntry is one SCC above restricted, for one holder.
type grantEntry struct {
	State       grantState
	SCC, Holder string
	Privilege   result.Privilege
	// Provenance is that of the file that grants it, or else of its first workload.
	result.Provenance
	shipped []*result.ShippedGrant

	Through, Workloads, Allows, Because, Cheaper, Evidence []string
}

// StateID is the state as one word.
func (g *grantEntry) StateID() string { return strings.Trim(strings.Fields(string(g.State))[0], ",") }

// Facts lists what there is to say of the grant, a line for each of the reviewer's questions.
func (g *grantEntry) Facts() []Fact {
	facts := []Fact{
		{"Repository", g.Repository + prefixed(" at ", g.Commit[:min(len(g.Commit), 12)])}, {"Owner", g.Owner},
		{"Granted by", strings.Join(g.Through, "; ")}, {"Workloads", someOf(g.Workloads, len(g.Workloads), 20)},
		{"Beyond restricted-v2", strings.Join(g.Allows, "; ")}, {"Why nothing less works", strings.Join(g.Because, "; ")},
		{"Cheaper remedy", strings.Join(g.Cheaper, "; ")}, {"Evidence", strings.Join(g.Evidence, "; ")},
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

type waiverEntry struct {
	*result.Waiver
	Where string
}

func (p *packet) IsEmpty() bool {
	return len(p.Grants)+len(p.Findings)+len(p.Waivers)+len(p.NotJudged) == 0
}

func newPacket(report *result.Report) *packet {
	p, gate := &packet{runners: map[string][]runner{}}, gateOf(report)
	for i := range report.Grants {
		p.addShipped(&report.Grants[i])
	}
	for i, title := range report.Titles() {
		r := &report.Results[i]
		p.runners[holderOf(r)] = append(p.runners[holderOf(r)], runner{r, title})
		p.addWorkload(r, title)
	}
	if report.Audit != nil {
		p.addAudit(report.Audit)
	}
	for _, g := range p.Grants {
		if g.State != askedFor {
			p.settleState(g)
		}
	}
	states := []grantState{askedFor, revocable, inUse, idle}
	slices.SortStableFunc(p.Grants, func(a, b *grantEntry) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Privilege.Rank()-a.Privilege.Rank(), cmp.Compare(a.Holder, b.Holder))
	})
	for i := range gate.Waivers {
		waiver := &gate.Waivers[i]
		p.Waivers = append(p.Waivers, waiverEntry{waiver, waiver.Source.String() + prefixed(" of ", gate.TermsAt(waiver.Terms).Run)})
	}
	estate := report.IsEstate()
	for _, n := range report.Coverage.NotJudged {
		sentence := WhyNotJudged(n)
		if estate {
			sentence = strings.TrimPrefix(n.Repository+": ", ": ") + sentence
		}
		p.NotJudged = append(p.NotJudged, sentence)
	}
	for i, title := range report.Titles() {
		if r := &report.Results[i]; r.Incomplete() {
			at := max(0, slices.IndexFunc(r.Findings, func(f result.Finding) bool { return f.Verdict == result.Unknown }))
			p.NotJudged = append(p.NotJudged, title+" is undecided"+prefixed(": ", slices.Concat(r.Findings, make([]result.Finding, 1))[at].Message))
		}
	}
	for _, e := range report.Coverage.Excluded {
		p.NotJudged = append(p.NotJudged, leftOut(result.Coverage{Excluded: []result.Excluded{e}})...)
	}
	return p
}

// entry returns the one for a holder and an SCC, which it adds if there is none yet.
func (p *packet) entry(like grantEntry) *grantEntry {
	i := slices.IndexFunc(p.Grants, func(g *grantEntry) bool {
		return g.Holder == like.Holder && g.SCC == like.SCC && g.sharesProject(like.Holder, like.Provenance) && (g.State == askedFor) == (like.State == askedFor)
	})
	if i < 0 {
		i, p.Grants = len(p.Grants), append(p.Grants, &like)
	}
	return p.Grants[i]
}

// sharesProject is false for another repository's account that names no project, since each repository has a project of its own.
func (g *grantEntry) sharesProject(account string, of result.Provenance) bool {
	unnamed := result.AccountTitle(workload.DefaultNamespace, "")
	return !strings.HasPrefix(account, unnamed) || g.Repository == "" || of.Repository == "" || g.Repository == of.Repository
}

// name gives a title, and whose the thing is if that differs from the grant.
func (g *grantEntry) name(title string, of result.Provenance) string {
	if of.Repository == g.Repository && of.Owner == g.Owner {
		return title
	}
	return strings.TrimSuffix(title, " of "+of.Repository) + prefixed(", ", whose(of))
}

// settleState goes by every workload that runs as one of the grant's accounts, whichever SCC admitted it.
func (p *packet) settleState(g *grantEntry) {
	grant := result.ShippedGrant{To: g.Holder}
	accounts := []string{g.Holder}
	if !strings.HasPrefix(g.Holder, "ServiceAccount ") {
		accounts = slices.DeleteFunc(slices.Sorted(maps.Keys(p.runners)), func(account string) bool { return !grant.Reaches(account) })
	}
	var runners []runner
	for _, account := range accounts {
		runners = append(runners, slices.DeleteFunc(slices.Clone(p.runners[account]), func(r runner) bool { return !g.sharesProject(account, r.Provenance) })...)
	}
	var without []string
	kept, moves := false, false
	for _, r := range runners {
		g.Workloads = append(g.Workloads, g.name(r.title, r.Provenance))
		switch {
		case r.Admission.SCC == g.SCC && r.Narrower() != nil:
			moves = true
		case r.Admission.SCC == g.SCC, !r.Admission.Admitted:
			kept = true
		}
		if r.Admission.SCC != g.SCC && g.SCC != result.EverySCC && !r.Admission.MayUse(g.SCC) {
			kept, without = true, append(without, r.title)
		}
	}
	if len(without) > 0 {
		g.Evidence = append(g.Evidence, "judged without this grant, and so may need it: "+someOf(without, len(without), 20))
	}
	switch isAccounts := (&result.ShippedGrant{To: "Group system:serviceaccounts"}).Reaches(g.Holder); {
	case len(runners) == 0 && isAccounts:
		g.State = idle
	case moves && !kept && g.Holder == holderOf(runners[0].Result): // a group has more members than were judged
		g.State = revocable
	default:
		g.State = inUse
	}
}

func (p *packet) addWorkload(r *result.Result, title string) {
	best := result.Choose(r.Remedies, "")
	if len(r.Admission.Allows) > 0 {
		p.addHeld(r, title, best)
	}
	asked := best
	if best == nil && r.Verdict.Blocks() && len(r.Remedies) > 0 {
		asked = &r.Remedies[0]
	}
	switch {
	case asked != nil && asked.Grant != nil:
		g := p.entry(grantEntry{
			State: askedFor, SCC: asked.Grant.SCC, Holder: result.AccountTitle(r.Namespace, asked.Grant.ServiceAccount), Privilege: asked.Privilege, Provenance: r.Provenance,
		})
		g.Workloads = append(g.Workloads, g.name(title, r.Provenance))
		g.add(asked.Grant.Allows, asked.Because, proofWords(asked.Proof, r.Basis))
		g.addDeclined(r, title, asked.Privilege)
	case asked == nil && r.Verdict == result.Rejected && r.Privilege != result.Restricted:
		g := p.entry(grantEntry{State: askedFor, SCC: "no SCC that was found", Holder: holderOf(r), Privilege: r.Privilege, Provenance: r.Provenance})
		g.Workloads = append(g.Workloads, g.name(title, r.Provenance))
		g.add(r.Demands, r.NoRemedy, Trust(r.Basis))
	}
}

func holderOf(r *result.Result) string {
	return result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)
}

// addHeld adds the SCC that admits a workload now.
func (p *packet) addHeld(r *result.Result, title string, best *result.Remedy) {
	like := grantEntry{SCC: r.Admission.SCC, Holder: holderOf(r), Privilege: result.Highest(r.Admission.Allows).Privilege, Provenance: r.Provenance}
	because, evidence := r.NoRemedy, Trust(r.Basis)
	if r.Narrower() != nil {
		evidence = proofWords(best.Proof, r.Basis)
	} else if len(r.Remedies)+len(because) == 0 {
		because = []string{"no remedy was searched for, since " + title + " is within the gate's limit or waived; scan with --max-privilege restricted --config none to search"}
	}
	g := p.entry(like)
	g.add(r.Admission.Allows, because, evidence)
	if g.addDeclined(r, title, r.Privilege); best != nil && best.SCC != r.Admission.SCC {
		g.Cheaper = union(g.Cheaper, []string{fmt.Sprintf("for %s, %s (%s), under %s, which is not applied yet", title, best.Summary, Cost(best), best.SCC)})
	}
	for _, candidate := range r.Admission.Candidates {
		if candidate.SCC == r.Admission.SCC {
			g.Through = union(g.Through, slices.DeleteFunc(slices.Clone(candidate.GrantedBy), g.isShippedAs))
		}
	}
}

// isShippedAs reports whether a binding, as admission names it, is one that is listed with its file.
func (g *grantEntry) isShippedAs(binding string) bool {
	return slices.ContainsFunc(g.shipped, func(s *result.ShippedGrant) bool { return strings.HasPrefix(binding, s.Kind+" "+s.Name+",") })
}

func (g *grantEntry) add(allows []result.Demand, because []string, evidence string) {
	g.addAllows(allows)
	g.Because, g.Evidence = union(g.Because, because), union(g.Evidence, []string{evidence})
}

func (g *grantEntry) addAllows(allows []result.Demand) {
	for _, allowed := range allows {
		g.Allows = union(g.Allows, []string{allowed.Reason})
	}
}

// addDeclined adds the remedies with less privilege that are not the default, since they give something up.
func (g *grantEntry) addDeclined(r *result.Result, title string, than result.Privilege) {
	for _, remedy := range r.Remedies {
		if remedy.Privilege.Rank() < than.Rank() && len(remedy.Harms) > 0 {
			g.Cheaper = union(g.Cheaper, []string{"for " + title + ", " + remedy.Summary + ", declined since " + remedy.Harms[0].Message})
		}
	}
}

func proofWords(proof result.Proof, basis result.Basis) string {
	return map[result.Proof]string{
		result.Unproven: "weak: the remedy was judged for admission alone", result.Doubtful: "fair: the remedy was judged again, and a doubt remains",
		result.Judged: "good: the remedy was judged again, on the basis " + string(basis), result.Seen: "strong: the remedy was run, and seen to work",
	}[proof]
}

func (p *packet) addShipped(shipped *result.ShippedGrant) {
	g := p.entry(grantEntry{SCC: shipped.SCC, Holder: shipped.To, Privilege: shipped.Privilege, Provenance: shipped.Provenance})
	if slices.ContainsFunc(g.shipped, func(s *result.ShippedGrant) bool {
		return s.Title() == shipped.Title() && s.Source == shipped.Source && s.Repository == shipped.Repository && s.Doubt == shipped.Doubt
	}) {
		return // it is repeated for each folder whose limits it must pass
	}
	through := g.name(shipped.Title()+prefixed(" at ", shipped.Source.String()), shipped.Provenance) + prefixed("; ", shipped.Doubt)
	g.Through, g.shipped = union(g.Through, []string{through}), append(g.shipped, shipped)
	g.addAllows(shipped.Allows)
}

func (p *packet) addAudit(audit *result.Audit) {
	for _, holder := range audit.Holders {
		if holder.Default || len(holder.Allows) == 0 {
			continue
		}
		like := grantEntry{SCC: holder.SCC, Holder: holder.Subject, Privilege: result.Highest(holder.Allows).Privilege, Provenance: holder.Provenance}
		if g := p.entry(like); len(g.Through) == 0 {
			g.Through = []string{holder.Via + prefixed(" at ", holder.Source.String())}
			g.addAllows(holder.Allows)
		}
	}
	p.Findings = audit.Findings
}

// waiverFacts words who agreed to a waiver, and where that is recorded.
func waiverFacts(w *result.Waiver) string {
	return prefixed("; approved by ", w.Approver) + prefixed("; ticket ", w.Ticket)
}

// markdownPacket gives the packet as one section.
func markdownPacket(p *packet, room room) string {
	if p.IsEmpty() {
		return ""
	}
	var findings, waivers []string
	for _, finding := range p.Findings {
		findings = append(findings, finding.Check+": "+finding.Message+prefixed("; ", strings.Join(finding.Commands, " && ")))
	}
	// Those that a reviewer has not seen, or must renew, come first.
	for _, first := range []bool{true, false} {
		for _, w := range p.Waivers {
			if (w.New || w.State == result.Expired) == first {
				waivers = append(waivers, waiverText(w.Waiver)+"; in "+w.Where)
			}
		}
	}
	text := "\n### For the security reviewer\n"
	if len(p.Grants) > 0 {
		text += "\n**Grants**\n\n" + markdownGrants(p.Grants, room.grants)
	}
	return text + room.bullets("What the audit found", findings) + room.bullets("Waivers", waivers) + room.bullets("Not judged", p.NotJudged)
}

// markdownGrants drops the grants' facts before it drops a grant, and then the least privileged first.
func markdownGrants(grants []*grantEntry, room int) string {
	line := func(g *grantEntry) string {
		return fmt.Sprintf("- **%s:** %s for %s, privilege %s\n", g.State, span(g.SCC), span(g.Holder), g.Privilege)
	}
	var text strings.Builder
	for _, g := range grants {
		text.WriteString(line(g))
		for _, f := range g.Facts() {
			fmt.Fprintf(&text, "  - %s: %s\n", f.Label, wholeSpan(f.Text))
		}
	}
	if text.Len() <= room {
		return text.String()
	}
	lines := []string{"_Pass -v for the details of each._\n\n"}
	for _, g := range slices.SortedStableFunc(slices.Values(grants), func(a, b *grantEntry) int { return b.Privilege.Rank() - a.Privilege.Rank() }) {
		lines = append(lines, line(g))
	}
	return within(room, lines)
}
