package compose

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

func inTree(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(archive)), "shop"); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name string) *Service {
	t.Helper()
	project, err := Load(t.Context(), Layers(filepath.ToSlash(filepath.Join("shop", name)), true), document.RealPath("shop"))
	if err != nil {
		t.Fatal(err)
	}
	return project.Services[len(project.Services)-1]
}

func TestServiceBecomesAPod(t *testing.T) {
	const others = "-- .env --\nTAG=7\n-- web.env --\nMODE=file\nHOME=/home/$TAG\n-- conf/a.conf --\nlisten 80\n-- data/.gitkeep --\n-- Dockerfile --\nFROM base\n"
	for _, tt := range []struct{ name, service, want string }{
		{
			"identity and privilege",
			`{image: "app:$TAG", user: "101:102", group_add: ["5", audio], cap_add: [cap_chown], cap_drop: [ALL], read_only: true, pid: host,
			  network_mode: host, sysctls: {net.core.somaxconn: 9}, security_opt: ["no-new-privileges:true", "seccomp=unconfined", "label=disable"]}`,
			`{hostPID: true, hostNetwork: true, securityContext: {supplementalGroups: [5], sysctls: [{name: net.core.somaxconn, value: "9"}]},
			  containers: [{name: web, image: "app:7", securityContext: {runAsUser: 101, runAsGroup: 102, capabilities: {add: [CHOWN], drop: [ALL]},
			  readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, seccompProfile: {type: Unconfined}, seLinuxOptions: {type: spc_t}}}]}`,
		},
		{
			"command and variables",
			`{image: app, entrypoint: sh -c, command: ["echo $$(id) $$HOME $OUTSIDE"], env_file: [web.env, gone.env], environment: [MODE=own, TAG, PASSED, "URL=db:${PORT}", "LEVEL=${LEVEL:-info}"]}`,
			`{containers: [{name: web, image: app, command: [sh, -c], args: ["echo $$(id) $HOME $(OUTSIDE)"], envFrom: [{configMapRef: {name: shop/gone.env}}], env: [
			  {name: HOME, value: /home/7}, {name: LEVEL, value: info}, {name: MODE, value: own}, {name: PASSED, valueFrom: {secretKeyRef: {name: web, key: PASSED}}},
			  {name: TAG, value: "7"}, {name: URL, valueFrom: {secretKeyRef: {name: web, key: URL}}}, {name: OUTSIDE, valueFrom: {secretKeyRef: {name: web, key: OUTSIDE}}}]}]}`,
		},
		{
			"an unset variable where a number belongs",
			`{image: app, ports: ["${IP}:${PORT}:80", "${PORT}", "53:53/udp"], mem_limit: "${MEMORY}", scale: "${COUNT}", restart: "no", platform: linux/arm64}`,
			`{restartPolicy: OnFailure, nodeSelector: {kubernetes.io/arch: arm64}, containers: [{name: web, image: app, ports: [{containerPort: 80, protocol: TCP}, {containerPort: 53, protocol: UDP}]}]}`,
		},
		{
			"data gets a claim, and only the node's own paths a hostPath",
			`{image: app, tmpfs: ["/run:size=1m"], volumes: ["db:/db", "./data:/data", "/srv/shop:/srv", /cache, "/var/run/docker.sock:/sock:ro", "/etc/localtime:/etc/localtime"]}`,
			`{volumes: [{name: db, persistentVolumeClaim: {claimName: db}}, {name: data, persistentVolumeClaim: {claimName: web-data}}, {name: srv, persistentVolumeClaim: {claimName: web-srv}},
			  {name: cache, emptyDir: {}}, {name: sock, hostPath: {path: /var/run/docker.sock}}, {name: run, emptyDir: {medium: Memory}}],
			  containers: [{name: web, image: app, volumeMounts: [{name: db, mountPath: /db}, {name: data, mountPath: /data}, {name: srv, mountPath: /srv},
			  {name: cache, mountPath: /cache}, {name: sock, mountPath: /sock, readOnly: true}, {name: run, mountPath: /run}]}]}`,
		},
		{
			"settings become ConfigMaps, and source code stays in the image",
			`{build: ., secrets: [key], volumes: ["./conf/a.conf:/a", "${PWD}/conf:/etc/app", ".:/src", /src/node_modules]}`,
			`{volumes: [{name: a, configMap: {name: web-a, items: [{key: a.conf, path: a.conf}]}}, {name: etc-app, configMap: {name: web-etc-app, items: [{key: a.conf, path: a.conf}]}},
			  {name: run-secrets-key, secret: {secretName: web-run-secrets-key, items: [{key: key, path: key, mode: 292}]}}],
			  containers: [{name: web, image: shop-web, volumeMounts: [{name: a, mountPath: /a, subPath: a.conf}, {name: etc-app, mountPath: /etc/app},
			  {name: run-secrets-key, mountPath: /run/secrets/key, subPath: key, readOnly: true}]}]}`,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			oneLine := strings.NewReplacer("\n", " ", "\t", "").Replace
			inTree(t, "-- compose.yaml --\nversion: '3'\nsecrets: {key: {file: key.txt}}\nservices:\n  web: "+oneLine(tt.service)+"\n"+others)
			var want corev1.PodSpec
			if err := yaml.UnmarshalStrict([]byte(oneLine(tt.want)), &want); err != nil {
				t.Fatal(err)
			}
			if want.SecurityContext == nil {
				want.SecurityContext, want.Containers[0].SecurityContext = &corev1.PodSecurityContext{}, &corev1.SecurityContext{}
			}
			if diff := cmp.Diff(want, load(t, "compose.yaml").Workload.Template.Spec); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnsetVariableThatAdmissionSeesIsAPlaceholder(t *testing.T) {
	t.Setenv("UID", "1000") // whoever runs sccfit is not who deploys
	inTree(t, "-- compose.yaml --\nservices:\n  web:\n    image: app\n    user: ${UID}:0\n    privileged: ${ALL:?say}\n")
	got := fmt.Sprint(load(t, "compose.yaml").Workload.Placeholders)
	if want := "[{privileged ${ALL} shop/compose.yaml:5} {user ${UID} shop/compose.yaml:4}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLayers(t *testing.T) {
	inTree(t, `
-- compose.yaml --
services:
  web:
    extends: {file: common.yaml, service: app}
-- common.yaml --
services:
  app: {image: app}
-- compose.override.yaml --
services:
  web: {user: root}
-- compose.prod.yaml --
services:
  web:
    privileged: true
-- compose.metrics.yaml --
services:
  metrics: {image: metrics}
-- compose.tuned.yaml --
services:
  metrics: {read_only: true}
`)
	for name, want := range map[string]string{
		"compose.yaml": "compose.yaml compose.override.yaml", "compose.override.yaml": "compose.yaml compose.override.yaml",
		"compose.prod.yaml": "compose.yaml compose.prod.yaml", "compose.metrics.yaml": "compose.metrics.yaml",
		"compose.tuned.yaml": "compose.yaml compose.metrics.yaml compose.tuned.yaml",
	} {
		if got := strings.ReplaceAll(strings.Join(Layers("shop/"+name, true), " "), "shop/", ""); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	w := load(t, "compose.prod.yaml").Workload
	at := w.Origin.Locate(result.NewPath("spec").Item("containers", "web").Child("securityContext", "privileged"))
	if own := w.Template.Spec.Containers[0]; at.String() != "shop/compose.prod.yaml:3" || own.Image != "app" || own.SecurityContext.RunAsUser != nil {
		t.Errorf("got %v at %s", own, at)
	}
}

func TestBrokenEnvFileIsNotQuoted(t *testing.T) {
	inTree(t, "-- compose.yaml --\nservices:\n  web: {image: app}\n-- .env --\nPASSWORD=\"hunter2\n")
	if _, err := Load(t.Context(), []string{"shop/compose.yaml"}, "."); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "shop/.env") {
		t.Errorf("got %v", err)
	}
}
