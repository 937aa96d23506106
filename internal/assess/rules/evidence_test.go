package rules

import (
	"os"
	"testing"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
	"github.com/sccfit/sccfit/internal/workload"
)

func ran(run facts.Run) func(*facts.Pod) {
	return func(p *facts.Pod) { p.Containers[0].Run = &run }
}

func TestRuns(t *testing.T) {
	works := pod{Script: "true"}
	testRule(t, &runFailed,
		example{name: "for no known fault", pod: works, then: ran(facts.Run{Failed: true}), verdict: result.Fails, says: "gets further as its own user"},
		example{name: "for one that is reported", pod: pod{Script: "chown app /tmp"}, then: ran(facts.Run{Failed: true})})
	testRule(t, &runInconclusive,
		example{name: "stopped early", pod: works, then: ran(facts.Run{Inconclusive: "no database"}), verdict: result.Unknown, says: "no database"},
		example{name: "worked", pod: works, then: ran(facts.Run{})})
	testRule(t, &swallowedDenial,
		example{name: "lost a write", pod: works, then: ran(facts.Run{Lost: []string{"openat /data/a"}}), verdict: result.AtRisk, says: "/data/a"},
		example{name: "lost none", pod: works, then: ran(facts.Run{})})
	testRule(t, &toleratedDenial,
		example{name: "got past one", pod: works, then: ran(facts.Run{Tolerated: []string{"chown /data"}}), says: "chown /data"},
		example{name: "met none", pod: works, then: ran(facts.Run{})})
}

func observing(observed workload.Observed) func(*facts.Pod) {
	return func(p *facts.Pod) { p.Workload.Observed = observed }
}

func TestWhatAClusterShows(t *testing.T) {
	testRule(t, &creatorSCC,
		example{name: "an operator's", then: observing(workload.Observed{CreatorSCC: "anyuid", Owner: "Kafka/events"}), verdict: result.Unknown, says: "Kafka/events"},
		example{name: "the account's own", then: observing(workload.Observed{CreatorSCC: "restricted-v2"})})
	testRule(t, &serverCheck,
		example{name: "refused", then: observing(workload.Observed{DryRun: &workload.DryRun{Refusal: "no", BySCC: true}}), verdict: result.Rejected, says: "against the prediction"},
		example{name: "not asked"})
	hide := func(p *facts.Pod) { p.Inputs.Hidden = facts.Hidden{Definitions: true, SCCs: []string{"vendor"}} }
	const holdsAll = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all},
  roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: default}]}`
	testRule(t, &sccUnread,
		example{name: "held", pod: pod{Objects: holdsAll}, then: hide, verdict: result.Unknown, says: "vendor"},
		example{name: "not held", then: hide})
	ranAs := func(uid int64) func(*facts.Pod) {
		return observing(workload.Observed{Pods: []workload.AdmittedPod{{UIDs: map[string]int64{"app": uid}}}})
	}
	testRule(t, &dataOwnership,
		example{name: "another UID", pod: pod{Spec: claim, Container: onData}, then: ranAs(999), verdict: result.AtRisk, says: "999"},
		example{name: "the same", pod: pod{Spec: claim, Container: onData}, then: ranAs(1000190000)})
}

func TestWhatWasNotRead(t *testing.T) {
	testRule(t, &unfilledValue,
		example{name: "in a security field", pod: pod{Spec: `securityContext: {runAsUser: "${UID}"}`}, verdict: result.Unknown, says: "runAsUser"},
		example{name: "elsewhere", pod: pod{Container: `env: [{name: A, value: "${A}"}]`}})
	testRule(t, &imageUnread,
		example{name: "an error", then: func(p *facts.Pod) { p.Containers[0].Unread = os.ErrNotExist }, verdict: result.Unknown, says: "could not be read"},
		example{name: "left out"})
	testRule(t, &startUpUnread,
		example{name: "a script from a Secret", verdict: result.Unknown, says: "RUN", pod: pod{
			Script: "true", Container: `command: [sh, -c, "$(RUN)"], env: [{name: RUN, valueFrom: {secretKeyRef: {name: s, key: k}}}]`,
		}},
		example{name: "followed", pod: pod{Script: "true"}})
}

// builtBy gives the pod an image that one RUN has made, judged together with a Dockerfile.
func builtBy(t *testing.T, instructions string, derived bool) func(*facts.Pod) {
	reader, err := imagescan.NewReader(imagescan.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	built, err := reader.Read(t.Context(), testimage.MustParse(t, "program /bin/sh\nprogram /bin/chmod\nlayer /bin/sh -c mkdir /data\ndir /data").Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	joined, err := imagescan.Dockerfile{Path: "Dockerfile", Context: t.TempDir(), Text: []byte("FROM base\n" + instructions)}.Reconcile(t.Context(), built)
	if err != nil {
		t.Fatal(err)
	}
	return func(p *facts.Pod) { p.Containers[0].Model, p.Inputs.Derived = joined, map[string]bool{"app": derived} }
}

func TestAnImageBesideItsDockerfile(t *testing.T) {
	const same = "RUN mkdir /data\n"
	asBuilt := example{name: "as built", then: builtBy(t, same, false)}
	testRule(t, &needsRebuild, asBuilt, example{name: "a later line", then: builtBy(t, same+"RUN chmod g+w /data\n", false), says: "needs a rebuild"})
	testRule(t, &staleImage, asBuilt, example{name: "another build", then: builtBy(t, "RUN make install\n", false), verdict: result.Unknown, says: "is stale"})
	testRule(t, &derivedImage, asBuilt, example{name: "derived", then: builtBy(t, same, true), says: "in place of app"})
}

func TestWhatIsAssumed(t *testing.T) {
	const inRange = "securityContext: {runAsUser: 1000190001}"
	own := namespace("annotations: {openshift.io/sa.scc.uid-range: 1000190000/10000, openshift.io/sa.scc.mcs: 's0:c1,c2'}")
	testRule(t, &assumedRange,
		example{name: "a UID of the made-up range", pod: pod{Spec: inRange}, verdict: result.Unknown, says: "assumed project"},
		example{name: "of the project's own", pod: pod{Spec: inRange, Objects: own}})
	assume := func(p *facts.Pod) { p.Inputs.ReleaseAssumed, p.Inputs.BuiltInPolicy = true, true }
	recent := pod{Spec: sysctl("net.ipv4.tcp_keepalive_time")}
	testRule(t, &assumedRelease,
		example{name: "a sysctl that became safe", pod: recent, then: assume, verdict: result.Unknown, says: "only assumed"},
		example{name: "the release is known", pod: recent})
}
