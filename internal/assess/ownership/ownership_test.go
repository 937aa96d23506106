package ownership_test

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/workload"
)

// The patch is in, and the pod that still runs started as root and switched user.
func TestTheJobForARunningPod(t *testing.T) {
	const mount = "volumeMounts: [{name: data, mountPath: /data}]"
	patched := testpod.Case{
		Spec: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], " +
			"initContainers: [{name: check-data, image: app, command: [sh, -c, 'true'], " + mount + "}]",
		Container: "env: [{name: PGDATA, value: /data/pgdata}], " + mount,
		User:      "root",
		Script: `mkdir -p "$PGDATA"
if [ "$(id -u)" = 0 ]; then chown -R app "$PGDATA"; exec gosu app "$0"; fi
[ -s "$PGDATA/PG_VERSION" ] || initdb
exec postgres`,
		Files: "env PGDATA=/data\ndir /run/postgresql 1777\nlink /var/run /run\nprogram /usr/bin/initdb\nprogram /usr/bin/postgres",
	}
	pod := patched.Facts(t)
	if plans := ownership.SinceLastRun(pod); len(plans) > 0 {
		t.Errorf("with no running pod there are plans: %+v", plans)
	}
	pod.Workload.Observed.Pods = []workload.AdmittedPod{{Name: "app-0", SCC: "anyuid"}}
	plans := ownership.SinceLastRun(pod)
	if len(plans) != 1 || !plans[0].Required {
		t.Fatalf("want one plan that is required: %+v", plans)
	}
	for _, want := range []string{"-user 500 -exec chown -h 1000190000", "mv /data/pgdata.new /data/pgdata"} {
		if !strings.Contains(plans[0].Job.YAML, want) {
			t.Errorf("the Job lacks %q:\n%s", want, plans[0].Job.YAML)
		}
	}
	pod.Workload.Observed.Pods[0].UIDs = map[string]int64{"app": 1000190000, "check-data": 1000190000}
	if plans := ownership.SinceLastRun(pod); len(plans) > 0 {
		t.Errorf("once the new pod runs there are plans: %+v", plans)
	}
}

func TestTheJobHandsOverTheFilesOfEveryWriter(t *testing.T) {
	const mount = "volumeMounts: [{name: data, mountPath: /data}]"
	tests := []struct {
		name, sidecar string
		wantRoot      bool
	}{
		{"a reader owns nothing", "volumeMounts: [{name: data, mountPath: /pg, readOnly: true}]", false},
		{"a second writer", mount, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			pod := testpod.Case{
				Spec:      "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
				Container: mount + "}, {name: sidecar, image: app, command: [server], " + tt.sidecar,
				User:      "root",
				Script:    `if [ "$(id -u)" = 0 ]; then chown -R app /data; exec gosu app "$0"; fi; echo > /data/rows; exec server`,
				Files:     "program /usr/bin/server",
			}.Facts(t)
			pod.Workload.Observed.Pods = []workload.AdmittedPod{{Name: "app-0", SCC: "anyuid"}}
			plans := ownership.SinceLastRun(pod)
			if len(plans) != 1 {
				t.Fatalf("want one plan: %+v", plans)
			}
			if job := plans[0].Job.YAML; !strings.Contains(job, "-user 500 ") || strings.Contains(job, "-user 0 ") != tt.wantRoot {
				t.Errorf("the Job hands over the wrong files:\n%s", job)
			}
		})
	}
}
