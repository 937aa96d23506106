package rules

import (
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

const (
	fixedUID = "securityContext: {runAsUser: 999}"
	claim    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	onData   = "volumeMounts: [{name: data, mountPath: /data}]"
)

func namespace(metadata string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: project, " + metadata + "}}"
}

func TestRejections(t *testing.T) {
	testRule(t, &noUsableSCC,
		example{name: "a range without a level", pod: pod{Objects: namespace("annotations: {openshift.io/sa.scc.uid-range: 5000/10}")}, verdict: result.Rejected, says: "mcs"},
		example{name: "a refused field", pod: pod{Spec: fixedUID}})
	testRule(t, &fixedID,
		example{name: "outside the range", pod: pod{Spec: fixedUID}, verdict: result.Rejected, says: "runAsUser 999"},
		example{name: "inside it", pod: pod{Spec: "securityContext: {runAsUser: 1000190001}"}})
	testRule(t, &hostAccess,
		example{name: "hostPID", pod: pod{Spec: "hostPID: true"}, verdict: result.Rejected, says: "hostPID"},
		example{name: "granted", pod: pod{Spec: "hostPID: true", Objects: testpod.Grant("hostaccess")}})
	testRule(t, &addedCapability,
		example{name: "SYS_TIME", pod: pod{Container: "securityContext: {capabilities: {add: [SYS_TIME]}}"}, verdict: result.Rejected, says: "SYS_TIME"},
		example{name: "the allowed one", pod: pod{Container: "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}"}})
	testRule(t, &forbiddenSetting,
		example{name: "escalation", pod: pod{Container: "securityContext: {allowPrivilegeEscalation: true}"}, verdict: result.Rejected, says: "scalation"},
		example{name: "none", pod: pod{Container: "securityContext: {allowPrivilegeEscalation: false}"}})
	enforcing := namespace("labels: {pod-security.kubernetes.io/enforce: restricted}")
	testRule(t, &podSecurity,
		example{name: "under anyuid", pod: pod{Objects: enforcing + "\n---\n" + testpod.Grant("anyuid")}, verdict: result.Rejected, says: "enforces restricted"},
		example{name: "under restricted-v2", pod: pod{Objects: enforcing}})
}

func TestChoiceOfSCC(t *testing.T) {
	testRule(t, &sccSkipped,
		example{name: "Windows", pod: pod{Spec: "os: {name: windows}"}, says: "Windows"},
		example{name: "Linux"})
	testRule(t, &unexpectedSCC,
		example{name: "anyuid takes over", pod: pod{Objects: testpod.Grant("anyuid")}, says: "anyuid"},
		example{name: "anyuid is asked for", pod: pod{Spec: fixedUID, Objects: testpod.Grant("anyuid")}})
	testRule(t, &idleGrant,
		example{name: "nonroot-v2 alone", pod: pod{Objects: testpod.Grant("nonroot-v2")}, says: "restricted-v2 is tried first"},
		example{name: "with a UID", pod: pod{Spec: fixedUID, Objects: testpod.Grant("nonroot-v2")}})
}

func TestIdentity(t *testing.T) {
	testRule(t, &userOverridden,
		example{name: "assigned", pod: pod{Script: "true"}, says: "USER app is overridden"},
		example{name: "kept", pod: pod{Script: "true", Objects: testpod.Grant("anyuid")}})
	testRule(t, &lostGroupZero,
		example{name: "runAsGroup", pod: pod{Spec: "securityContext: {runAsGroup: 7}", Script: "true"}, says: "group 0"},
		example{name: "assigned", pod: pod{Script: "true"}})
}
