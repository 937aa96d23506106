package scan

import (
	"cmp"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// pipelineSCCAnnotation, on a namespace, has OpenShift Pipelines grant its account another SCC there.
const pipelineSCCAnnotation = "operator.tekton.dev/scc"

// withoutPipelineAccount matches the namespaces that OpenShift Pipelines leaves alone.
var withoutPipelineAccount = lazy.Regexp(`^(openshift|kube)-|^(open-cluster-management-agent(-addon)?|dedicated-admin)$`)

// withPipelines adds what OpenShift Pipelines sets up in each project that has a Tekton pod, unless the policy has it already.
func withPipelines(policy *scc.Policy, workloads []*workload.Workload) *scc.Policy {
	const sccBinding = "pipelines-scc-rolebinding"
	var added scc.Objects
	done := map[string]bool{}
	for _, w := range workloads {
		namespace := w.Namespace
		// Tasks are kept in openshift-pipelines for all projects, and do not run there.
		ignored := withoutPipelineAccount.MatchString(namespace) && namespace != "openshift-pipelines"
		if w.Controller.Name != workload.Tekton || done[namespace] || ignored || policy.RoleBinding(namespace, sccBinding) != nil {
			continue
		}
		done[namespace] = true
		name := workload.PipelineSCC
		if project := policy.Namespace(namespace); project != nil {
			name = cmp.Or(project.Annotations[pipelineSCCAnnotation], name)
		}
		bind := func(binding, kind, role string) rbacv1.RoleBinding {
			return rbacv1.RoleBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: binding}, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: workload.PipelineAccount}},
			}
		}
		role := rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "pipelines-scc-role"}, Rules: []rbacv1.PolicyRule{scc.UseRule(name)}}
		added.Roles = append(added.Roles, role)
		added.RoleBindings = append(added.RoleBindings, bind(sccBinding, "Role", role.Name), bind("openshift-pipelines-edit", "ClusterRole", "edit"))
	}
	if len(done) == 0 {
		return policy
	}
	return withPipelinesSCC(policy).With(added)
}

func withPipelinesSCC(policy *scc.Policy) *scc.Policy {
	if policy.SCC(workload.PipelineSCC) != nil {
		return policy
	}
	return policy.With(scc.Objects{SCCs: []securityv1.SecurityContextConstraints{{
		ObjectMeta:               metav1.ObjectMeta{Name: workload.PipelineSCC},
		Priority:                 new(int32(10)),
		AllowPrivilegeEscalation: new(false),
		AllowedCapabilities:      []corev1.Capability{"SETFCAP"},
		RequiredDropCapabilities: []corev1.Capability{"MKNOD"},
		RunAsUser:                securityv1.RunAsUserStrategyOptions{Type: securityv1.RunAsUserStrategyRunAsAny},
		SELinuxContext:           securityv1.SELinuxContextStrategyOptions{Type: securityv1.SELinuxStrategyMustRunAs},
		FSGroup:                  securityv1.FSGroupStrategyOptions{Type: securityv1.FSGroupStrategyMustRunAs},
		SupplementalGroups:       securityv1.SupplementalGroupsStrategyOptions{Type: securityv1.SupplementalGroupsStrategyRunAsAny},
		Volumes:                  []securityv1.FSType{"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret"},
	}}})
}

// asItIsRun gives a Task or a template the account of its runs, if its own would be refused and no run uses that.
func asItIsRun(w *workload.Workload, policy *scc.Policy) {
	if account := w.Controller.RunAccount; account != "" && !policy.Admit(facts.Request(w)).Admitted {
		w.Template.Spec.ServiceAccountName = account
		w.Controller.NoGrant = "it is judged as the account " + account + ", which its runs name, so a grant belongs with those"
	}
}
