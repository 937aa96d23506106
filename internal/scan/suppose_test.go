package scan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// plain takes what it is given; fixed asks for UID 1001; both may use two SCCs through one Role.
const supposedProject = `
{apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: c, image: i}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: fixed}, spec: {serviceAccountName: fixed, securityContext: {runAsUser: 1001}, containers: [{name: c, image: i}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: both, namespace: other}, spec: {securityContext: {runAsUser: 1001}, containers: [{name: c, image: i}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: two, namespace: other}
rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use], resourceNames: [anyuid, nonroot-v2]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: two, namespace: other}
roleRef: {kind: Role, name: two}
subjects: [{kind: ServiceAccount, name: default}]
`

func loadSupposedProject(t *testing.T) *scan.Scan {
	t.Helper()
	s, err := scan.Load(t.Context(), scan.Config{
		Targets: []string{source.Stdin}, Files: source.Options{Stdin: strings.NewReader(supposedProject)}, NoImages: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func standings(s *scan.Scan) string {
	var each []string
	for _, subject := range s.Subjects {
		text := "rejected"
		if judged, _ := subject.Verdict(); judged.Admission.Admitted {
			text = judged.Admission.SCC + " as " + report.Identity(judged.Containers[0])
		}
		each = append(each, strings.ReplaceAll(text, "its image's user", "image"))
	}
	return strings.Join(each, ", ")
}

func TestSuppose(t *testing.T) {
	const really = "restricted-v2 as 1000190000:0, rejected, anyuid as 1001"
	toFixed := scan.WhatIfGranted{SCC: "nonroot-v2", Namespace: "project", Account: "fixed"}
	toProject := scan.WhatIfGranted{SCC: "anyuid", Namespace: "project"}
	for _, test := range []struct {
		name    string
		changes []scan.WhatIf
		want    string
	}{
		{"one account", []scan.WhatIf{toFixed}, "restricted-v2 as 1000190000:0, nonroot-v2 as 1001, anyuid as 1001"},
		{"a project", []scan.WhatIf{toProject}, "anyuid as image, anyuid as 1001, anyuid as 1001"},
		{"everyone", []scan.WhatIf{scan.WhatIfGranted{SCC: "anyuid"}}, "anyuid as image, anyuid as 1001, anyuid as 1001"},
		{"revoking spares the role's other SCC", []scan.WhatIf{scan.WhatIfRevoked{SCC: "anyuid"}}, "restricted-v2 as 1000190000:0, rejected, nonroot-v2 as 1001"},
		{"revoking a default grant", []scan.WhatIf{scan.WhatIfRevoked{SCC: "restricted-v2"}}, "rejected, rejected, anyuid as 1001"},
		{"revoking a supposed grant", []scan.WhatIf{toFixed, scan.WhatIfRevoked{SCC: "nonroot-v2"}}, really},
		{"priority", []scan.WhatIf{scan.WhatIfPriority{SCC: "nonroot-v2", Priority: 11}}, "restricted-v2 as 1000190000:0, rejected, nonroot-v2 as 1001"},
		{"an SCC that nobody has", []scan.WhatIf{scan.WhatIfPriority{SCC: "none", Priority: 11}}, really},
		{"range", []scan.WhatIf{scan.WhatIfRange{Namespace: "project", UIDs: scc.Range{Min: 1000, Max: 1999}}}, "restricted-v2 as 1000, restricted-v2 as 1001, anyuid as 1001"},
		{"a release keeps earlier changes", []scan.WhatIf{toFixed, scan.WhatIfRelease{Major: 4, Minor: 12}}, "restricted-v2 as 1000190000:0, nonroot-v2 as 1001, anyuid as 1001"},
	} {
		t.Run(test.name, func(t *testing.T) {
			base := loadSupposedProject(t)
			s := base
			for _, change := range test.changes {
				var err error
				if s, err = s.Suppose(change); err != nil {
					t.Fatal(err)
				}
			}
			if got := standings(s); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			if got := standings(base); got != really {
				t.Errorf("the original scan became %s", got)
			}
			if note := (result.Note{Message: "judged as if " + test.changes[0].String()}); !slices.Contains(s.Report(nil).Notes, note) {
				t.Errorf("the report lacks the note %q", note.Message)
			}
		})
	}
}

func TestSupposeReleaseOfRealCluster(t *testing.T) {
	s := loadSupposedProject(t)
	s.Platform.Source = "cluster.json"
	own := s.Platform.Objects.SCCs[0].DeepCopy()
	own.Name = "own"
	s.Platform.Objects.SCCs = append(s.Platform.Objects.SCCs, *own)
	for _, step := range []struct {
		minor int
		hasV3 bool
	}{{16, false}, {21, true}} {
		var err error
		if s, err = s.Suppose(scan.WhatIfRelease{Major: 4, Minor: step.minor}); err != nil {
			t.Fatal(err)
		}
		inputs := s.Subjects[0].Inputs
		if hasV3 := inputs.Policy.SCC("restricted-v3") != nil; hasV3 != step.hasV3 || inputs.Policy.SCC("own") == nil || inputs.ReleaseAssumed {
			t.Errorf("4.%d: restricted-v3 %v, its own SCC %v, assumed %v", step.minor, hasV3, inputs.Policy.SCC("own") != nil, inputs.ReleaseAssumed)
		}
	}
}
