package remedy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

const (
	claimVolume = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	fixedUser   = "securityContext: {runAsUser: 500, fsGroup: 500}, "

	postgresFiles  = "env PGDATA=/data\ndir /data 500:500\ndir /run/postgresql 1777\nlink /var/run /run\nprogram /usr/bin/initdb\nprogram /usr/bin/postgres"
	postgresScript = `if [ "$(id -u)" = 0 ]; then chown -R app "$PGDATA"; exec gosu app "$0"; fi
[ -s "$PGDATA/PG_VERSION" ] || initdb
exec postgres`
)

func mountedOn(dir string) string { return "volumeMounts: [{name: data, mountPath: " + dir + "}]" }

func otherPod(spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: other}, spec: {" + spec + "}}"
}

func harmKinds(remedy *result.Remedy) (kinds []result.HarmKind) {
	for _, harm := range remedy.Harms {
		kinds = distinct.Append(kinds, harm.Kind)
	}
	return kinds
}

func TestARemedyThatDoesHarmIsNeverTheDefault(t *testing.T) {
	const readOnly = "securityContext: {readOnlyRootFilesystem: true}"
	tests := []struct {
		name string
		testpod.Case
		remedy string
		want   result.HarmKind
	}{
		{"a read-only root", testpod.Case{Container: readOnly, Script: "echo > /srv/x", Files: "dir /srv 0775\nfile /srv/base\n| a"}, "manifest", result.ProtectionLost},
		{"a directory of code", testpod.Case{Script: "[ -f /app/ready ] || touch /app/ready", Files: "dir /app\nfile /app/app.py\n| a"}, "image", result.ProtectionLost},
		{"a seccomp profile", testpod.Case{
			Spec: "securityContext: {runAsUser: 500, seccompProfile: {type: RuntimeDefault}}", Objects: testpod.Grant("anyuid"), Script: `[ "$(id -u)" = 500 ] || exit 1`,
		}, idHeld, result.ProtectionLost},
		{"an SELinux level", testpod.Case{Spec: `securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}`, Script: "true"}, "manifest", result.ProtectionLost},
		{"settings in the home", testpod.Case{
			Script: "exec rabbitmq-server", Files: "env HOME=/home/app\ndir /home/app 500:0 0770\nfile /home/app/.erlang.cookie 500:500 0400\n| a\nprogram /usr/bin/rabbitmq-server\n" +
				"dir /var/lib/rabbitmq 0777\ndir /var/log/rabbitmq 0777",
		}, "manifest", result.BehaviourChanges},
		{"a file that a restart finds on the emptyDir", testpod.Case{Script: "mkdir /var/cache/app/x", Files: "dir /var/cache/app"}, "manifest", result.SecondStartFails},
		{"a data directory that moves in the image", testpod.Case{
			Script: postgresScript, Files: postgresFiles, Container: "envFrom: [{configMapRef: {name: unread}}]",
		}, "image", result.DataNotFound},
		{"a claim that another workload mounts", testpod.Case{
			Spec: claimVolume, Container: mountedOn("/data"), User: "root", Script: postgresScript, Files: postgresFiles,
			Objects: otherPod("containers: [{name: backup, image: app}], " + claimVolume),
		}, "manifest", result.OthersChange},
		{"a USER that another workload cannot run as", testpod.Case{
			User: "root", Script: "true", Container: "command: [gosu, app, cat, /etc/passwd]",
			Objects: otherPod("containers: [{name: setup, image: app, command: [useradd, guest]}]"),
		}, "image", result.OthersChange},
		{"a working directory that leads to a claim", testpod.Case{
			Spec: claimVolume, Container: mountedOn("/data"), Script: "echo > started; mkdir -p data/db; echo > data/db/rows", Files: "program /usr/bin/server",
		}, "manifest", result.DataNotFound},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedies, failures := search(t, tt.Case, Options{})
			named := result.Choose(remedies, tt.remedy)
			if named == nil {
				t.Fatalf("no remedy %s among %+v %q", tt.remedy, remedies, failures)
			}
			if !slices.Contains(harmKinds(named), tt.want) {
				t.Errorf("%q has the harms %+v, want %s", named.Steps, named.Harms, tt.want)
			}
			if best := result.Choose(remedies, ""); best != nil && (best != &remedies[0] || len(best.Harms) > 0) {
				t.Errorf("the default is %+v, and the first is %s", best, remedies[0].ID)
			}
		})
	}
}

func TestWhatSuitsOnlyOpenShift(t *testing.T) {
	const appends = "echo >> /data/journal"
	tests := []struct {
		name string
		testpod.Case
		want string // in the reason; empty if the edits suit both clusters
	}{
		{"the image's user is root", testpod.Case{Spec: "securityContext: {runAsUser: 500}", User: "root", Script: "true"}, "run as root"},
		{"the image's user is the same", testpod.Case{Spec: "securityContext: {runAsUser: 500, runAsGroup: 500}", Script: "true"}, ""},
		{"the image is left out", testpod.Case{Spec: "securityContext: {runAsUser: 500}"}, "was not read"},
		{"USER is a name", testpod.Case{Spec: "securityContext: {runAsUser: 500, runAsNonRoot: true}", Script: "true"}, "refused by the kubelet"},
		{"fsGroup opens a claim", testpod.Case{Spec: "securityContext: {fsGroup: 500}, " + claimVolume, Container: mountedOn("/data"), Script: "true"}, "lose group 500"},
		{"fsGroup opens a Secret", testpod.Case{
			Spec: "securityContext: {fsGroup: 500}, volumes: [{name: data, secret: {secretName: s, defaultMode: 256}}]", Container: mountedOn("/keys"), Script: "true",
		}, "lose group 500"},
		{"fsGroup opens nothing", testpod.Case{Spec: "securityContext: {fsGroup: 500}, volumes: [{name: data, emptyDir: {}}]", Container: mountedOn("/data"), Script: appends}, ""},
		{"root wrote the claim", testpod.Case{Spec: "securityContext: {runAsUser: 0}, " + claimVolume, Container: mountedOn("/data"), Script: appends}, "unable to create /data/journal"},
		{"start-up does less", testpod.Case{
			Spec: "securityContext: {runAsUser: 0}", Script: `if [ "$(id -u)" = 0 ]; then echo > /srv/bundle.pem; fi`, Files: "dir /srv",
		}, "no longer write /srv/bundle.pem"},
		{"a capability comes back", testpod.Case{
			Container: "securityContext: {capabilities: {drop: [ALL]}}, command: [server]", Script: "true", Files: "program /usr/bin/server caps=NET_BIND_SERVICE",
		}, "gain NET_BIND_SERVICE"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedies, failures := search(t, tt.Case, Options{})
			best := result.Choose(remedies, "")
			if best == nil || best.Grant != nil {
				t.Fatalf("no default without a grant: %+v %q", remedies, failures)
			}
			if got := strings.Join(best.OpenShiftOnly, "; "); (got == "") != (tt.want == "") || !strings.Contains(got, tt.want) {
				t.Errorf("%q suits only OpenShift because %q, want %q", best.Steps, got, tt.want)
			}
		})
	}
}

func TestStepsThatKeepData(t *testing.T) {
	const home = "dir /home/app 500:500\nprogram /usr/bin/server"
	tests := []struct {
		name string
		testpod.Case
		want, not string // among the default's steps
	}{
		{"a declared VOLUME gets a claim", testpod.Case{Script: "touch /var/builds/started.log", Files: "volume /var/builds\ndir /var/builds 500:500"}, "mount the new claim app-builds on /var/builds", "emptyDir"},
		{"so does the user's home", testpod.Case{Script: "touch /home/app/started.log", Files: home}, "mount the new claim app-app on /home/app", "emptyDir"},
		{"a VOLUME of logs does not", testpod.Case{Script: "touch /var/log/app/x.log", Files: "volume /var/log/app\ndir /var/log/app 500:500"}, "emptyDir", "claim"},
		{"a PID file says nothing of an opaque program's directory", testpod.Case{Script: "touch /srv/app/x.pid; exec server", Files: "dir /srv/app 500:500\nprogram /usr/bin/server"}, "let group 0 write", "emptyDir"},
		{"HOME stays where the claim is", testpod.Case{Spec: claimVolume, Container: mountedOn("/home/app"), Script: `mkdir -p "$HOME/.app"`, Files: home}, "set HOME to /home/app", "/tmp"},
		{"and where the settings are", testpod.Case{
			Container: "securityContext: {readOnlyRootFilesystem: true}", Script: `mkdir -p "$HOME/.cache/x"`, Files: home + "\nfile /home/app/.apprc\n| a",
		}, "set HOME to /home/app", "/tmp"},
		{"also for an opaque program", testpod.Case{Spec: fixedUser + claimVolume, Container: mountedOn("/home/app/.app"), Script: "exec server", Files: home}, "set HOME to /home/app", "/tmp"},
		{"a second mount leaves modes alone", testpod.Case{Spec: claimVolume, Container: mountedOn("/data"), User: "root", Script: postgresScript, Files: postgresFiles}, "OnRootMismatch", "emptyDir"},
		{"unless start-up sets them", testpod.Case{
			Spec: claimVolume, Container: mountedOn("/data"), User: "root", Script: `mkdir -p "$PGDATA"; chmod 700 "$PGDATA" || true` + "\n" + postgresScript, Files: postgresFiles,
		}, "add the init container check-data", "OnRootMismatch"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedies, failures := search(t, tt.Case, Options{})
			best := result.Choose(remedies, "")
			if best == nil {
				t.Fatalf("no default: %+v %q", remedies, failures)
			}
			if steps := strings.Join(best.Steps, "; "); !strings.Contains(steps, tt.want) || strings.Contains(steps, tt.not) {
				t.Errorf("the steps are %q, want %q and no %q", steps, tt.want, tt.not)
			}
			if strings.Contains(tt.want, "new claim") && (len(best.Objects) != 1 || len(best.Data) > 0) {
				t.Errorf("a new claim has the objects %+v, and the data plans %+v", best.Objects, best.Data)
			}
		})
	}
}

func TestMovedDataIsGuardedAndCarriedOver(t *testing.T) {
	pod := testpod.Case{
		Spec: claimVolume, Container: "volumeMounts: [{name: data, mountPath: /data, subPath: pg}]", User: "root", Script: postgresScript, Files: postgresFiles,
	}.Facts(t)
	planner := NewPlanner(pod.Inputs.Scope.Workloads, Options{})
	remedies, _ := planner.Search(pod)
	best := result.Choose(remedies, "")
	if best == nil || len(best.Data) != 1 || !best.Data[0].Required || len(best.OpenShiftOnly) == 0 {
		t.Fatalf("want a default for OpenShift only, with a Job that is required: %+v", best)
	}
	// It starts as root, but the files belong to the user that it switches to.
	for _, want := range []string{"-user 500 ", "mv /data/pg/pgdata.new /data/pg/pgdata"} {
		if job := best.Data[0].Job.YAML; !strings.Contains(job, want) {
			t.Errorf("the Job lacks %q:\n%s", want, job)
		}
	}
	var order []string
	for _, action := range best.Actions {
		if order = append(order, fmt.Sprint(action.Stage, " ", action.Who)); action.Undo == "" {
			t.Errorf("%q cannot be undone", action.Do)
		}
	}
	if want := []string{"data cluster-admin", "workload developer"}; !slices.Equal(order, want) {
		t.Errorf("the actions are %q, want %q", order, want)
	}
	after := planner.After(pod, best.ID)
	if fresh, full := after.Containers[0].Trace, after.StartedAfter(onKubernetes(pod)).Containers[0].Trace; fresh.OwnExits != 0 || full.OwnExits == 0 {
		t.Errorf("the guard stops %d times on an empty claim, and %d times on a full one", fresh.OwnExits, full.OwnExits)
	}
}

func TestALimitIsNoReasonForAGrant(t *testing.T) {
	pod := testpod.Case{Script: "echo > /srv/a/x; echo > /srv/b/x; echo > /srv/c/x", Files: "dir /srv/a 500:500\ndir /srv/b 500:500\ndir /srv/c 500:500"}.Facts(t)
	planner := NewPlanner(pod.Inputs.Scope.Workloads, Options{})
	planner.maxSteps = 2
	remedies, _ := planner.Search(pod)
	if best := result.Choose(remedies, ""); best != nil {
		t.Errorf("the default is %q", best.Summary)
	}
	grant := result.Choose(remedies, idNonRoot)
	if grant == nil || !slices.Contains(harmKinds(grant), result.MayBeNeedless) || !strings.Contains(strings.Join(grant.Because, "\n"), "gave up") {
		t.Errorf("the grant does not say that the search gave up: %+v", grant)
	}
}

func TestARootServerKeepsItsCapabilities(t *testing.T) {
	remedies, _ := search(t, testpod.Case{User: "root", Script: `[ "$(id -u)" = 0 ] || exit 1`}, Options{})
	if best := result.Choose(remedies, ""); best == nil || best.ID != idCustomRoot || !strings.Contains(best.Grant.Custom.YAML, "- KILL") {
		t.Errorf("the default is %+v", best)
	}
}

func TestAWorkloadThatAnOperatorOwns(t *testing.T) {
	pod := testpod.Case{Spec: "hostPID: true"}.Facts(t)
	pod.Workload.Observed.Owner, pod.Workload.Observed.CreatorSCC = "Kafka/events", "unread"
	remedies, _ := NewPlanner(pod.Inputs.Scope.Workloads, Options{}).Search(pod)
	if kinds := harmKinds(&remedies[0]); !slices.Contains(kinds, result.UndoneByController) || !slices.Contains(kinds, result.MayBeNeedless) {
		t.Errorf("%q has the harms %q", remedies[0].Summary, kinds)
	}
}

func TestReplicasNeverShareANewClaim(t *testing.T) {
	pod := testpod.Case{
		Container: "securityContext: {readOnlyRootFilesystem: true}", Script: "touch /var/builds/x", Files: "volume /var/builds\ndir /var/builds 500:500",
	}.Facts(t)
	pod.Workload.Replicas = 3
	remedies, _ := NewPlanner(pod.Inputs.Scope.Workloads, Options{}).Search(pod)
	claim := result.Choose(remedies, "manifest")
	if result.Choose(remedies, "") != nil || claim == nil || len(claim.Objects) != 1 || !slices.Contains(harmKinds(claim), result.BehaviourChanges) {
		t.Errorf("want the claim, and only by name: %+v", remedies)
	}
}

func TestOneFileBesideCodeIsOpenedAlone(t *testing.T) {
	for user, file := range map[string]string{"root": "/app/app.pid", "app": "/app/settings.ini"} {
		remedies, _ := search(t, testpod.Case{User: user, Script: "echo 1 > " + file, Files: "dir /app\nfile /app/app.py\n| a"}, Options{})
		best := result.Choose(remedies, "")
		if best == nil || best.Steps[0] != "create "+file+" for group 0" || slices.Contains(best.Steps, "let group 0 write /app") {
			t.Errorf("for the user %s, the default is %+v", user, best)
		}
	}
}

func TestADirectoryBesideCodeIsMadeAlone(t *testing.T) {
	remedies, _ := search(t, testpod.Case{Script: "mkdir -p /app/results; echo > /app/results/a", Files: "dir /app\nfile /app/app.py\n| a"}, Options{})
	if image := result.Choose(remedies, "image"); image == nil || len(image.Harms) > 0 || image.Steps[0] != "create /app/results for group 0" {
		t.Errorf("the image's remedy is %+v", image)
	}
}
