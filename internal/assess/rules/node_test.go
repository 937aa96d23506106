package rules

import (
	"testing"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/workload"
)

func sysctl(name string) string {
	return "securityContext: {sysctls: [{name: " + name + `, value: "1"}]}`
}

func TestKubeletSysctl(t *testing.T) {
	granted := testpod.Grant("privileged")
	const config = "\n---\n{apiVersion: machineconfiguration.openshift.io/v1, kind: KubeletConfig, metadata: {name: c}, " +
		"spec: {kubeletConfig: {allowedUnsafeSysctls: ['net.core.*']}}}"
	testRule(t, &kubeletSysctl,
		example{name: "unsafe", pod: pod{Spec: sysctl("net.core.somaxconn"), Objects: granted}, verdict: result.AtRisk, says: "KubeletConfig"},
		example{name: "listed", pod: pod{Spec: sysctl("net.core.somaxconn"), Objects: granted + config}},
		example{name: "another is listed", pod: pod{Spec: sysctl("kernel.msgmax"), Objects: granted + config}, verdict: result.AtRisk, says: "kernel.msgmax"},
		example{name: "seen running", pod: pod{Spec: sysctl("kernel.msgmax"), Objects: granted}, then: func(p *facts.Pod) {
			p.Workload.Observed.Pods = []workload.AdmittedPod{{Digests: map[string]string{"app": "sha256:0"}}}
		}},
		example{name: "the node's", pod: pod{Spec: sysctl("vm.max_map_count"), Objects: granted}, verdict: result.Fails, says: "whole node's"},
		example{name: "safe", pod: pod{Spec: sysctl("net.ipv4.tcp_syncookies")}},
		example{name: "safe, on the node's network", pod: pod{Spec: "hostNetwork: true, " + sysctl("net.ipv4.tcp_syncookies"), Objects: granted},
			verdict: result.Fails, says: "shares"})
}

func TestUserNamespaces(t *testing.T) {
	const own = "hostUsers: false, securityContext: {runAsUser: 1500}, "
	testRule(t, &userNamespaceRange,
		example{name: "an assigned UID", pod: pod{Release: "4.20", Spec: "hostUsers: false"}, verdict: result.Fails, says: "0-65535"},
		example{name: "its own", pod: pod{Release: "4.20", Spec: own}})
	from := func(provisioner string) pod {
		return pod{Release: "4.20", Spec: own + claim, Container: onData, Objects: `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: c}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: c}, provisioner: ` + provisioner + "}"}
	}
	testRule(t, &userNamespaceStorage,
		example{name: "NFS", pod: from("nfs.csi.k8s.io"), verdict: result.Fails, says: "volume data is on NFS"},
		example{name: "EFS", pod: from("efs.csi.aws.com"), verdict: result.Fails, says: "volume data is on NFS"},
		example{name: "a disk", pod: from("ebs.csi.aws.com")})
}

func TestCreation(t *testing.T) {
	const nonRoot, hostPath = "securityContext: {runAsNonRoot: true}", "volumes: [{name: data, hostPath: {path: /var/log}}]"
	anyUID := testpod.Grant("anyuid")
	testRule(t, &hostPathLabel,
		example{name: "confined", pod: pod{Spec: hostPath, Container: onData, Objects: testpod.Grant("hostaccess")}, says: "/var/log"},
		example{name: "privileged", pod: pod{Spec: hostPath, Container: onData + ", securityContext: {privileged: true}", Objects: testpod.Grant("privileged")}})
	testRule(t, &runAsNonRoot,
		example{name: "a named USER", pod: pod{Spec: nonRoot, Objects: anyUID, Script: "true"}, verdict: result.Fails, says: "runAsNonRoot"},
		example{name: "an assigned UID", pod: pod{Spec: nonRoot, Script: "true"}})
	testRule(t, Find("unknown-user"),
		example{name: "the image decides", pod: pod{User: "ghost", Objects: anyUID, Script: "true"}, verdict: result.Fails, says: "ghost"},
		example{name: "an assigned UID", pod: pod{User: "ghost", Script: "true"}})
	testRule(t, Find("missing-program"),
		example{name: "missing", pod: pod{Container: "command: [/nothing]", Script: "true"}, verdict: result.Fails, says: "/nothing"},
		example{name: "there", pod: pod{Container: "command: [id]", Script: "true"}})
	testRule(t, Find("working-directory"),
		example{name: "closed", pod: pod{Container: "workingDir: /srv, command: [./tool]", Script: "true", Files: "dir /srv 0700\nprogram /srv/tool"}, verdict: result.Fails, says: "/srv"},
		example{name: "open", pod: pod{Container: "workingDir: /srv", Script: "true", Files: "dir /srv"}})
}
