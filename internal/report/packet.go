package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// packet is what a security reviewer signs: each grant, each waiver, and what was not judged.
type packet struct {
	Grants    []*grantEntry
	Findings  []result.AuditFinding // of an audit
	Waivers   []waiverEntry
	NotJudged []string
}

// grantState says where a grant stands.
type grantState string

const (
	askedFor  grantState = "asked for"
	revocable grantState = "can be revoked"
	inUse     grantState = "exists"
	idle      grantState = "exists, and no judged workload uses it"
)

// grantEntry is one SCC above restricted, for one holder.
type grantEntry struct {
	State       grantState
	SCC, Holder string
	Privilege   result.Privilege
	result.Provenance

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
	p, gate := &packet{}, gateOf(report)
	for i, title := range report.Titles() {
		p.addWorkload(&report.Results[i], title)
	}
	for i := range report.Grants {
		p.addShipped(&report.Grants[i])
	}
	if report.Audit != nil {
		p.addAudit(report.Audit)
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
		return g.Holder == like.Holder && g.SCC == like.SCC && g.Repository == like.Repository && (g.State == askedFor) == (like.State == askedFor)
	})
	if i < 0 {
		i, p.Grants = len(p.Grants), append(p.Grants, &like)
	}
	if like.State == inUse { // one workload that needs a grant keeps it
		p.Grants[i].State = inUse
	}
	return p.Grants[i]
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
		g.add(title, asked.Grant.Allows, asked.Because, proofWords(asked.Proof, r.Basis))
		g.addDeclined(r, title, asked.Privilege)
	case asked == nil && r.Verdict == result.Rejected && r.Privilege != result.Restricted:
		g := p.entry(grantEntry{State: askedFor, SCC: "no SCC that was found", Holder: holderOf(r), Privilege: r.Privilege, Provenance: r.Provenance})
		g.add(title, r.Demands, r.NoRemedy, Trust(r.Basis))
	}
}

func holderOf(r *result.Result) string {
	return result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)
}

// addHeld adds the SCC that admits a workload now.
func (p *packet) addHeld(r *result.Result, title string, best *result.Remedy) {
	like := grantEntry{State: inUse, SCC: r.Admission.SCC, Holder: holderOf(r), Privilege: result.Highest(r.Admission.Allows).Privilege, Provenance: r.Provenance}
	because, evidence := r.NoRemedy, Trust(r.Basis)
	isLower := best != nil && best.SCC != r.Admission.SCC && best.Proof != result.Unproven
	if isLower {
		like.State, evidence = revocable, proofWords(best.Proof, r.Basis)
	} else if len(r.Remedies)+len(because) == 0 {
		because = []string{"no remedy was searched for, since " + title + " is within the gate's limit or waived; scan with --max-privilege restricted --config none to search"}
	}
	g := p.entry(like)
	g.add(title, r.Admission.Allows, because, evidence)
	if g.addDeclined(r, title, r.Privilege); best != nil && best.SCC != r.Admission.SCC {
		g.Cheaper = union(g.Cheaper, []string{fmt.Sprintf("for %s, %s (%s), under %s, which is not applied yet", title, best.Summary, Cost(best), best.SCC)})
	}
	for _, candidate := range r.Admission.Candidates {
		if candidate.SCC == r.Admission.SCC {
			g.Through = union(g.Through, candidate.GrantedBy)
		}
	}
}

func (g *grantEntry) add(title string, allows []result.Demand, because []string, evidence string) {
	g.addAllows(allows)
	g.Workloads, g.Because, g.Evidence = append(g.Workloads, title), union(g.Because, because), union(g.Evidence, []string{evidence})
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
	through := shipped.Title() + prefixed(" at ", shipped.Source.String()) + prefixed("; ", shipped.Doubt)
	g := p.entry(grantEntry{State: idle, SCC: shipped.SCC, Holder: shipped.To, Privilege: shipped.Privilege, Provenance: shipped.Provenance})
	g.Through = union(slices.DeleteFunc(g.Through, func(text string) bool { return strings.HasPrefix(text, shipped.Kind+" "+shipped.Name+",") }), []string{through})
	g.addAllows(shipped.Allows)
	p.markShared(g, shipped.Reaches)
}

// markShared notes the workloads that use a grant to a group, or one that another repository ships.
func (p *packet) markShared(g *grantEntry, reaches func(holder string) bool) {
	for _, other := range p.Grants {
		if other != g && other.State != askedFor && other.State != idle && other.SCC == g.SCC && reaches(other.Holder) {
			g.State, g.Workloads = inUse, union(g.Workloads, other.Workloads)
		}
	}
}

func (p *packet) addAudit(audit *result.Audit) {
	for _, holder := range audit.Holders {
		if holder.Default || len(holder.Allows) == 0 {
			continue
		}
		i := slices.IndexFunc(p.Grants, func(g *grantEntry) bool {
			return g.State != askedFor && g.Holder == holder.Subject && g.SCC == holder.SCC
		})
		if i >= 0 {
			continue
		}
		g := p.entry(grantEntry{State: idle, SCC: holder.SCC, Holder: holder.Subject, Privilege: result.Highest(holder.Allows).Privilege, Through: []string{holder.Via}})
		g.addAllows(holder.Allows)
		p.markShared(g, (&result.ShippedGrant{To: holder.Subject}).Reaches)
	}
	p.Findings = audit.Findings
}

// waiverFacts words who agreed to a waiver, and where that is recorded.
func waiverFacts(w *result.Waiver) string {
	return prefixed("; approved by ", w.Approver) + prefixed("; ticket ", w.Ticket)
}

// markdownPacket gives the packet as one section. Unless it is whole, each list is cut to fit a comment.
func markdownPacket(p *packet, whole bool) string {
	room := roomForList
	if whole {
		room = math.MaxInt
	}
	if p.IsEmpty() {
		return ""
	}
	var grants, findings, waivers []string
	for _, g := range p.Grants {
		var text strings.Builder
		fmt.Fprintf(&text, "- **%s:** %s for %s, privilege %s\n", g.State, span(g.SCC), span(g.Holder), g.Privilege)
		for _, f := range g.Facts() {
			fmt.Fprintf(&text, "  - %s: %s\n", f.Label, span(f.Text))
		}
		grants = append(grants, text.String())
	}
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
	if len(grants) > 0 {
		text += "\n**Grants**\n\n" + within(room, grants)
	}
	return text + bulletsWithin(room, "What the audit found", findings) + bulletsWithin(room, "Waivers", waivers) + bulletsWithin(room, "Not judged", p.NotJudged)
}
