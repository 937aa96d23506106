package rules

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// shown judges a pod again, as one of a cluster that shows this.
func shown(status workload.Status) func(*facts.Pod) {
	return func(pod *facts.Pod) {
		pod.Workload.Origin, pod.Workload.Observed.Status = workload.Live{}, status
		*pod = *facts.ExplainLive(pod.Workload, pod.Inputs, false)
	}
}

func failing(failure workload.Failure) func(*facts.Pod) {
	failure.Pod.Name, failure.Container = "app-1", "app"
	return shown(workload.Status{Failures: []workload.Failure{failure}})
}

func crashing(log string) func(*facts.Pod) { return failing(workload.Failure{Logs: []string{log}}) }

const spoolDenied = "PermissionError: [Errno 13] Permission denied: '/app/spool'\n"

func TestAFailingPodIsEvidence(t *testing.T) {
	opaque := pod{Script: "exec /app/run", Files: "program /app/run"}
	testRule(t, Find("unwritable-path"),
		example{"a denial in the log", opaque, crashing(spoolDenied), result.Fails, "/app/spool"},
		example{"one that it got past", opaque, crashing(spoolDenied + strings.Repeat("loading\n", 30)), result.AtRisk, "/app/spool"},
		example{"one before another cause", opaque, crashing(spoolDenied + "db:5432: connection refused\nbye\n"), "", ""},
		example{"one of another build", opaque, failing(workload.Failure{Logs: []string{spoolDenied}, Outdated: true, OtherProgram: true}), "", ""},
	)
	testRule(t, &podFailing,
		example{"with no image", pod{}, crashing(spoolDenied), result.Fails, "/app/spool"},
		example{"in the termination message", pod{}, failing(workload.Failure{Message: spoolDenied}), result.Fails, "/app/spool"},
		example{"that the image does not explain", opaque, crashing("mkdir: cannot create directory '/tmp/x': Permission denied"), result.Fails, "SELinux"},
		example{"another cause", opaque, crashing("panic: no such host"), information, "other than its UID"},
		example{"no cause", opaque, crashing("panic: index out of range"), information, "shows no denial"},
		example{"words of users", opaque, crashing("unexpected uid, giving up"), result.AtRisk, "who it runs as"},
		example{"that a fault explains", opaque, crashing(spoolDenied), result.Fails, "on a denial"},
		example{"under another SCC", pod{}, failing(workload.Failure{Pod: workload.AdmittedPod{SCC: "anyuid"}, Message: spoolDenied}), result.AtRisk, "under anyuid"},
		example{"of an earlier template", pod{}, failing(workload.Failure{Outdated: true, Message: spoolDenied}), information, "earlier template"},
		example{"only unready", pod{}, failing(workload.Failure{Trouble: workload.NotReady, Logs: []string{spoolDenied}}), result.AtRisk, "does not exit"},
		example{"not created", pod{}, failing(workload.Failure{Trouble: workload.NotCreated, Message: "container has runAsNonRoot and image will run as root"}), result.Fails, "USER is root"},
		example{"not pulled", pod{}, failing(workload.Failure{Trouble: workload.NotPulled, State: "ImagePullBackOff", Message: spoolDenied}), information, "ImagePullBackOff"},
	)
	testRule(t, &statusUnread,
		example{"no log", pod{}, failing(workload.Failure{NoLog: "you may not"}), result.Unknown, "you may not"},
		example{"an empty log", pod{}, crashing(""), result.Unknown, "it is empty"},
		example{"no need for one", pod{}, failing(workload.Failure{NoLog: "you may not", Message: spoolDenied}), "", ""},
		example{"out of memory", pod{}, failing(workload.Failure{Trouble: workload.Killed}), "", ""},
		example{"no events", pod{}, shown(workload.Status{NoEvents: "you may not"}), result.Unknown, "events"},
	)
}

func TestARefusalIsEvidence(t *testing.T) {
	refused := func(message string) func(*facts.Pod) {
		return shown(workload.Status{Refusal: &workload.Refusal{To: "ReplicaSet/app-1", Message: message}})
	}
	const bySCC = `unable to validate against any security context constraint: [provider restricted-v2: .initContainers[0].runAsUser: Invalid value: 0: must be in the ranges: [1000190000, 1000199999]]`
	testRule(t, &podRefused,
		example{"not predicted", pod{}, refused(bySCC), result.Rejected, "initContainers[0] asks for UID 0"},
		example{"predicted", pod{Container: "securityContext: {runAsUser: 0}"}, refused(bySCC), information, "as predicted"},
		example{"a quota", pod{}, refused("exceeded quota: pods"), result.Unknown, "other than an SCC"},
	)
}

func TestAReadyPodContradicts(t *testing.T) {
	ready := func(name string) func(*facts.Pod) {
		return shown(workload.Status{Ready: &workload.AdmittedPod{Name: "app-1", SCC: name}})
	}
	fails := pod{Script: "touch /etc/made"}
	testRule(t, &podContradicts,
		example{"a fault", fails, ready("restricted-v2"), information, "contradicts"},
		example{"under another SCC", fails, ready("anyuid"), "", ""},
		example{"a rejection", pod{Container: "securityContext: {runAsUser: 0}"}, ready("anyuid"), information, "policy has changed"},
	)
	testRule(t, Find("unwritable-path"), example{"is then a risk", fails, ready("restricted-v2"), result.AtRisk, "running and ready"})
}

func TestInlineVolumes(t *testing.T) {
	with := func(release, enforce, driver string) pod {
		objects := "{apiVersion: v1, kind: Namespace, metadata: {name: project, labels: {pod-security.kubernetes.io/enforce: '" + enforce + "'}}}"
		if driver != "" {
			objects += "\n---\n{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d, labels: {" + driver + "}}}"
		}
		return pod{Release: release, Spec: "volumes: [{name: v, csi: {driver: d}}]", Objects: objects}
	}
	const baseline = workload.CSIProfileLabel + ": baseline"
	testRule(t, &csiInlineVolume,
		example{"no label", with("4.18", "baseline", "a: b"), nil, result.Rejected, workload.CSIProfileLabel},
		example{"too lax", with("4.18", "restricted", baseline), nil, result.Rejected, "has the profile baseline"},
		example{"enough", with("4.18", "baseline", baseline), nil, "", ""},
		example{"not in the scan", with("4.18", "baseline", ""), nil, result.Unknown, "was not read"},
		example{"nothing enforced", with("4.18", "privileged", "a: b"), nil, "", ""},
		example{"an old default", pod{Release: "4.14", Spec: "volumes: [{name: v, csi: {driver: d}}]"}, nil, result.Unknown, "was not read"},
	)
}
