//go:build e2e

package cluster_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/recorded"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// liveSuite is a recorded suite of admission cases, stored in a server.
type liveSuite struct {
	*server
	recorded.Suite
	workloads map[workload.Key]*workload.Workload
	verdicts  map[workload.Key]recorded.Verdict
}

func TestRecordedSuite(t *testing.T) {
	t.Parallel()
	suites := recorded.Suites(t)
	l := storeSuite(t, suites[slices.IndexFunc(suites, func(s recorded.Suite) bool { return s.Name == "10-openshift-4.20" })])
	live := l.scan(t, "-A")
	if len(live.Results) != len(l.Verdicts) || live.Policy.Release != "4.20" {
		t.Fatalf("%d results on %s, want %d on 4.20", len(live.Results), live.Policy.Release, len(l.Verdicts))
	}
	t.Run("admission is as recorded", func(t *testing.T) {
		for _, r := range live.Results {
			if want := l.verdicts[keyOf(r)]; r.Admission.Admitted != want.Admitted || r.Admission.SCC != want.SCC {
				t.Errorf("%s gets %q, want %q", r.Title(), r.Admission.SCC, want.SCC)
			}
		}
	})
	t.Run("RBAC equals access reviews", func(t *testing.T) { l.compareRBAC(t, live) })
	t.Run("members learn the same grants", func(t *testing.T) { l.compareMembers(t, live) })
	t.Run("a snapshot equals the cluster", func(t *testing.T) {
		saved := l.write("saved.yaml", rig.Must(t, l.oc("sccfit", "snapshot")))
		for i, r := range l.scan(t, "-A", "--snapshot", saved).Results {
			got, _ := json.Marshal(r)
			if want, _ := json.Marshal(live.Results[i]); string(got) != string(want) {
				t.Errorf("%s:\n got %s\nwant %s", r.Title(), got, want)
			}
		}
	})
	t.Run("generated objects are accepted", func(t *testing.T) { l.applyGrants(t, live) })
	for _, level := range []string{"baseline", "restricted"} {
		t.Run("Pod Security at "+level, func(t *testing.T) { l.comparePodSecurity(t, level) })
	}
}

func keyOf(r result.Result) workload.Key { return workload.Key{Namespace: r.Namespace, Name: r.Name} }

func storeSuite(t *testing.T, suite recorded.Suite) *liveSuite {
	l := &liveSuite{server: startServer(t), Suite: suite, workloads: map[workload.Key]*workload.Workload{}, verdicts: map[workload.Key]recorded.Verdict{}}
	l.becomeOpenShift(suite.Defaults.Release())
	for _, verdict := range suite.Verdicts {
		l.verdicts[workload.Key{Namespace: verdict.Namespace, Name: verdict.Name}] = verdict
	}
	policy := suite.Inventory.Policy
	l.putAll(convert(l.server, "v1", "Namespace", policy.Namespaces...)...)
	l.putAll(l.namespace("elsewhere", 0)) // it has bindings that must grant nothing to the others
	for _, namespace := range policy.Namespaces {
		l.putAll(l.members(namespace.Name)...)
	}
	accounts := map[workload.Key]bool{}
	for _, w := range suite.Inventory.Workloads {
		l.workloads[workload.Key{Namespace: w.Namespace, Name: w.Name}] = w
		if key := (workload.Key{Namespace: w.Namespace, Name: scc.AccountName(&w.Template.Spec)}); !accounts[key] {
			accounts[key] = true
			l.putAll(l.account(key.Namespace, key.Name))
		}
	}
	var list unstructured.UnstructuredList
	check(t, list.UnmarshalJSON(suite.List))
	objects := convert(l.server, sccV1, "SecurityContextConstraints", policy.SCCs...)
	for i, item := range list.Items {
		if kind := item.GetKind(); kind != "Namespace" && kind != "SecurityContextConstraints" {
			objects = append(objects, &list.Items[i])
		}
	}
	l.putAll(objects...)
	return l
}

// scan runs the plugin on admission alone. Its gate may fail.
func (s *server) scan(t *testing.T, arguments ...string) *result.Report {
	t.Helper()
	outcome := rig.Run(t, s.oc(append([]string{"sccfit", "scan", "--no-images", "-o", "json"}, arguments...)...))
	report := &result.Report{}
	if err := json.Unmarshal([]byte(outcome.Stdout), report); err != nil || len(report.Problems) > 0 {
		t.Fatal(err, report.Problems, outcome.Stderr)
	}
	return report
}

// byRBAC leaves out an SCC's own users and groups, which no authorizer sees.
func byRBAC(c result.Candidate) bool {
	return slices.ContainsFunc(c.GrantedBy, func(via string) bool { return !strings.HasPrefix(via, "the SCC itself") })
}

func (s *server) mayUse(t *testing.T, namespace, account, name string) bool {
	review, err := s.collection("authorization.k8s.io/v1", "SubjectAccessReview", "").Create(t.Context(), s.parse(`
apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec:
  user: system:serviceaccount:%s:%s
  groups: [system:serviceaccounts, "system:serviceaccounts:%[1]s", system:authenticated]
  resourceAttributes: {namespace: %[1]s, verb: use, group: security.openshift.io, resource: securitycontextconstraints, name: %[3]s}
`, namespace, account, name), metav1.CreateOptions{})
	check(t, err)
	allowed, _, _ := unstructured.NestedBool(review.Object, "status", "allowed")
	return allowed
}

func (l *liveSuite) compareRBAC(t *testing.T, live *result.Report) {
	answers, allowed := map[[3]string]bool{}, 0
	for _, r := range live.Results {
		for _, c := range r.Admission.Candidates {
			question := [3]string{r.Namespace, r.Admission.ServiceAccount, c.SCC}
			if _, asked := answers[question]; !asked {
				if answers[question] = l.mayUse(t, r.Namespace, r.Admission.ServiceAccount, c.SCC); answers[question] {
					allowed++
				}
			}
			if byRBAC(c) != answers[question] {
				t.Errorf("%v: granted by %q, but the server says %t", question, c.GrantedBy, answers[question])
			}
		}
	}
	if t.Logf("%d access reviews, of which %d allow", len(answers), allowed); allowed == 0 || allowed == len(answers) {
		t.Error("the server gives only one answer")
	}
}

// compareMembers covers both ways to learn grants: a project's admin reviews access, and its editor asks as each account.
func (l *liveSuite) compareMembers(t *testing.T, live *result.Report) {
	granted := map[[3]string]bool{}
	for _, r := range live.Results {
		for _, c := range r.Admission.Candidates {
			granted[[3]string{r.Namespace, r.Name, c.SCC}] = byRBAC(c)
		}
	}
	seen := 0
	for i, namespace := range l.Inventory.Policy.Namespaces {
		user := []string{"owner", "editor"}[i%2]
		for _, r := range l.scan(t, "--context", user, "-n", namespace.Name).Results {
			seen++
			for _, c := range r.Admission.Candidates {
				if want := granted[[3]string{r.Namespace, r.Name, c.SCC}]; byRBAC(c) != want {
					t.Errorf("%s finds %s granted to %s by %q; a cluster admin finds %t", user, c.SCC, r.Title(), c.GrantedBy, want)
				}
			}
		}
	}
	if seen != len(live.Results) {
		t.Errorf("the members see %d workloads of %d", seen, len(live.Results))
	}
}

// applyGrants gives the server every generated object, in a dry run.
func (l *liveSuite) applyGrants(t *testing.T, live *result.Report) {
	strict := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	kinds := map[string]int{}
	for _, r := range live.Results {
		for _, remedy := range r.Remedies {
			if remedy.Grant == nil {
				continue
			}
			objects := remedy.Grant.Objects
			if remedy.Grant.Custom != nil {
				objects = append(objects, *remedy.Grant.Custom)
			}
			for _, o := range objects {
				parsed := l.parse("%s", o.YAML)
				_, err := l.collection(parsed.GetAPIVersion(), o.Kind, parsed.GetNamespace()).Create(t.Context(), parsed, strict)
				if kinds[o.Kind]++; err != nil || strings.Contains(o.YAML, ": null") { // which oc apply would strip
					t.Errorf("%v\n%s", err, o.YAML)
				}
			}
		}
	}
	if t.Logf("generated: %v", kinds); kinds["SecurityContextConstraints"] == 0 || kinds["RoleBinding"] == 0 {
		t.Error("the suite leads to no custom SCC, or to no binding")
	}
}

// comparePodSecurity gives the server each pod as OpenShift's own admission was recorded to leave it.
func (l *liveSuite) comparePodSecurity(t *testing.T, level string) {
	labels := fmt.Appendf(nil, `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":%q,"pod-security.kubernetes.io/enforce-version":"v1.33"}}}`, level)
	for _, namespace := range l.Inventory.Policy.Namespaces {
		_, err := l.collection("v1", "Namespace", "").Patch(t.Context(), namespace.Name, types.MergePatchType, labels, metav1.PatchOptions{})
		check(t, err)
	}
	compared, refused := 0, 0
	for _, r := range l.scan(t, "-A").Results {
		if !l.verdicts[keyOf(r)].Admitted {
			continue
		}
		_, err := l.collection("v1", "Pod", r.Namespace).Create(t.Context(), l.admittedPod(keyOf(r)), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		i := slices.IndexFunc(r.Findings, func(f result.Finding) bool { return f.Rule == "pod-security" })
		switch compared++; {
		case err != nil && !apierrors.IsForbidden(err):
			t.Errorf("%s: %v", r.Title(), err)
		case (err != nil) != (i >= 0) || (err != nil) != (r.Verdict == result.Rejected):
			t.Errorf("%s is %s, and the server says: %v", r.Title(), r.Verdict, err)
		case err != nil:
			refused++
			for _, evidence := range r.Findings[i].Evidence {
				if reason, _, _ := strings.Cut(evidence, ": "); !strings.Contains(err.Error(), reason) {
					t.Errorf("%s is refused for %q, and the server says: %v", r.Title(), reason, err)
				}
			}
		}
	}
	if t.Logf("%d pods, of which %d are refused", compared, refused); refused == 0 || refused == compared {
		t.Error("the server gives only one answer")
	}
}

func (l *liveSuite) admittedPod(key workload.Key) *object {
	template, verdict := l.workloads[key].Template.DeepCopy(), l.verdicts[key]
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: key.Name + "-", Annotations: template.Annotations}, Spec: template.Spec}
	pod.Spec.SecurityContext = &verdict.PodSecurityContext
	for _, c := range facts.Containers(&pod.Spec) {
		c.SecurityContext = new(verdict.ContainerSecurityContexts[c.Name])
	}
	return convert(l.server, "v1", "Pod", pod)[0]
}
