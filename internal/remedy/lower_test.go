package remedy

import (
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

func TestTheWayOffAnyUID(t *testing.T) {
	anyUID := testpod.Grant("anyuid") + "\n"
	remedy, _ := chosen(t, testpod.Case{User: "root", Script: "echo > /srv/x", Files: "dir /srv", Objects: anyUID + neighbour("default")}, Options{})
	mentions(t, remedy.Steps, "pin restricted-v2", "let group 0 write /srv")
	actions := actionsOf(remedy)
	mentions(t, actions[:1], "image, ")
	mentions(t, actions[len(actions)-1:], "revoke, project-admin", "taken from Pod/other too", "oc delete rolebinding anyuid -n NAMESPACE")

	// Either of two grants would keep the other pod running, and revoking both would not.
	twice := anyUID + binding("system:openshift:scc:anyuid", "{kind: Group, name: 'system:serviceaccounts:project'}") + neighbour("default")
	remedy, _ = chosen(t, testpod.Case{User: "root", Script: "true", Objects: twice}, Options{})
	for _, action := range actionsOf(remedy)[1:3] {
		mentions(t, []string{action}, "revoke, ", "taken from Pod/other too")
	}

	const needsUID = `[ "$(id -u)" = 500 ] || exit 1`
	remedy, _ = chosen(t, testpod.Case{Script: needsUID, Container: "securityContext: {allowPrivilegeEscalation: true}", Objects: anyUID}, Options{})
	if remedy.ID != idNonRoot {
		t.Errorf("a pod that needs just its UID gets %s", remedy.ID)
	}
}

func TestAnSCCThatAllowsMoreThanIsNeededIsNarrowed(t *testing.T) {
	remedy, _ := chosen(t, testpod.Case{Spec: hostPID, Script: "true", Objects: testpod.Grant("privileged")}, Options{})
	mentions(t, []string{remedy.Summary}, "restricted-v2 plus hostPID")
	mentions(t, actionsOf(remedy), "revoke the grant of privileged")
}

func TestNoWayDownIsInvented(t *testing.T) {
	anyUID := testpod.Grant("anyuid")
	for name, pod := range map[string]testpod.Case{
		"it needs root":          {User: "root", Script: `[ "$(id -u)" = 0 ] || exit 1`, Objects: anyUID},
		"it needs the node":      {Spec: "hostNetwork: true", Script: "true", Objects: testpod.Grant("hostnetwork-v2")},
		"no image was read":      {Objects: anyUID},
		"its release has no pin": {Release: "4.13", User: "root", Script: "true", Objects: anyUID},
	} {
		remedies, failures := search(t, pod, Options{})
		if remedy := result.Choose(remedies, ""); remedy != nil || len(remedies)+len(failures) == 0 {
			t.Errorf("%s: got %+v, and the reasons %q", name, remedy, failures)
		}
	}
}

func TestOnlyASharedRolesRuleIsRevoked(t *testing.T) {
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: app}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]},
  {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [anyuid], verbs: [use]}]}
`
	remedy, _ := chosen(t, testpod.Case{User: "root", Script: "true", Objects: role + binding("app", "{kind: ServiceAccount, name: default}")}, Options{})
	mentions(t, actionsOf(remedy), "revoke, cluster-admin", "oc edit clusterrole app", "!oc delete")
}
