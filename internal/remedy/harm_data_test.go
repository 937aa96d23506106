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
		})
	}
}
