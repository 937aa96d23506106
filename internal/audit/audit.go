// Package audit reviews a cluster's grants. It has no judgement of its own about
// a workload: a grant is needed if the assessment comes out worse without it.
package audit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Namespaces are those of the whole cluster, as far as they are known.
type Namespaces struct {
	Known    []corev1.Namespace
	Complete bool
}

// review is one audit under way.
type review struct {
	*scan.Scan
	namespaces Namespaces
	policy     *scc.Policy // the cluster's, with all the scanned files laid over it
	scanned    scc.Objects // what those files hold
	defaults   scc.Objects
	subjects   map[string][]scan.Subject // by namespace
	audit      *result.Audit

	// freed are the workloads that a revocation alone brings down to the default SCC.
	freed map[*workload.Workload]bool
}

// Review audits the policy of a scan, in the light of its workloads.
func Review(s *scan.Scan, namespaces Namespaces) *result.Audit {
	report := s.Report(nil)
	r := &review{
		Scan: s, namespaces: namespaces, scanned: s.Inventory.Policy,
		subjects: map[string][]scan.Subject{}, freed: map[*workload.Workload]bool{},
		audit: &result.Audit{
			SchemaVersion: result.SchemaVersion, Policy: report.Policy, Workloads: len(s.Subjects),
			Holders: []result.Holder{}, Findings: []result.AuditFinding{}, Problems: report.Problems, Notes: report.Notes,
			NotJudged: slices.DeleteFunc(report.Coverage.NotJudged, func(n result.NotJudged) bool { return n.Check == result.CheckUnread }),
		},
	}
	scopes := s.Inventory.Scopes()
	r.addScanned(scopes)
	r.defaults, _ = scc.DefaultsAt(s.Platform.Release, s.Platform.Version)
	r.policy = scc.NewPolicy(s.Platform.Release, s.Platform.StandIn, s.Platform.Objects).With(r.scanned)
	for _, subject := range s.Subjects {
		r.subjects[subject.Workload.Namespace] = append(r.subjects[subject.Workload.Namespace], subject)
	}

	entries := r.grantEntries()
	r.listHolders(entries, scopes)
	r.checkGrants(entries)
	r.checkWorkloads()
	r.checkCapture()
	r.checkDefaults()
	r.checkRanges()
	for _, finding := range r.audit.Findings {
		for i, command := range finding.Commands {
			finding.Commands[i] = s.Aim(command)
		}
	}
	slices.SortStableFunc(r.audit.Findings, func(a, b result.AuditFinding) int {
		return cmp.Or(-cmp.Compare(a.Severity, b.Severity), cmp.Compare(slices.Index(checks, a.Check), slices.Index(checks, b.Check)))
	})
	return r.audit
}

// addScanned lays the objects of each scope over those of the earlier ones. What several share is needed only for the last.
func (r *review) addScanned(scopes []*source.Scope) {
	last := map[*source.Scope]*source.Scope{}
	for _, scope := range scopes {
		last[scope.Common] = scope
	}
	for _, scope := range scopes {
		if last[scope.Common] == scope {
			r.scanned.Append(scope.Common.Policy)
		}
		r.scanned.Append(scope.Policy)
	}
}

// The checks' ids, which never change once released.
const (
	everySCC      = "every-scc"
	broadGrant    = "broad-grant"
	unneededGrant = "unneeded-grant"
	idleGrant     = "idle-grant"
	unusedGrant   = "unused-grant"
	danglingGrant = "dangling-grant"
	missedGrant   = "missed-grant"
	lessWouldDo   = "less-would-do"
	neededSCC     = "needed-scc"
	creatorSCC    = "creator-scc"
	capturingSCC  = "capturing-scc"
	editedDefault = "edited-default"
	sharedRange   = "shared-range"
	nextRestart   = "next-restart"
)

// checks is the order of the report.
var checks = []string{
	nextRestart, everySCC, broadGrant, capturingSCC, editedDefault, sharedRange,
	unneededGrant, idleGrant, unusedGrant, danglingGrant, missedGrant, lessWouldDo, neededSCC, creatorSCC,
}

// add records a finding, and returns it to be filled in before the next is added.
func (r *review) add(check string, severity result.Severity, format string, arguments ...any) *result.AuditFinding {
	r.audit.Findings = append(r.audit.Findings, result.AuditFinding{Check: check, Severity: severity, Message: fmt.Sprintf(format, arguments...)})
	return &r.audit.Findings[len(r.audit.Findings)-1]
}

func (r *review) note(message string) {
	if note := (result.Note{Message: message}); !slices.Contains(r.audit.Notes, note) {
		r.audit.Notes = append(r.audit.Notes, note)
	}
}

// usualSCC is the one that every user holds.
func (r *review) usualSCC() string { return r.policy.Release().DefaultSCC() }

func title(w *workload.Workload) string { return w.String() + " in " + w.Namespace }
