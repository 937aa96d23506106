package gate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
)

// objection is a result.Objection, with what it was raised about.
type objection struct {
	result.Objection
	result   *result.Result
	finding  *result.Finding
	demand   *result.Demand // that is above the limit
	grant    *result.ShippedGrant
	users    []*result.Result // that need all of the grant
	unjudged *result.NotJudged

	brief string // for the gate's reasons, where Message says too much
	lapse string // says that a waiver would have excused it, but for its date
}

func objectTo(report *result.Report, gate *result.Gate) []objection {
	var all []objection
	titles := report.Titles()
	for i := range report.Results {
		r := &report.Results[i]
		terms := gate.TermsAt(r.Terms)
		for _, o := range append(toVerdict(r, terms), toPrivilege(r, terms)...) {
			o.result, o.Result, o.Subject, o.Source, o.Terms = r, new(i), titles[i], cmp.Or(o.Source, r.Source), r.Terms
			o.Provenance = r.Provenance
			all = append(all, o)
		}
	}
	byAccount := map[string][]*result.Result{}
	for i := range report.Results {
		r := &report.Results[i]
		account := result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)
		byAccount[account] = append(byAccount[account], r)
	}
	for i := range report.Grants {
		all = append(all, toGrant(&report.Grants[i], byAccount[report.Grants[i].To], gate.TermsAt(report.Grants[i].Terms))...)
	}
	all = append(all, toCoverage(report)...)
	if report.IsEstate() {
		for i := range all {
			if o := &all[i]; o.result == nil && o.Repository != "" {
				o.Subject += " of " + o.Repository
			}
		}
	}
	// No repository may fall to a shard. The merged report answers for them all.
	if len(report.Results) == 0 && (report.Shard == nil || report.Shard.Count == 1) {
		settle := "name the folder that holds the manifests"
		if len(report.Coverage.NotJudged) > 0 {
			settle = "supply what the other stops ask for"
		}
		all = append(all, objection{Objection: result.Objection{
			Check: result.CheckEmpty, Message: "no workload was judged", Effect: result.Incomplete, Fingerprint: digest(result.CheckEmpty),
			Settle: settle,
		}})
	}
	return all
}

func toCoverage(report *result.Report) (all []objection) {
	for _, problem := range report.Problems {
		if problem.Mistake {
			all = append(all, objection{brief: "has a mistake", Objection: result.Objection{
				Check: result.CheckMistake, Subject: problem.Source.String(), Message: problem.Message, Source: problem.Source, Terms: problem.Terms, Provenance: problem.Provenance,
				Effect: result.Incomplete, Fingerprint: digest(result.CheckMistake, problem.Source.File), Settle: "mend that line",
			}})
		}
	}
	for i := range report.Coverage.NotJudged {
		n := &report.Coverage.NotJudged[i]
		o := objection{unjudged: n, Objection: result.Objection{
			Check: n.Check, Subject: cmp.Or(n.Subject, n.Source.String()), Message: n.Reason, Source: n.Source, Terms: n.Terms, Provenance: n.Provenance,
			Effect: result.Incomplete, Fingerprint: digest(n.Check, n.Namespace, cmp.Or(n.Subject, n.Source.File)), Settle: n.Settle,
		}}
		if n.Check == result.CheckUnread && n.Source.File != "" {
			o.brief = "not read"
		}
		all = append(all, o)
	}
	return all
}

// effectOf is what a verdict makes of the gate. A risk is no stop for a user who lets sure failures pass.
func effectOf(verdict result.Verdict, terms *result.Terms) result.Status {
	switch {
	case verdict != "" && verdict.Rank() <= terms.FailOn.Rank():
		return result.Failed
	case verdict == result.Unknown, verdict == result.AtRisk && terms.FailOn == result.Fails:
		return result.Incomplete
	}
	return result.Passed
}

// toVerdict goes by the findings, since a verdict shows only the worst of them, and that one may be excused.
func toVerdict(r *result.Result, terms *result.Terms) []objection {
	var all []objection
	for i := range r.Findings {
		finding := &r.Findings[i]
		effect, brief := effectOf(finding.Verdict, terms), string(finding.Verdict)
		if finding.Rule == result.RuleDerivedImage {
			effect, brief = result.Incomplete, "its fixed image is not in use yet"
		} else if r.Verdict == result.Ready || finding.Rule == result.RuleInvalidPod {
			continue
		}
		if effect != result.Passed {
			all = append(all, objection{finding: finding, brief: brief, Objection: result.Objection{
				Check: finding.Rule, Message: finding.Message, Source: finding.Source, Effect: effect,
				Finding: new(i), Fingerprint: Fingerprint(r, finding), Settle: settle(r, finding),
			}})
		}
	}
	accounted := slices.ContainsFunc(r.Findings, func(finding result.Finding) bool { return finding.Verdict == r.Verdict })
	if effect := effectOf(r.Verdict, terms); effect != result.Passed && !accounted {
		all = append(all, objection{brief: string(r.Verdict), Objection: result.Objection{
			Check: result.CheckVerdict, Message: "its verdict is " + string(r.Verdict), Effect: effect,
			Fingerprint: digest(identity(r), result.CheckVerdict), Settle: "run it with `verify`",
		}})
	}
	return all
}

func settle(r *result.Result, finding *result.Finding) string {
	isBuiltHere := slices.ContainsFunc(r.Containers, func(c result.Container) bool { return c.Name == finding.Container && c.Dockerfile != "" })
	switch rule := rules.Find(finding.Rule); {
	case finding.Rule == result.RuleImageUnread && isBuiltHere:
		return "supply what its Dockerfile needs: make the files that it copies, and log in or pass `--image REF=SOURCE` for its base"
	case rules.Recordable(*finding):
		return "apply its fix, or run it with `verify --record FILE` and scan with `--profiles FILE`"
	case finding.Verdict == result.AtRisk:
		return "apply its fix, or run it with `verify`"
	case finding.Verdict.Blocks():
		return "apply its fix"
	case rule != nil:
		return rule.Fix
	}
	return ""
}

// toPrivilege objects to each demand apart, highest first, so that an excused one is no cover for another.
func toPrivilege(r *result.Result, terms *result.Terms) []objection {
	var all []objection
	for i := range r.Demands {
		// What the platform gives by default is a matter only for those who ask for less than the default.
		demand := &r.Demands[i]
		if demand.Privilege.Rank() > terms.MaxPrivilege.Rank() && (!demand.ByDefault || terms.MaxPrivilege == result.Restricted) {
			all = append(all, objection{demand: demand, Objection: result.Objection{
				Check: result.CheckPrivilege, Message: excess(demand.Privilege, terms, demand.Reason), Effect: result.Failed,
				Fingerprint: digest(identity(r), result.CheckPrivilege, string(demand.Code)), Settle: "take that setting out, or apply its fix if it has one",
			}})
		}
	}
	slices.SortStableFunc(all, func(a, b objection) int { return b.demand.Privilege.Rank() - a.demand.Privilege.Rank() })
	return all
}

func excess(level result.Privilege, terms *result.Terms, reason string) string {
	return fmt.Sprintf("privilege %s is above %s: %s", level, terms.MaxPrivilege, reason)
}

// toGrant is given the workloads that run as the account which the grant is to.
func toGrant(grant *result.ShippedGrant, holders []*result.Result, terms *result.Terms) []objection {
	if grant.Privilege.Rank() <= terms.MaxPrivilege.Rank() {
		return nil
	}
	reason := fmt.Sprintf("it lets %s use the SCC %s", grant.To, grant.SCC)
	switch {
	case grant.GrantsAll():
		reason = fmt.Sprintf("it lets %s use every SCC", grant.To)
	case len(grant.Allows) > 0:
		reason += ", which allows " + result.Highest(grant.Allows).Reason
	case grant.Doubt != "":
		reason = fmt.Sprintf("it lets %s use an SCC", grant.To)
	}
	o := objection{grant: grant, Objection: result.Objection{
		Check: result.CheckGrant, Subject: grant.Title(), Source: grant.Source, Effect: result.Failed, Terms: grant.Terms, Provenance: grant.Provenance,
		Message: excess(grant.Privilege, terms, reason), Settle: "grant a narrower SCC or role, such as nonroot-v2",
		Fingerprint: digest(result.CheckGrant, grant.Kind, grant.Namespace, grant.Name, grant.To),
	}}
	if grant.Doubt != "" {
		o.Check, o.Effect, o.Message = result.CheckUnknownGrant, result.Incomplete, reason+", and "+grant.Doubt
		o.Settle = "scan the SCC, the Group or the filled-in manifest beside it, or judge against a --snapshot"
		// Where the SCC is known, the doubt is of who gets it. A snapshot has no groups.
		if group, isGroup := strings.CutPrefix(grant.To, "Group "); isGroup && len(grant.Allows) > 0 && plainYAML.MatchString(group) {
			o.Settle = "a group may hold service accounts, so scan the output of `" + quote.Command("oc", "get", "group", group, "-o", "yaml") + "` beside it; or, if it holds only people, waive it"
		}
		return []objection{o}
	}
	for _, r := range holders {
		if !grant.GrantsAll() && r.Privilege.Rank() >= grant.Privilege.Rank() {
			o.users = append(o.users, r)
		}
	}
	return []objection{o}
}

// Fingerprint identifies a finding from one run to the next, wherever its lines have moved and however it is worded.
func Fingerprint(r *result.Result, finding *result.Finding) string {
	return digest(identity(r), finding.Container, finding.Field, cause(finding))
}

func identity(r *result.Result) string {
	return strings.Join([]string{r.Kind, r.Namespace, r.Name, cmp.Or(r.Source.Via, r.Source.File)}, "\x00")
}

// cause is what a finding is about.
func cause(finding *result.Finding) string { return finding.Rule + "\x00" + finding.Path }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}
