package gate

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/result"
)

// ExpiredWaiver is no objection, but reports list it among them.
const ExpiredWaiver = "expired-waiver"

// checks describes the gate's own checks, as if they were rules.
var checks = []rules.Rule{{
	ID: result.CheckPrivilege, Summary: "A workload has more privilege than the gate allows",
	Cause: "Privilege goes by what the pod gets or asks for, so a grant that ships with it changes nothing.",
	Fix:   "Take the setting out. If it is needed, add a waiver with that `privilege`, a reason and a date to .sccfit.yaml.",
}, {
	ID: result.CheckGrant, Summary: "A grant gives a service account more privilege than the gate allows",
	Cause: "Any pod that uses the account could then have that privilege, whether or not one does today.",
	Fix:   "Grant a narrower SCC or role. If it is needed, add a waiver for the `grant`. A waiver for a workload that needs all of the grant covers it too.",
}, {
	ID: result.CheckUnknownGrant, Summary: "The files do not show what a grant allows, or who gets it",
	Cause: "A binding names an SCC or a group that is not in the scan, or has a placeholder for its role or its subject. It may give a service account any privilege.",
	Fix:   "Scan the SCC, the Group or the filled-in manifest beside the binding. For an SCC, the cluster's `--snapshot` does too. Or waive the `grant` with this rule.",
}, {
	ID: result.CheckDefinedTwice, Summary: "An SCC, a role or a binding is defined twice, and the two grant differently",
	Cause: "A cluster keeps whichever is applied last, so one workload may lose its grant, or get another's. Each definition is gated.",
	Fix:   "Give the two different names. If they are for different clusters, put them in folders named for their environments, or scan them apart.",
}, {
	ID: result.CheckUnread, Summary: "A file could not be read, or only in part",
	Cause: "What was not read was not judged, and is never passed.",
	Fix:   "Mend the file, or give the values or parameters that it needs. If it is not deployed, leave it out with `--exclude`.",
}, {
	ID: result.CheckUnrendered, Summary: "Something deploys manifests that sccfit did not see",
	Cause: "A HelmRelease, an ApplicationSet, a remote source, a template or a patch stands for pods, and the scan does not hold them as they will be deployed.",
	Fix:   "Render it with its own tool and scan the output. Then waive the original with this rule, or leave it out with `--exclude`.",
}, {
	ID: result.CheckOperatorPods, Summary: "An operator makes a resource's pods later, or may",
	Cause: "The files do not show those pods. A kind that sccfit does not know comes under this check too, unless its group or its name shows that it only configures something.",
	Fix:   "Scan the project on a cluster, where the pods exist, and waive the resource with this rule. For a kind that makes no pod, waive `KIND/*`.",
}, {
	ID: result.CheckNoTagChosen, Summary: "`preflight` judged no image of a repository",
	Cause: "`--highest` takes only tags that are versions, and a pattern only those that match. The repository has none of them.",
	Fix:   "Add one of its images to the targets, with its tag. If it is not to be promoted, waive `Repository/NAME` with this rule.",
}, {
	ID: result.CheckMistake, Summary: "A manifest does not say what its author meant",
	Cause: "The API server refuses a quoted number or an invalid pod, drops a misspelt or misplaced field, and keeps only the last of a duplicate key.",
	Fix:   "Mend the line, and scan again: the verdict may change.",
}, {
	ID: result.CheckEmpty, Summary: "No workload was judged",
	Cause: "A run that judged nothing says nothing, and so does not pass.",
	Fix:   "Check the targets, .gitignore, and that charts are given the values that turn their workloads on.",
}, {
	ID: result.CheckLoosened, Summary: "A config file has changed what the baseline's run asked",
	Cause: "A change could otherwise pass by rewriting the gate: by a milder limit, by a setting that changes what is judged, or by a waiver that names nothing or never ends.",
	Fix:   "Waive the one workload instead. To adopt a new setting, give its flag on the job's command line for that one change.",
}, {
	ID: result.CheckVerdict, Summary: "A workload's verdict does not pass the gate",
	Cause: "No single finding accounts for the verdict.",
	Fix:   "See the text or HTML report for what was observed.",
}, {
	ID: ExpiredWaiver, Summary: "A waiver has expired",
	Cause: "It no longer excuses anything.",
	Fix:   "Fix what it covered and remove it, or agree on a new date.",
}}

// Pages returns those of the rules, and then those of the gate's own checks.
func Pages() []*rules.Rule {
	pages := slices.Clone(rules.All())
	for i := range checks {
		pages = append(pages, &checks[i])
	}
	return pages
}

// Describe returns the page of a rule or of one of the gate's checks, or nil.
func Describe(id string) *rules.Rule {
	if i := slices.IndexFunc(checks, func(rule rules.Rule) bool { return rule.ID == id }); i >= 0 {
		return &checks[i]
	}
	return rules.Find(id)
}
