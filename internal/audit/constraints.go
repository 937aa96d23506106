package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

func (r *review) shipped() *scc.Policy {
	return scc.NewPolicy(r.policy.Release(), scc.Allocation{}, r.defaults)
}

// checkCapture finds the custom SCCs that are tried before the usual one, and the pods that they take from it.
func (r *review) checkCapture() {
	shipped, usual := r.shipped(), r.usualSCC()
	captured := map[string][]string{}
	for _, subject := range r.Subjects {
		request := facts.Request(subject.Workload)
		decision := r.policy.Admit(request)
		if !decision.Admitted || decision.Pin != "" || shipped.SCC(decision.SCC) != nil {
			continue
		}
		if other := r.policy.Try(request, usual); other.Usable() && other.Fits() {
			captured[decision.SCC] = append(captured[decision.SCC], fmt.Sprintf("it takes %s, which %s would accept", title(subject.Workload), usual))
		}
	}
	for _, c := range r.policy.SCCs() {
		if c.Name == usual {
			return
		}
		priority, taken := *cmp.Or(c.Priority, new(int32)), captured[c.Name]
		if shipped.SCC(c.Name) != nil || priority <= 0 && len(taken) == 0 {
			continue
		}
		why := "it allows less, by admission's score"
		if priority > 0 {
			why = fmt.Sprintf("it has priority %d", priority)
		}
		finding := r.add(capturingSCC, result.Warning, "the custom SCC %s is tried before %s, because %s", c.Name, usual, why)
		if finding.Evidence = taken; len(taken) == 0 {
			finding.Severity, finding.Evidence = result.Info, []string{"it takes no workload that was read, but would take those of any account that came to hold it"}
		} else if priority > 0 {
			finding.Evidence = append(finding.Evidence, "pin it on the workloads that are meant to have it, before removing the priority")
			finding.Commands = []string{quote.Command("oc", "patch", "scc", c.Name, "--type=merge", "-p", `{"priority":0}`)}
		}
	}
}

// checkDefaults compares the SCCs that OpenShift ships with what the cluster has.
// Their users and groups are reviewed as grants.
func (r *review) checkDefaults() {
	if r.Platform.BuiltInSCCs {
		r.audit.Problems = append(r.audit.Problems, result.Problem{
			Message: "the cluster's own SCCs were not read, so their edits, priorities, users and groups are not seen",
		})
	}
	severity := result.Warning
	if !slices.Contains(scc.Releases(), r.policy.Release()) { // it may have shipped so
		severity = result.Info
	}
	for _, original := range r.shipped().SCCs() {
		actual := r.policy.SCC(original.Name)
		if actual == nil {
			continue
		}
		want, have := settingsOf(original), settingsOf(actual)
		var evidence []string
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(have))))) {
			if want[key] != have[key] {
				evidence = append(evidence, fmt.Sprintf("%s is %s, and ships as %s", key, cmp.Or(have[key], "unset"), cmp.Or(want[key], "unset")))
			}
		}
		if len(evidence) > 0 {
			evidence = append(evidence, "an edit reaches every holder, the platform's pods included; put it in a custom SCC instead")
			r.add(editedDefault, severity, "the default SCC %s differs from OpenShift %s's", original.Name, r.policy.Release()).Evidence = evidence
		}
	}
}

// settingsOf returns an SCC's fields as JSON, with those that mean nothing left out.
func settingsOf(c *securityv1.SecurityContextConstraints) map[string]string {
	c = c.DeepCopy()
	c.TypeMeta, c.ObjectMeta, c.Users, c.Groups = metav1.TypeMeta{}, metav1.ObjectMeta{}, nil, nil
	// These came with later releases, and an upgraded cluster's create-only SCCs may lack them.
	c.Volumes = slices.DeleteFunc(c.Volumes, func(v securityv1.FSType) bool { return v == "csi" || v == "ephemeral" || v == "image" })
	slices.Sort(c.Volumes)
	slices.Sort(c.AllowedCapabilities)
	slices.Sort(c.RequiredDropCapabilities)
	if c.UserNamespaceLevel == securityv1.NamespaceLevelAllowHost {
		c.UserNamespaceLevel = ""
	}
	var fields map[string]json.RawMessage
	text, _ := json.Marshal(c) // the API's own types always marshal
	_ = json.Unmarshal(text, &fields)
	settings := map[string]string{}
	for key, value := range fields {
		if !slices.Contains([]string{"null", "[]", "0"}, string(value)) {
			settings[key] = string(value)
		}
	}
	return settings
}
