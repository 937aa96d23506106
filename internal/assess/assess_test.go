package assess

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

func TestVerdictsAndRules(t *testing.T) {
	const (
		pinned    = "securityContext: {runAsNonRoot: true}"
		configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {DIR: /srv, run.sh: 'touch /srv/x'}}"
		claim     = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		onData    = "volumeMounts: [{name: data, mountPath: /data}]"
	)
	type pod = testpod.Case
	tests := []struct {
		name string
		pod
		verdict result.Verdict
		rules   string // all that are found, but user-overridden
	}{
		{"nothing asked", pod{}, result.Admitted, ""},
		{"a harmless script", pod{Script: "touch /tmp/x"}, result.Ready, ""},
		{"a fixed UID", pod{Spec: "securityContext: {runAsUser: 999}"}, result.Rejected, "fixed-id"},
		{"the node", pod{Spec: "hostPID: true", Container: "securityContext: {capabilities: {add: [SYS_TIME]}}"}, result.Rejected, "host-access added-capability"},
		{"escalation", pod{Container: "securityContext: {allowPrivilegeEscalation: true}"}, result.Rejected, "forbidden-setting"},
		{"a range without a level", pod{Objects: "{apiVersion: v1, kind: Namespace, metadata: {name: project, annotations: {openshift.io/sa.scc.uid-range: 5000/10}}}"},
			result.Rejected, "no-usable-scc"},
		{"Windows", pod{Spec: "os: {name: windows}"}, result.Admitted, "scc-skipped"},
		{"anyuid takes over", pod{Objects: testpod.Grant("anyuid")}, result.Admitted, "unexpected-scc"},
		{"nonroot-v2 alone", pod{Objects: testpod.Grant("nonroot-v2")}, result.Admitted, "idle-grant"},
		{"a host path", pod{Spec: "volumes: [{name: data, hostPath: {path: /var/log}}]", Container: onData, Objects: testpod.Grant("hostaccess")},
			result.Admitted, "host-path-label"},
		{"a user namespace with no UID", pod{Release: "4.20", Spec: "hostUsers: false"}, result.Fails, "user-namespace-range"},
		{"a named USER under runAsNonRoot", pod{Spec: pinned, Objects: testpod.Grant("anyuid"), Script: "true"}, result.Fails, "run-as-non-root unexpected-scc"},
		{"the same with an assigned UID", pod{Spec: pinned, Script: "true"}, result.Ready, ""},
		{"a USER that is nobody", pod{User: "ghost", Objects: testpod.Grant("anyuid"), Script: "true"}, result.Fails, "unknown-user unexpected-scc"},
		{"runAsGroup", pod{Spec: "securityContext: {runAsGroup: 7}", Script: "touch /srv/x", Files: "dir /srv 0775"}, result.Fails, "unwritable-path lost-group-0"},
		{"HOME", pod{Script: `touch "$HOME/.rc"`}, result.Fails, "unwritable-home"},
		{"a read-only root", pod{Container: "securityContext: {readOnlyRootFilesystem: true}", Script: "touch /tmp/x"}, result.Fails, "read-only-path"},
		{"a closed file", pod{Script: "cat /key", Files: "file /key 0600"}, result.Fails, "unreadable-path"},
		{"a closed program", pod{Script: "/tool", Files: "program /tool 0700"}, result.Fails, "not-executable"},
		{"a file capability", pod{Script: "/tool", Files: "program /tool caps=NET_RAW"}, result.Fails, "file-capability"},
		{"no such command", pod{Container: "command: [/nothing]", Script: "true"}, result.Fails, "missing-program"},
		{"root's habits", pod{Script: "useradd bob\nchown app /tmp\nchmod 700 /tmp\ngosu app id"}, result.Fails, "ownership-change not-owner user-switch account-setup"},
		{"a variable from a ConfigMap", pod{Container: "envFrom: [{configMapRef: {name: c}}]", Objects: configMap, Script: `touch "${DIR:-/tmp}/x"`, Files: "dir /srv"},
			result.Fails, "unwritable-path"},
		{"a script from a ConfigMap", pod{
			Spec: "volumes: [{name: data, configMap: {name: c}}]", Container: onData, Objects: configMap, Script: ". /data/run.sh", Files: "dir /srv",
		}, result.Fails, "unwritable-path"},
		{"a claim with the assigned fsGroup", pod{Spec: claim, Container: onData, Script: "touch /data/x"}, result.Ready, ""},
		{"a claim with none", pod{Spec: claim, Container: onData, Objects: testpod.Grant("anyuid"), Script: "touch /data/x"}, result.AtRisk, "unwritable-path unexpected-scc"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			judged := Judge(tt.Facts(t))
			var rules []string
			for _, finding := range judged.Findings {
				if finding.Rule != "user-overridden" {
					rules = append(rules, finding.Rule)
				}
			}
			if got := strings.Join(slices.Compact(rules), " "); judged.Verdict != tt.verdict || got != tt.rules {
				t.Errorf("got %s by %q, want %s by %q\n%+v", judged.Verdict, got, tt.verdict, tt.rules, judged.Findings)
			}
		})
	}
}

func TestPrivilegeGoesByThePod(t *testing.T) {
	privileged := testpod.Grant("privileged")
	tests := map[result.Privilege][]testpod.Case{
		result.Restricted: {
			{Objects: privileged}, // restricted-v2 still wins
			{Container: "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}"},
			{Release: "4.20", Spec: "hostUsers: false, securityContext: {runAsUser: 1500}"},
		},
		result.NonRoot: {
			{Spec: "securityContext: {runAsUser: 999}"},
			{Container: "securityContext: {capabilities: {add: [IPC_LOCK]}}"},
			{Objects: testpod.Grant("anyuid"), Script: "true"},
		},
		result.Root: {
			{Objects: testpod.Grant("anyuid")},
			{Objects: testpod.Grant("anyuid"), User: "root", Script: "true"},
		},
		result.Host: {
			{Spec: "volumes: [{name: root, hostPath: {path: /}}]", Objects: privileged},
			{Container: "ports: [{containerPort: 80, hostPort: 80}]"},
		},
		result.Privileged: {
			{Container: "securityContext: {privileged: true}", Objects: privileged},
			{Container: "securityContext: {capabilities: {add: [cap_sys_admin]}}"},
		},
	}
	for want, pods := range tests {
		for _, pod := range pods {
			if got := Judge(pod.Facts(t)).Privilege; got != want {
				t.Errorf("%+v is %s, want %s", pod, got, want)
			}
		}
	}
}
