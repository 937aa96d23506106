package verify

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

func newVerifier() *verifier { return &verifier{engine: engine.Default(engine.Podman)} }

func TestTheLayerHoldsWhatTheNodeAdds(t *testing.T) {
	pod := testpod.Case{
		Script: "true", Files: "file /scratch/shipped",
		Spec:      "volumes: [{name: s, emptyDir: {}}, {name: c, configMap: {name: c}}, {name: h, hostPath: {path: /etc}}]",
		Container: "volumeMounts: [{name: s, mountPath: /scratch}, {name: c, mountPath: /etc/a, subPath: a}, {name: h, mountPath: /host}]",
		Objects:   "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: green}}\n---\n" + testpod.Grant("hostaccess"),
	}.Facts(t)
	v := newVerifier()
	r := &podRun{verifier: v, config: v.asAdmitted(pod, nil)}
	c := r.config.containers[0]
	view, err := imagescan.NewPod(r.config.volumes).View(c.Model, c.process)
	if err != nil {
		t.Fatal(err)
	}
	layer, spec := newLayer(view), engine.Spec{}
	for _, mount := range c.process.Mounts {
		if err := r.mount(t.Context(), c, mount, layer, &spec); err != nil {
			t.Fatal(err)
		}
	}
	addCreated(layer, c.Model, []string{"/etc/passwd", "/etc/group"})

	want := []string{"/etc", "/etc/a", "/etc/passwd", "/host", "/host/.wh..wh..opq", "/scratch", "/scratch/.wh..wh..opq"}
	if got := slices.Sorted(maps.Keys(layer.content)); !slices.Equal(got, want) {
		t.Errorf("the layer has %s, want %s", got, want)
	}
	if passwd := string(layer.content["/etc/passwd"]); !strings.Contains(passwd, "\n1000190000:x:1000190000:0:") || string(layer.content["/etc/a"]) != "green" {
		t.Errorf("the layer's content is %q", layer.content)
	}
	if len(spec.Mounts) != 2 || slices.ContainsFunc(spec.Mounts, func(m engine.Mount) bool { return strings.Contains(m.Volume, "/") }) {
		t.Errorf("want two of the engine's own volumes, and no host path: %+v", spec.Mounts)
	}
}

func TestAPreparedImageHasNoVolumes(t *testing.T) {
	image, err := testimage.MustParse(t, "volume /data\nenv A=image\nenv B=image\ndir /data").Build()
	if err != nil {
		t.Fatal(err)
	}
	if image, err = preparedImage(image, newLayer(nil), []string{"A=pod"}, "name"); err != nil {
		t.Fatal(err)
	}
	file, err := image.ConfigFile()
	if err != nil || len(file.Config.Volumes) > 0 || !slices.Equal(file.Config.Env, []string{"B=image", "A=pod"}) {
		t.Errorf("%+v, %v", file.Config, err)
	}
}

func TestARootlessEngineGetsAStandInID(t *testing.T) {
	v := newVerifier()
	v.engine.MaxID, v.engine.Rootless = 65536, true
	process := v.asAdmitted(testpod.Case{Script: "true", Spec: "securityContext: {supplementalGroups: [5, 70000]}"}.Facts(t), nil).containers[0].process
	if got := fmt.Sprint(*process.UID, process.Groups); got != "61900 [5 61899 61900]" {
		t.Errorf("the UID and groups are %s", got)
	}
	if !strings.Contains(strings.Join(v.differences, "\n"), "61900 stood in for 1000190000") {
		t.Errorf("the stand-in is not owned up to: %q", v.differences)
	}
}

func TestTheControlRunsAsItsOwnUser(t *testing.T) {
	pod := testpod.Case{Script: "true", User: "app:root", Container: "securityContext: {readOnlyRootFilesystem: true}"}.Facts(t)
	v := newVerifier()
	v.subject.Workload, v.subject.Inputs = pod.Workload, pod.Inputs
	p := v.asOwnUser().containers[0].process
	if *p.UID != 500 || *p.GID != 0 || p.ReadOnlyRoot || p.NoNewPrivileges || !slices.Contains(p.Capabilities, "SETUID") {
		t.Errorf("%d:%d, %+v", *p.UID, *p.GID, p)
	}
}

func TestSecretsStayOutOfTheLog(t *testing.T) {
	pod := testpod.Case{Script: "true", Container: "env: [{name: DB_PASSWORD, value: hunter22}, {name: KEY, valueFrom: {secretKeyRef: {name: s, key: k}}}]"}.Facts(t)
	v := newVerifier()
	v.Env = []model.Variable{{Name: "TOKEN", Value: "given-token"}, {Name: "MODE", Value: "demo"}}
	c := v.asAdmitted(pod, nil).containers[0]
	variables := strings.Join(environment(c.process, model.Identity{Home: "/"}), " ")
	if want := "HOME=/ DB_PASSWORD=hunter22 KEY=" + placeholder + " TOKEN=given-token MODE=demo"; variables != want {
		t.Errorf("the container gets %s, want %s", variables, want)
	}
	if got, want := secret.Mask(variables, c.secrets...), "HOME=/ DB_PASSWORD=*** KEY=*** TOKEN=*** MODE=demo"; got != want {
		t.Errorf("the log shows %s, want %s", got, want)
	}
}

func TestARewrittenBuildLeavesTheProjectAlone(t *testing.T) {
	project := t.TempDir()
	dockerfile, script := filepath.Join(project, "Dockerfile"), filepath.Join(project, "start.sh")
	for _, name := range []string{dockerfile, script} {
		if err := os.WriteFile(name, []byte("old"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	file, context, err := layOut(filepath.Join(t.TempDir(), "build"), imagescan.Dockerfile{Path: dockerfile, Context: project},
		[]model.Rewrite{{Path: dockerfile, After: []byte("new")}, {Path: script, After: []byte("new")}})
	if err != nil {
		t.Fatal(err)
	}
	copied := filepath.Join(context, "start.sh")
	for name, want := range map[string]string{dockerfile: "old", script: "old", file: "new", copied: "new"} {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if info, err := os.Stat(copied); err != nil || info.Mode() != 0o700 {
		t.Errorf("the copy lost its mode: %v, %v", info, err)
	}
}
