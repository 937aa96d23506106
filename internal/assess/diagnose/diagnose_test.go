package diagnose

import (
	"slices"
	"strings"
	"testing"
)

const (
	refusal  = `pods "web" is forbidden: unable to validate against any security context constraint: `
	unusable = `provider "anyuid": Forbidden: not usable by user or serviceaccount`
	wrongUID = `provider restricted-v2: .containers[0].runAsUser: Invalid value: 1001: must be in the ranges: [1000190000, 1000199999]`
	userNS   = `provider restricted-v3: .spec.securityContext.hostUsers: Invalid value: "null": Host Users must be set to false`
	uidMeans = "fixed-id: containers[0] asks for UID 1001, but restricted-v2 allows only 1000190000 to 1000199999"
)

func TestRead(t *testing.T) {
	event := refusal + "[" + unusable + ", " + wrongUID + ", " + userNS + "]"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"noise":    {event, []string{uidMeans}},
		"repeated": {"2m Warning FailedCreate " + event + "\n1m Warning FailedCreate " + event, []string{uidMeans}},
		"folded":   {strings.ReplaceAll(strings.ReplaceAll(event, `"`, `\"`), " must", "\n    must"), []string{uidMeans}},
		"pin":      {refusal + unusable, []string{"no-usable-scc: the pod requires the SCC anyuid, which its service account may not use"}},
		"no provider": {
			refusal + `[spec.volumes[0]: Invalid value: "hostPath": hostPath volumes are not allowed to be used, ` + userNS + "]",
			[]string{"host-access: volumes[0] is of type hostPath, which the SCC does not allow"},
		},
		"older release": {
			refusal + `[provider restricted: .spec.securityContext.fsGroup: Invalid value: []int64{26}: 26 is not an allowed group ` +
				`spec.initContainers[0].securityContext.capabilities.add: Invalid value: "NET_ADMIN": capability may not be added]`,
			[]string{
				"fixed-id: the pod sets fsGroup to 26, which is outside the range of restricted",
				"added-capability: initContainers[0] adds the capability NET_ADMIN, which the SCC does not allow",
			},
		},
		"pod security": {
			`violates PodSecurity "restricted:latest": host namespaces (hostPID=true), runAsNonRoot != true (pod must set it)`,
			[]string{"host-access: host namespaces: hostPID=true", ": runAsNonRoot != true: pod must set it"},
		},
		"kubelet": {
			"Error: container has runAsNonRoot and image has non-numeric user (app), cannot verify user is non-root",
			[]string{"run-as-non-root: runAsNonRoot is true, no UID is set, and the image's USER is a name, app"},
		},
		"the oldest releases": {
			refusal + `[fsGroup: Invalid value: []int64{7}: 7 is not an allowed group spec.containers[0].securityContext.runAsUser: Invalid value: 7: must be: 9]`,
			[]string{"fixed-id: the pod sets fsGroup to 7, which is outside the range of the SCC", "fixed-id: containers[0] asks for UID 7, but the SCC allows only 9"},
		},
		"not on PATH": {
			`exec: \"shop\": executable file not found in $PATH`,
			[]string{"missing-program not-executable: the command, shop, is not in the image, or this UID may not run it or search its directory on PATH"},
		},
		"a mount": {
			`error mounting \"/var/lib/kubelet/x\" to rootfs at \"/a/b\": mkdir /merged/a/b: read-only file system`,
			[]string{"container-not-created: a volume cannot be mounted on /a/b: read-only file system"},
		},
		"a guess": {
			"10-hook.sh: info: can not modify /etc/nginx/a.conf (read-only file system?)",
			[]string{"unwritable-path read-only-path: the program may be unable to write /etc/nginx/a.conf"},
		},
		"log":   {"starting\nmkdir: cannot create directory '/a': Permission denied", []string{"unwritable-path: mkdir cannot create /a"}},
		"other": {"Back-off pulling image", nil},
	} {
		var got []string
		for _, diagnosis := range Read(test.text) {
			for _, reason := range diagnosis.Reasons {
				got = append(got, strings.Join(reason.Rules, " ")+": "+reason.Message)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, test.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(refusal + "[" + wrongUID + "]")
	f.Add("Error: EACCES: permission denied, mkdir '/a'")
	f.Fuzz(func(t *testing.T, text string) {
		for _, diagnosis := range Read(text) {
			for _, reason := range diagnosis.Reasons {
				if reason.Message == "" || len(reason.Rules) == 0 && reason.Advice == "" {
					t.Errorf("%+v says nothing to do", reason)
				}
			}
		}
	})
}
