package scan

import (
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// WhatIf is a change to the cluster that is only supposed.
type WhatIf interface {
	// String completes "what if ...".
	fmt.Stringer
	// edit returns the objects that bring the change about for these workloads.
	edit(policy *scc.Policy, workloads []*workload.Workload) scc.Objects
}

// Suppose returns the scan as it would be after a change, on top of those that it
// supposes already. The two have the same workloads in the same order, and share their images.
func (s *Scan) Suppose(change WhatIf) (*Scan, error) {
	next := *s
	next.Supposed = append(slices.Clip(s.Supposed), change)
	release, ok := change.(WhatIfRelease)
	if !ok {
		next.Subjects = edited(s.Subjects, change)
		return &next, nil
	}
	next.Platform = s.Platform.at(scc.Release(release))
	next.folders = nil
	for _, part := range s.folders {
		next.folders = append(next.folders, &Scan{Config: part.Config, Platform: part.Platform.at(scc.Release(release))})
	}
	if err := next.bind(); err != nil {
		return nil, err
	}
	for _, earlier := range s.Supposed {
		next.Subjects = edited(next.Subjects, earlier)
	}
	return &next, nil
}

// edited returns the subjects with a change made to each of their policies.
func edited(subjects []Subject, change WhatIf) []Subject {
	under := map[*scc.Policy][]*workload.Workload{}
	for _, subject := range subjects {
		under[subject.Inputs.Policy] = append(under[subject.Inputs.Policy], subject.Workload)
	}
	changed := map[*scc.Policy]*scc.Policy{}
	for policy, workloads := range under {
		changed[policy] = policy.With(change.edit(policy, workloads))
	}
	subjects = slices.Clone(subjects)
	for i := range subjects {
		subjects[i].Inputs.Policy, subjects[i].supposed = changed[subjects[i].Inputs.Policy], true
	}
	return subjects
}

// suppositions are the notes that keep a report from passing for the real thing.
func (s *Scan) suppositions() []result.Note {
	var notes []result.Note
	if name := s.Config.SCC; name != "" {
		notes = append(notes, result.Note{Message: fmt.Sprintf("judged as if %s were granted to every workload, and pinned", name)})
	}
	for _, change := range s.Supposed {
		notes = append(notes, result.Note{Message: "judged as if " + change.String()})
	}
	return notes
}

// supposeGranted returns the policy and workloads as they would be if every
// service account might use the SCC, and every pod were pinned to it.
func supposeGranted(name string, policy *scc.Policy, workloads []*workload.Workload) (*scc.Policy, []*workload.Workload, error) {
	known := policy.SCC(name)
	if known == nil {
		var names []string
		for _, c := range policy.SCCs() {
			names = append(names, c.Name)
		}
		return nil, nil, fmt.Errorf("--scc %s: OpenShift %s has no such SCC; it has %s", name, policy.Release(), strings.Join(names, ", "))
	}
	granted := known.DeepCopy()
	granted.Groups = append(granted.Groups, "system:serviceaccounts")

	pinned := make([]*workload.Workload, len(workloads))
	for i, w := range workloads {
		pinned[i] = new(*w)
		pinned[i].Template = *w.Template.DeepCopy()
		metav1.SetMetaDataAnnotation(&pinned[i].Template.ObjectMeta, securityv1.RequiredSCCAnnotation, name)
	}
	return policy.With(scc.Objects{SCCs: []securityv1.SecurityContextConstraints{*granted}}), pinned, nil
}
