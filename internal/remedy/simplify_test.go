package remedy

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

func TestSysctlsSetBy(t *testing.T) {
	const count = "vm.max_map_count=262144"
	for script, want := range map[string]string{
		"sysctl -w vm.max_map_count=262144":                                                                                          count,
		"set -xe; /sbin/sysctl -q -w vm/max_map_count=262144 && ulimit -n 65536":                                                     count,
		"echo 262144 > /proc/sys/vm/max_map_count":                                                                                   count,
		"exec sysctl vm.max_map_count=$COUNT 2>&1":                                                                                   count,
		"sysctl -w vm.max_map_count=262144 fs.file-max=65536 || echo failed >&2":                                                     count + " fs.file-max=65536",
		"WANT=262144\nNOW=`sysctl -n vm.max_map_count`\n" + `if [ "$WANT" -gt "$NOW" ]; then sysctl -w vm.max_map_count="$WANT"; fi`: count,

		"sysctl -w vm.max_map_count=262144; chown -R 1000 /data":                       "",
		"sysctl -w vm.max_map_count=262144; echo done > /shared/ready":                 "",
		"sysctl -w vm.max_map_count=262144; X=$(rm /data/lock)":                        "",
		"sysctl -w vm.max_map_count=262144; echo never > /sys/kernel/mm/hugepage/mode": "",
		"sysctl -w vm.max_map_count=$UNSET":                                            "",
		"N=1; test -e /big && N=9999999; sysctl -w vm.max_map_count=$N":                "",
		"sysctl -p /etc/tuning.conf":                                                   "",
		"$TOOL vm.max_map_count=1":                                                     "",
		"sysctl -n vm.max_map_count":                                                   "",
		"if then":                                                                      "",
	} {
		c := &corev1.Container{Command: []string{"/bin/bash", "-ec"}, Args: []string{script}, Env: []corev1.EnvVar{{Name: "COUNT", Value: "262144"}}}
		if got := strings.Join(assignments(sysctlsSetBy(c)), " "); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func kindsOf(objects []result.Object) (kinds []string) {
	for _, object := range objects {
		kinds = append(kinds, object.Kind)
	}
	return kinds
}

func TestWhatNeedsNoPrivilegeIsTakenAway(t *testing.T) {
	tuning := func(sysctl string) string {
		return "initContainers: [{name: tune, image: app, command: [sysctl, -w, " + sysctl + "], securityContext: {privileged: true, runAsUser: 0}}]"
	}
	adds := func(names string) string { return "securityContext: {capabilities: {add: [" + names + "]}}" }
	const export = "volumes: [{name: share, nfs: {server: files, path: /a}}]"
	tests := []struct {
		name string
		testpod.Case
		id, says, objects, beside string
	}{
		{"set on the nodes", testpod.Case{Spec: tuning("vm.max_map_count=262144")}, "manifest", "nodes already have", "", idCustomRoot},
		{"more than the nodes have", testpod.Case{Spec: tuning("vm.max_map_count=524288")}, "manifest", "node tuning", "Tuned", idCustomRoot},
		{"a safe sysctl of the pod's", testpod.Case{Spec: tuning("net.ipv4.tcp_syncookies=1")}, "manifest", "in the pod's securityContext", "", idCustomRoot},
		{"an unsafe one", testpod.Case{Spec: tuning("net.core.somaxconn=9000")}, idNarrow, "in the pod's securityContext", "", "manifest"},
		{"one that a pod may not have", testpod.Case{Spec: tuning("net.core.rmem_max=9000")}, idCustomRoot, "", "", "manifest"},
		{"one that the pod sets otherwise", testpod.Case{Spec: "securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: '0'}]}, " + tuning("net.ipv4.tcp_syncookies=1")},
			idCustomRoot, "", "", "manifest"},
		{"the pod's and the node's", testpod.Case{Spec: tuning("net.ipv4.tcp_syncookies=1, vm.swappiness=1")}, "manifest", "node tuning set vm.swappiness=1", "Tuned", idCustomRoot},
		{"on the node's network", testpod.Case{Spec: "hostNetwork: true, " + tuning("net.core.somaxconn=9000")}, idNarrow, "node tuning", "Tuned", idCustomRoot},
		{"beside a real need", testpod.Case{Spec: "hostPID: true, " + tuning("vm.max_map_count=1")}, idNarrow, "remove the init container tune", "", idCustomRoot},
		{"a sysctl that no pod can set", testpod.Case{Spec: "securityContext: {sysctls: [{name: vm.max_map_count, value: '262144'}]}"},
			"manifest", "remove the sysctls", "", ""},
		{"NFS", testpod.Case{Spec: export}, "manifest", "through a claim", "PersistentVolume PersistentVolumeClaim", idCustom},
		{"root's capabilities", testpod.Case{Container: adds("CHOWN, SETUID"), User: "root", Script: "true"}, "manifest", "CHOWN and SETUID", "", idCustom},
		{"the same, unread", testpod.Case{Container: adds("CHOWN, SETUID")}, "manifest", "CHOWN and SETUID", "", idCustom},
		{"one that a user never held", testpod.Case{Container: adds("NET_ADMIN, NET_BIND_SERVICE"), Script: "/app", Files: "program /app"},
			"manifest", "stop adding NET_ADMIN to", "", idCustom},
		{"one that a program holds", testpod.Case{Container: adds("NET_RAW"), Script: "true", Files: "program /usr/bin/ping caps=NET_RAW"}, idCustom, "", "", ""},
		{"one that a program may hold", testpod.Case{Container: adds("IPC_LOCK")}, idCustom, "", "", ""},
		{"one that root may use", testpod.Case{Container: adds("NET_ADMIN"), User: "root", Script: "/vpn", Files: "program /vpn"}, idCustomRoot, "", "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedy, all := chosen(t, tt.Case, Options{})
			if objects := strings.Join(kindsOf(remedy.Objects), " "); remedy.ID != tt.id || objects != tt.objects {
				t.Errorf("got %s with %q: %q", remedy.ID, objects, remedy.Steps)
			}
			mentions(t, remedy.Steps, tt.says)
			if tt.beside != "" && !slices.ContainsFunc(all, func(r result.Remedy) bool { return r.ID == tt.beside }) {
				t.Errorf("%s is not offered too", tt.beside)
			}
		})
	}
}

func TestAnUnsafeSysctlNeedsTheKubeletToo(t *testing.T) {
	remedy, _ := chosen(t, testpod.Case{Spec: "securityContext: {sysctls: [{name: net.core.somaxconn, value: '4096'}]}", Script: "true"}, Options{})
	mentions(t, remedy.Steps, "have the kubelet allow the sysctl net.core.somaxconn")
	if mentions(t, actionsOf(remedy), "grant, cluster-admin: list net.core.somaxconn"); remedy.Proof != result.Doubtful {
		t.Errorf("its proof is %s", remedy.Proof)
	}
}

func TestTurningOffTuningThatNothingReplacesIsAHarm(t *testing.T) {
	const spec = "initContainers: [{name: tune, image: app, command: [sysctl, -w, net.core.somaxconn=9000], securityContext: {privileged: true, runAsUser: 0}}]"
	remedy, _ := chosen(t, testpod.Case{Spec: spec}, Options{})
	mentions(t, remedy.Because, "--remedy manifest was declined, because with the init container tune turned off, nothing sets net.core.somaxconn=9000")
	mentions(t, actionsOf(remedy), "grant, cluster-admin: list net.core.somaxconn")
	mentions(t, remedy.OpenShiftOnly, "the kubelet may refuse")
}
