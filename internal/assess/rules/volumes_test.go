package rules

import (
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {mode: fast}}"
	varRun   = "dir /run\nlink /var/run ../run\nfile /etc/mode\ndir /etc/app"
)

func mounting(volumes, mounts string) pod {
	return pod{Spec: "volumes: [" + volumes + "]", Container: "volumeMounts: [" + mounts + "]", Objects: settings, Script: "true", Files: varRun}
}

func TestRefusedMounts(t *testing.T) {
	const configMap, secret, empty = "{name: c, configMap: {name: c}}", "{name: s, secret: {secretName: s}}", "{name: e, emptyDir: {}}"
	fails := func(name, says string, p pod) example {
		return example{name: name, pod: p, verdict: result.Fails, says: says}
	}
	overSecrets := mounting(secret, "{name: s, mountPath: /run/secrets}")
	underRunc, noToken, seeded := overSecrets, overSecrets, mounting(empty, "{name: e, mountPath: /etc/mode, subPath: mode}")
	underRunc.Release = "4.16"
	noToken.Spec += ", automountServiceAccountToken: false"
	seeded.Spec += ", initContainers: [{name: seed, image: app, command: [touch, /e/mode], volumeMounts: [{name: e, mountPath: /e}]}]"
	testRule(t, Find("container-not-created"),
		fails("the token, under runc", "inside the read-only volume s", underRunc),
		example{name: "the token, under crun", pod: overSecrets, verdict: result.AtRisk, says: "crun"},
		example{name: "no token", pod: noToken},
		example{name: "the kubelet makes the token's place", pod: mounting(secret, "{name: s, mountPath: /var/run/secrets}")},
		example{name: "a volume in a ConfigMap", pod: mounting(configMap+","+empty, "{name: c, mountPath: /a}, {name: e, mountPath: /a/b}")},
		fails("a file in a Secret", "has made as a directory", mounting(configMap+","+secret, "{name: s, mountPath: /a}, {name: c, mountPath: /a/b, subPath: mode}")),
		example{name: "in a read-only emptyDir", pod: mounting(configMap+","+empty, "{name: e, mountPath: /a, readOnly: true}, {name: c, mountPath: /a/b}"), verdict: result.AtRisk, says: "volume e"},
		fails("a mistyped subPath", "it has no mdoe", mounting(configMap, "{name: c, mountPath: /etc/mode, subPath: mdoe}")),
		fails("no subPath", "a directory, on the file", mounting(secret, "{name: s, mountPath: /etc/mode}")),
		fails("a file on a directory", "on the directory /etc/app", mounting(configMap, "{name: c, mountPath: /etc/app, subPath: mode}")),
		fails("a file of an empty volume", "it has no mode", mounting(empty, "{name: e, mountPath: /etc/mode, subPath: mode}")),
		example{name: "a file that an init container made", pod: seeded},
		example{name: "a file of a claim", pod: mounting("{name: d, persistentVolumeClaim: {claimName: d}}", "{name: d, mountPath: /etc/mode, subPath: mode}"), verdict: result.AtRisk, says: "not new"},
		example{name: "a file on a file", pod: mounting(configMap, "{name: c, mountPath: /etc/mode, subPath: mode}")},
		example{name: "a key that was not read", pod: mounting(secret, "{name: s, mountPath: /etc/mode, subPath: any}")})
}

func TestRefusedReferences(t *testing.T) {
	variable := func(from, objects string) pod {
		return pod{Container: "env: [{name: MODE, valueFrom: {" + from + "}}]", Objects: objects, Script: "true"}
	}
	expression := func(more string) pod {
		p := mounting("{name: e, emptyDir: {}}", "{name: e, mountPath: /e, subPathExpr: $(POD)}")
		p.Container += more
		return p
	}
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}"
	testRule(t, Find("container-not-created"),
		example{name: "a variable's key", pod: variable("configMapKeyRef: {name: c, key: mdoe}", settings), verdict: result.Fails, says: "mdoe in ConfigMap/c"},
		example{name: "optional", pod: variable("configMapKeyRef: {name: c, key: mdoe, optional: true}", settings)},
		example{name: "not read", pod: variable("configMapKeyRef: {name: c, key: mdoe}", "")},
		example{name: "a Secret's", pod: variable("secretKeyRef: {name: s, key: b}", secret+", stringData: {a: x}}"), verdict: result.AtRisk, says: "b in Secret/s"},
		example{name: "a Secret that is filled later", pod: variable("secretKeyRef: {name: s, key: b}", secret+"}")},
		example{name: "an item", pod: mounting("{name: c, configMap: {name: c, items: [{key: x, path: x}]}}", "{name: c, mountPath: /c}"), verdict: result.Fails, says: "for volume c"},
		example{name: "an unset subPathExpr", pod: expression(""), verdict: result.Fails, says: "gives POD no value"},
		example{name: "an empty one", pod: expression(", env: [{name: POD}]"), verdict: result.Fails, says: "gives POD no value"},
		example{name: "a field", pod: expression(", env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]")},
		example{name: "from outside", pod: expression(", envFrom: [{secretRef: {name: s}}]")})
}

func TestModesOfProjectedFiles(t *testing.T) {
	reading := func(source, mount, script, group string) pod {
		return pod{
			Spec: "securityContext: {runAsUser: 1001" + group + "}, volumes: [{name: v, " + source + "}]", Objects: testpod.Grant("nonroot-v2"),
			Container: "volumeMounts: [{name: v, " + mount + "}]", Script: script, Files: "program /server",
		}
	}
	const secret, whole, read = "secret: {secretName: s, defaultMode: 0400}", "mountPath: /v", "cat /v/key"
	closed := func(name string, p pod) example {
		return example{name: name, pod: p, verdict: result.Fails, says: "/v/key"}
	}
	testRule(t, Find("unreadable-path"),
		closed("a Secret that was not read", reading(secret, whole, read, "")),
		closed("its subPath", reading(secret, "mountPath: /v/key, subPath: key", read, "")),
		closed("the downward API", reading("downwardAPI: {items: [{path: key, mode: 0400, fieldRef: {fieldPath: metadata.name}}]}", whole, read, "")),
		closed("projected", reading("projected: {defaultMode: 0600, sources: [{configMap: {name: c}}]}", whole, read, "")),
		example{name: "with an fsGroup", pod: reading(secret, whole, read, ", fsGroup: 7")},
		example{name: "open to group 0", pod: reading("secret: {secretName: s, defaultMode: 0440}", whole, read, "")},
		example{name: "a token is its user's", pod: reading("projected: {defaultMode: 0400, sources: [{serviceAccountToken: {path: key}}]}", whole, read, "")},
		example{name: "a program that is not followed", pod: reading(secret, whole, "/server", ""), verdict: result.AtRisk, says: "/v/*"},
		example{name: "the same with an fsGroup", pod: reading(secret, whole, "/server", ", fsGroup: 7")})
	testRule(t, Find("not-executable"),
		closed("fsGroup adds no execute bit", reading("configMap: {name: c, defaultMode: 0744}", whole, "/v/key", ", fsGroup: 7")),
		example{name: "open", pod: reading("configMap: {name: c, defaultMode: 0550}", whole, "/v/key", ", fsGroup: 7")})
}

func TestStorageBehindAClaim(t *testing.T) {
	writing := func(spec, objects string) pod {
		return pod{Spec: claim, Container: onData, Script: "touch /data/x", Objects: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {" + spec + "}}\n---\n" + objects}
	}
	driver := func(policy string) string {
		return "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: c}, provisioner: d}\n---\n" +
			"{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {fsGroupPolicy: " + policy + "}}"
	}
	const volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv}, spec: "
	risky := func(name string, p pod) example {
		return example{name: name, pod: p, verdict: result.AtRisk, says: "set outside the pod"}
	}
	testRule(t, Find("unwritable-path"),
		risky("NFS", writing("volumeName: pv", volume+"{nfs: {server: s, path: /p}}}")),
		risky("a host path, reserved", writing("", volume+"{hostPath: {path: /p}, claimRef: {name: data, namespace: project}}}")),
		risky("a driver that ignores fsGroup", writing("storageClassName: c, accessModes: [ReadWriteOnce]", driver("None"))),
		risky("shared", writing("accessModes: [ReadWriteMany]", "")),
		example{name: "shared, and the driver applies it", pod: writing("storageClassName: c, accessModes: [ReadWriteMany]", driver("File"))},
		example{name: "a local disk", pod: writing("volumeName: pv", volume+"{local: {path: /p}}}")})
	readOnly := func(source string) example {
		return example{name: source, pod: pod{Spec: "volumes: [{name: data, " + source + "}]", Container: onData, Script: "touch /data/x"}, verdict: result.Fails, says: "volume data is read-only"}
	}
	testRule(t, Find("read-only-path"), readOnly("persistentVolumeClaim: {claimName: d, readOnly: true}"), readOnly("csi: {driver: d, readOnly: true}"))
}

func TestSecondStart(t *testing.T) {
	database := func(spec, before, objects string) pod {
		return pod{
			Release: "4.20", Spec: spec, Container: onData + ", env: [{name: PGDATA, value: /data/pg}]", Objects: objects, Files: "program /opt/initdb\nprogram /opt/postgres",
			Script: "[ -e $PGDATA/PG_VERSION ] || /opt/initdb\n" + before + "\nexec /opt/postgres",
		}
	}
	const labelled = "{apiVersion: v1, kind: Namespace, metadata: {name: project, labels: {storage.openshift.io/fsgroup-change-policy: OnRootMismatch}}}"
	testRule(t, Find("not-owner"),
		example{name: "fsGroup widens the mode", pod: database(claim, "", ""), verdict: result.AtRisk, says: "stops the next pod"},
		example{name: "start-up resets it", pod: database(claim, "chmod 700 $PGDATA", "")},
		example{name: "OnRootMismatch", pod: database(claim+", securityContext: {fsGroupChangePolicy: OnRootMismatch}", "", "")},
		example{name: "the namespace's default", pod: database(claim, "", labelled)},
		example{name: "an emptyDir", pod: database("volumes: [{name: data, emptyDir: {}}]", "", "")})
}

func TestFilesOfTheRuntime(t *testing.T) {
	const needsToken = "[ -f /var/run/secrets/kubernetes.io/serviceaccount/token ] || mkdir /none"
	const declines = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}, automountServiceAccountToken: false}"
	testRule(t, Find("unwritable-path"),
		example{name: "a token", pod: pod{Script: needsToken}},
		example{name: "under an emptyDir", pod: pod{Script: needsToken, Files: varRun, Spec: "volumes: [{name: r, emptyDir: {}}]", Container: "volumeMounts: [{name: r, mountPath: /run}]"}},
		example{name: "the pod declines it", pod: pod{Script: needsToken, Spec: "automountServiceAccountToken: false"}, verdict: result.Fails, says: "/none"},
		example{name: "its account does", pod: pod{Script: needsToken, Objects: declines}, verdict: result.Fails, says: "/none"},
		example{name: "the pod overrules that", pod: pod{Script: needsToken, Objects: declines, Spec: "automountServiceAccountToken: true"}},
		example{name: "CRI-O's marker", pod: pod{Script: "[ ! -f /run/.containerenv ] || mkdir /none"}, verdict: result.Fails, says: "/none"})
	asRoot := func(file string) pod {
		return pod{Script: "echo >> " + file, User: "root", Objects: testpod.Grant("anyuid"), Container: "securityContext: {readOnlyRootFilesystem: true}"}
	}
	testRule(t, Find("read-only-path"), denied("/etc/resolv.conf", asRoot("/etc/resolv.conf"), asRoot("/etc/hosts"))...)
}

func TestGroupsInAUserNamespace(t *testing.T) {
	asking := func(field string) pod {
		return pod{Release: "4.20", Spec: "hostUsers: false, securityContext: {runAsUser: 1001, " + field + "}", Objects: testpod.Grant("nonroot-v2")}
	}
	for _, field := range []string{"runAsGroup: 70000", "fsGroup: 70000", "supplementalGroups: [1001, 70000]"} {
		testRule(t, &userNamespaceRange, example{name: field, pod: asking(field), verdict: result.Fails, says: "group 70000"})
	}
	testRule(t, &userNamespaceRange, example{name: "mapped", pod: asking("fsGroup: 65534")})
	for _, release := range []string{"4.20", "4.21", "4.22"} {
		testRule(t, &podSecurity, example{name: "procMount on " + release, pod: pod{
			Release: release, Spec: "hostUsers: false, securityContext: {runAsUser: 1000}", Container: "securityContext: {procMount: Unmasked}",
			Objects: "{apiVersion: v1, kind: Namespace, metadata: {name: project, labels: {pod-security.kubernetes.io/enforce: baseline}}}",
		}})
	}
}
