package remedy

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

// postgresPod runs an entrypoint that sets the mode of its data directory, as the usual one does.
func postgresPod(container, spec string) testpod.Case {
	return testpod.Case{
		Spec: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: conf, configMap: {name: conf}}], " + spec, Container: container, User: "root",
		Script:  `mkdir -p "$PGDATA"; chmod 700 "$PGDATA" || true` + "\n" + postgresScript,
		Files:   postgresFiles + "\nprogram /usr/bin/server\nfile /usr/bin/healthy 0755\n| #!/bin/sh\n| test -f /data/postmaster.pid",
		Objects: "{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {a.conf: \"hba_file = '/data/pg_hba.conf'\"}}",
	}
}

func TestDataDoesNotMoveFromUnderWhatNamesIt(t *testing.T) {
	const sidecar = "}, {name: side, image: app, "
	data := mountedOn("/data")
	tests := []struct{ name, container, spec, want string }{
		{"a probe", data + ", livenessProbe: {exec: {command: [test, -f, /data/postmaster.pid]}}", "", "a probe of app"},
		{"a probe's script", data + ", readinessProbe: {exec: {command: [healthy]}}", "", "a probe of app"},
		{"a hook", data + ", lifecycle: {preStop: {exec: {command: [pg_ctl, -D/data, stop]}}}", "", "a lifecycle hook of app"},
		{"a mount below", "volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /data/a.conf, subPath: a.conf}]", "", "the mount on /data/a.conf"},
		{"a mounted file", "volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /conf}]", "", "the mounted file a.conf"},
		{"an init container", data, "initContainers: [{name: seed, image: app, command: [server, --to=/pg/], " + mountedOn("/pg") + "}]", "the command of seed"},
		{"a sidecar's variable", data + sidecar + "command: [server], " + data, "", "the variable PGDATA of side"},
		{"a part of the claim", data + sidecar + "command: [server], volumeMounts: [{name: data, mountPath: /wal, subPath: pg_wal}]", "", "the mount on /wal"},
		{"a probe that follows the variable", data + ", livenessProbe: {exec: {command: [sh, -c, 'test -f $PGDATA/data /database']}}", "", ""},
		{"a sidecar without the claim", data + sidecar + "command: [server, /data]", "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedies, failures := search(t, postgresPod(tt.container, tt.spec), Options{})
			move, best := result.Choose(remedies, "manifest"), result.Choose(remedies, "")
			if move == nil || best == nil {
				t.Fatalf("no move, or no default: %+v %q", remedies, failures)
			}
			if tt.want == "" {
				if best != move {
					t.Errorf("the move has the harms %+v", move.Harms)
				}
				return
			}
			if !slices.ContainsFunc(move.Harms, func(h result.Harm) bool { return h.Kind == result.DataNotFound && strings.Contains(h.Message, tt.want) }) {
				t.Errorf("the move has the harms %+v, want %q", move.Harms, tt.want)
			}
			if best.ID != idNonRoot {
				t.Errorf("the default is %s, want %s: %q", best.ID, idNonRoot, best.Because)
			}
		})
	}
}

func TestDataThatCannotMoveStaysWithItsUser(t *testing.T) {
	c := postgresPod("volumeMounts: [{name: data, mountPath: /data, subPath: pg}]", "")
	c.Objects += "\n---\n" + otherPod("containers: [{name: backup, image: app}], "+claimVolume)
	remedies, _ := search(t, c, Options{})
	best := result.Choose(remedies, "")
	if best == nil || best.ID != idNonRoot || len(best.Data) != 1 {
		t.Fatalf("the default is %+v", best)
	}
	if steps := strings.Join(best.Steps, "; "); !strings.Contains(steps, "runAsUser: 500") || !strings.Contains(steps, "check-data-owner") || strings.Contains(steps, "pgdata") {
		t.Errorf("the steps are %q", steps)
	}
	if data := best.Data[0]; data.Required || !data.NewClaim || !strings.Contains(data.Job.YAML, "chown 500 '/data/pg'") {
		t.Errorf("want a Job for a new claim alone: %+v\n%s", data, data.Job.YAML)
	}
}

func TestDataMovesInADirectoryThatIsNamedForThePod(t *testing.T) {
	const mount = "volumeMounts: [{name: data, mountPath: /data, subPathExpr: $(POD)}], "
	remedies, _ := search(t, postgresPod(mount+"env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]", ""), Options{})
	best := result.Choose(remedies, "")
	if best == nil || best.Grant != nil || len(best.Data) != 1 {
		t.Fatalf("the default is %+v", best)
	}
	if job := best.Data[0].Job.YAML; !strings.Contains(job, `subPath: "$(POD)"`) || !strings.Contains(job, "mv /data/pgdata.new /data/pgdata") {
		t.Errorf("the Job is\n%s", job)
	}
	if guard := string(best.Fields[len(best.Fields)-1].Value); !strings.Contains(guard, "metadata.name") {
		t.Errorf("the guard lacks the variable: %s", guard)
	}
}
