package remedy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

const hostPID = "hostPID: true"

// chosen returns the remedy that fix would take for a pod, and all of them.
func chosen(t *testing.T, c testpod.Case, options Options) (*result.Remedy, []result.Remedy) {
	t.Helper()
	remedies, failures := search(t, c, options)
	remedy := result.Choose(remedies, options.Want)
	if remedy == nil {
		t.Fatalf("nothing is chosen among %+v; failures %q", remedies, failures)
	}
	return remedy, remedies
}

func mentions(t *testing.T, texts []string, parts ...string) {
	t.Helper()
	all := strings.Join(texts, "\n")
	for _, part := range parts {
		if sought, absent := strings.CutPrefix(part, "!"); strings.Contains(all, sought) == absent {
			t.Errorf("want %q in:\n%s", part, all)
		}
	}
}

func actionsOf(remedy *result.Remedy) (texts []string) {
	for _, action := range remedy.Actions {
		texts = append(texts, fmt.Sprintf("%s, %s: %s", action.Stage, action.Who, action.Do))
	}
	return texts
}

func binding(role, account string) string {
	return fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: %q}, subjects: [%s]}
`, role, account)
}

func neighbour(account string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {name: other}, spec: {serviceAccountName: " + account + ", containers: [{name: c, image: c}]}}\n"
}

func TestWhoseAccountIsGranted(t *testing.T) {
	const (
		shop  = hostPID + ", serviceAccountName: shop"
		bare  = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop, annotations: {meta.helm.sh/release-name: shop}}}\n"
		cloud = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop, annotations: {iam.gke.io/gcp-service-account: shop}}}\n"
		token = ", volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t, audience: sts}}]}}]"
	)
	tests := []struct{ name, spec, objects, want string }{
		{"default is replaced", hostPID, "", "app-sccfit"},
		{"a grant of another SCC does not hold it", hostPID, testpod.Grant("anyuid"), "app-sccfit"},
		{"default with a role stays", hostPID, binding("view", "{kind: ServiceAccount, name: default}"), "default"},
		{"a shared account with nothing is replaced", shop, bare + neighbour("shop"), "app-sccfit"},
		{"a role keeps it", shop, bare + neighbour("shop") + binding("view", "{kind: User, name: 'system:serviceaccount:project:shop'}"), "shop"},
		{"a cloud identity keeps it", shop, cloud + neighbour("shop"), "shop"},
		{"a token for outside keeps it", shop + token, bare + neighbour("shop"), "shop"},
		{"one that was not read stays", shop, neighbour("shop"), "shop"},
		{"a name that a binding mentions is avoided", hostPID, binding("admin", "{kind: ServiceAccount, name: app-sccfit}"), "app-sccfit-2"},
		{"and one that an SCC mentions", hostPID,
			"{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {name: own}, users: ['system:serviceaccount:project:app-sccfit'], " +
				"runAsUser: {type: RunAsAny}, seLinuxContext: {type: RunAsAny}}", "app-sccfit-2"},
	}
	for _, tt := range tests {
		if remedy, _ := chosen(t, testpod.Case{Spec: tt.spec, Objects: tt.objects}, Options{}); remedy.Grant.ServiceAccount != tt.want {
			t.Errorf("%s: the grant goes to %s, want %s", tt.name, remedy.Grant.ServiceAccount, tt.want)
		}
	}
	remedy, _ := chosen(t, testpod.Case{Spec: shop, Objects: cloud + neighbour("shop")}, Options{})
	mentions(t, remedy.Grant.Justification, "also to Pod/other", "iam.gke.io/gcp-service-account", "!alone")
}

func TestAGrantThatMovesAnotherPodIsChosenOnlyByName(t *testing.T) {
	pod := testpod.Case{User: "root", Script: `[ "$(id -u)" = 0 ] || exit 1`, Spec: "serviceAccountName: shop", Objects: neighbour("shop")}
	remedy, _ := chosen(t, pod, Options{Want: idAnyUID})
	if !slices.ContainsFunc(remedy.Harms, func(h result.Harm) bool { return h.Kind == result.OthersChange }) {
		t.Errorf("anyuid takes Pod/other, and its harms are %+v", remedy.Harms)
	}
}

func TestAnSCCIsNamedAfterItsSettings(t *testing.T) {
	custom := func(c testpod.Case) *result.Grant {
		remedy, _ := chosen(t, c, Options{Want: idCustom})
		return remedy.Grant
	}
	one := custom(testpod.Case{Container: "securityContext: {capabilities: {add: [SYS_TIME, NET_RAW]}}"})
	same := testpod.Case{Spec: "serviceAccountName: other", Container: "securityContext: {capabilities: {add: [NET_RAW, SYS_TIME]}}"}
	if got := custom(same).Custom; *got != *one.Custom {
		t.Errorf("the same needs give\n%s\nand\n%s", got.YAML, one.Custom.YAML)
	}
	if other := custom(testpod.Case{Spec: hostPID}); other.SCC == one.SCC {
		t.Errorf("different SCCs are both named %s", one.SCC)
	}
	same.Objects = one.Custom.YAML
	if again := custom(same); again.SCC != one.SCC || again.Custom != nil {
		t.Errorf("%s is in the scan, and the grant is %+v", one.SCC, again)
	}
	same.Objects = strings.Replace(one.Custom.YAML, "allowHostPID: false", "allowHostPID: true", 1)
	if beside := custom(same); beside.SCC == one.SCC {
		t.Errorf("an edited %s is taken for the generated one", one.SCC)
	}
}

func TestAJustificationOwnsUp(t *testing.T) {
	remedy, _ := chosen(t, testpod.Case{Spec: "securityContext: {runAsUser: 1000}", Script: "true"}, Options{Want: idNonRoot})
	mentions(t, remedy.Grant.Justification, "Declined, with no grant: remove runAsUser", "1000190000-1000199999 is assumed", "! needs ")
	mentions(t, actionsOf(remedy), "grant, cluster-admin: create the RoleBinding")

	const own = "{apiVersion: v1, kind: Namespace, metadata: {name: project, annotations: {openshift.io/sa.scc.uid-range: 5000/10, openshift.io/sa.scc.mcs: 's0:c1,c2'}}}"
	remedy, _ = chosen(t, testpod.Case{Spec: "securityContext: {runAsUser: 500}", Script: `[ "$(id -u)" = 500 ] || exit 1`, Objects: own}, Options{})
	mentions(t, remedy.Grant.Justification, "Pod/app needs nonroot-v2", "!Declined", "!assumed")
}

func TestAGrantKeepsTheNamespacesWarnings(t *testing.T) {
	remedy, _ := chosen(t, testpod.Case{Spec: hostPID}, Options{})
	mentions(t, actionsOf(remedy), "pod-security.kubernetes.io/warn=restricted")
}

func TestARootAgentStaysRoot(t *testing.T) {
	agent := func(path, mount string) testpod.Case {
		return testpod.Case{User: "root", Script: "true", Spec: "volumes: [{name: v, hostPath: {" + path + "}}]", Container: "volumeMounts: [{name: v, mountPath: /v, " + mount + "}]"}
	}
	remedy, _ := chosen(t, agent("path: /run/agent, type: DirectoryOrCreate", ""), Options{})
	mentions(t, append(actionsOf(remedy), remedy.ID), idCustomRoot, "label /run/agent container_file_t")
	remedy, _ = chosen(t, agent("path: /var/log/pods", "readOnly: true"), Options{})
	mentions(t, []string{remedy.ID, remedy.Grant.Custom.YAML}, idCustomRoot, "type: container_logreader_t")
	if remedy, _ = chosen(t, agent("path: /etc/localtime", ""), Options{}); remedy.ID != idCustom {
		t.Errorf("a time zone needs no root, and gets %s", remedy.ID)
	}
}

func TestNoUserNamespaceOnSharedStorage(t *testing.T) {
	for claim, want := range map[string]string{
		"storageClassName: disk":                               idUserNamespace,
		"storageClassName: filer":                              idNonRoot,
		"volumeName: export":                                   idNonRoot,
		"storageClassName: disk, accessModes: [ReadWriteMany]": idNonRoot,
	} {
		remedy, _ := chosen(t, testpod.Case{
			Release: "4.20", Script: `[ "$(id -u)" = 1500 ] || exit 1`, Container: "volumeMounts: [{name: data, mountPath: /data}]",
			Spec: "securityContext: {runAsUser: 1500}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
			Objects: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {" + claim + `}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: ebs.csi.aws.com}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: filer}, provisioner: nfs.csi.k8s.io}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: export}, spec: {nfs: {server: s, path: /}}}`,
		}, Options{})
		if remedy.ID != want {
			t.Errorf("with %s the remedy is %s, want %s", claim, remedy.ID, want)
		}
	}
}
