package remedy

import (
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

const sharedAccount = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}\n"

func TestAnUnknownNamespaceMayBeAny(t *testing.T) {
	for objects, want := range map[string]string{
		binding("edit", "{kind: ServiceAccount, name: default, namespace: shop}"):                                                "default",
		binding("edit", "{kind: User, name: 'system:serviceaccount:shop:default'}"):                                              "default",
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop, annotations: {example.com/role: r}}}": "default",
		binding("system:openshift:scc:anyuid", "{kind: ServiceAccount, name: default, namespace: shop}"):                         "app-sccfit",
		binding("edit", "{kind: ServiceAccount, name: other, namespace: shop}"):                                                  "app-sccfit",
		binding("admin", "{kind: ServiceAccount, name: app-sccfit, namespace: shop}"):                                            "app-sccfit-2",
	} {
		if remedy, _ := chosen(t, testpod.Case{Spec: hostPID, Objects: objects}, Options{}); remedy.Grant.ServiceAccount != want {
			t.Errorf("the grant goes to %s, want %s, beside %s", remedy.Grant.ServiceAccount, want, objects)
		}
	}
}

func TestAnAccountThatAnotherObjectNamesIsKept(t *testing.T) {
	for spec, want := range map[string]string{
		"principals: [cluster.local/ns/shop/sa/web]":                           "web",
		"id: 'spiffe://example.org/ns/*/sa/web'":                               "web",
		`trust: '{"sub": "system:serviceaccount:shop:web"}'`:                   "web",
		"member: 'serviceAccount:p.svc.id.goog[shop/web]'":                     "web",
		"identities: [web.shop.serviceaccount.identity.linkerd.cluster.local]": "web",
		"identityRefs: [{kind: ServiceAccount, name: web}]":                    "web",
		"serviceAccounts: [shop/web]":                                          "web",
		"source: {serviceAccounts: {names: [web]}}":                            "web",
		"matchLabels: {io.cilium.k8s.policy.serviceaccount: web}":              "web",
		"bound_service_account_names: [api, web]":                              "web",
		"serviceAccountRef: {name: web}":                                       "web",
		"principals: [cluster.local/ns/shop/sa/web-admin]":                     "app-sccfit",
		"selector: {app: web}, service: web":                                   "app-sccfit",
		"containers: [], serviceAccountName: web":                              "app-sccfit",
		"principals: [cluster.local/ns/shop/sa/app-sccfit]":                    "app-sccfit-2",
	} {
		policy := "---\n{apiVersion: example.com/v1, kind: AccessPolicy, metadata: {name: p}, spec: {" + spec + "}}"
		remedy, _ := chosen(t, testpod.Case{Spec: hostPID + ", serviceAccountName: web", Objects: sharedAccount + neighbour("web") + policy}, Options{})
		if remedy.Grant.ServiceAccount != want {
			t.Errorf("with %s the grant goes to %s, want %s", spec, remedy.Grant.ServiceAccount, want)
		} else if want == "web" {
			mentions(t, remedy.Grant.Justification, "AccessPolicy/p")
		}
	}
}

func TestNoCommandNamesAMadeUpNamespace(t *testing.T) {
	const subjects = "{kind: ServiceAccount, name: default, namespace: project}, {kind: User, name: ann}"
	for _, pod := range []testpod.Case{
		{Spec: hostPID},
		{User: "root", Script: "true", Objects: binding("system:openshift:scc:anyuid", subjects)},
	} {
		remedy, _ := chosen(t, pod, Options{})
		commands := actionsOf(remedy)
		for _, action := range remedy.Actions {
			commands = append(commands, action.Undo)
		}
		if remedy.Grant != nil {
			commands = append(commands, remedy.Grant.Commands...)
		}
		mentions(t, commands, "-n NAMESPACE", "!-n project", "!namespace project", "!:project:")
	}
}
