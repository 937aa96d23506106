package source

import (
	"fmt"
	"testing"
)

func TestWhatIsCreatedTooLate(t *testing.T) {
	const (
		pre  = "helm.sh/hook: pre-install"
		post = "helm.sh/hook: post-install"
		wave = "argocd.argoproj.io/sync-wave: "
	)
	for _, test := range []struct {
		kind, own, binding string
		late               bool
	}{
		{"Job", "", "", false},
		{"Job", pre, "", true},
		{"Deployment", pre, "", false}, // Helm does not wait for it
		{"Job", "helm.sh/hook: pre-upgrade", "", false},
		{"Job", "helm.sh/hook: post-delete", "", true},
		{"Job", post, "", false},
		{"Job", pre, pre + ", helm.sh/hook-weight: '-1'", false},
		{"Job", pre, pre + ", helm.sh/hook-weight: '1'", true},
		{"Job", pre, pre, true}, // z sorts after the Job's name
		{"Job", pre, post, true},
		{"Job", post, pre, false},
		{"Job", post, pre + ", helm.sh/hook-delete-policy: hook-succeeded", true},
		{"Job", "argocd.argoproj.io/hook: PreSync", "", true},
		{"Job", "argocd.argoproj.io/hook: PreSync", "argocd.argoproj.io/hook: PreSync", false},
		{"Job", "argocd.argoproj.io/hook: PostSync", wave + "'9'", false},
		{"Deployment", wave + "'-1'", "", true},
		{"Deployment", "", wave + "'1'", true},
		{"Deployment", wave + "'1'", wave + "'1'", false},
	} {
		group := map[string]string{"Job": "batch", "Deployment": "apps"}[test.kind]
		inv := loadText(fmt.Sprintf(`{apiVersion: %s/v1, kind: %s, metadata: {name: m, annotations: {%s}}, spec: {template: {spec: {containers: [{name: a, image: a}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: z, annotations: {%s}}}`, group, test.kind, test.own, test.binding))
		late, before := inv.Scopes()[0].Late(inv.Workloads[0])
		if len(late) > 0 != test.late || len(before.RoleBindings) > 0 {
			t.Errorf("%+v: got %v, after %v", test, late, before.RoleBindings)
		}
	}
}
