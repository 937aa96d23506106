package inject

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

const (
	vaultPrefix = "vault.hashicorp.com/"
	// VaultSetsContext is the annotation that, if it is false, leaves the agent's security context to admission.
	VaultSetsContext = vaultPrefix + "agent-set-security-context"

	vaultUID, vaultGID = 100, 1000
)

func vaultFlag(pod *corev1.PodTemplateSpec, name string, unset bool) bool {
	if value, err := strconv.ParseBool(pod.Annotations[vaultPrefix+name]); err == nil {
		return value
	}
	return unset
}

func vaultAsked(pod *corev1.PodTemplateSpec, _ metav1.ObjectMeta) bool {
	return vaultFlag(pod, "agent-inject", false) && pod.Annotations[vaultPrefix+"agent-inject-status"] != "injected"
}

func vaultCustom(pod *corev1.PodTemplateSpec) bool {
	return strings.Contains(pod.Annotations[vaultPrefix+"agent-json-patch"]+pod.Annotations[vaultPrefix+"agent-init-json-patch"], "securityContext")
}

func vaultContainers(i Injector, pod *corev1.PodTemplateSpec, _ scc.Allocation) (all []corev1.Container, _ error) {
	user, group := number(pod.Annotations[vaultPrefix+"agent-run-as-user"]), number(pod.Annotations[vaultPrefix+"agent-run-as-group"])
	namesIDs := user != nil || group != nil || metav1.HasAnnotation(pod.ObjectMeta, vaultPrefix+"agent-run-as-same-user")
	if vaultFlag(pod, "agent-run-as-same-user", false) && len(pod.Spec.Containers) > 0 {
		first := pod.Spec.Containers[0].SecurityContext
		if first == nil || first.RunAsUser == nil || *first.RunAsUser == 0 {
			return nil, errors.New("agent-run-as-same-user has Vault's injector refuse a pod whose first container has no runAsUser of its own, or is root")
		}
		user = first.RunAsUser
	}
	user, group = cmp.Or(user, i.UID, new(int64(vaultUID))), cmp.Or(group, new(int64(vaultGID)))
	add := func(name string) {
		agent := confined(name, *user, group)
		if agent.SecurityContext.RunAsNonRoot = new(*user != 0 && *group != 0); !vaultFlag(pod, "agent-set-security-context", i.SetsIDs != No || namesIDs) {
			agent.SecurityContext = nil
		}
		all = append(all, agent)
	}
	if vaultFlag(pod, "agent-pre-populate", true) {
		add("vault-agent-init")
	}
	if !vaultFlag(pod, "agent-pre-populate-only", false) {
		add("vault-agent")
	}
	return all, nil
}

// Directories returns those that the injector mounts in the pod's own containers, and fills.
func (i Injector) Directories(pod *corev1.PodTemplateSpec) []string {
	if i.Name != Vault {
		return nil
	}
	const key = vaultPrefix + "secret-volume-path"
	dirs := map[string]bool{cmp.Or(pod.Annotations[key], "/vault/secrets"): true}
	for name, dir := range pod.Annotations {
		if strings.HasPrefix(name, key+"-") {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}
