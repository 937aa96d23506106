package source

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

func aliasBomb() string {
	var text strings.Builder
	text.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&text, "a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	return text.String()
}

const (
	judged          = "Deployment/web project -:1"
	securityContext = "spec.template.spec.securityContext"
)

// Each is one slip in the Deployment web.
var slips = []struct {
	old, new string
	want     []string
}{
	{"runAsUser: 1001", `runAsUser: "1001"`, []string{judged,
		"problem -:8: Deployment/web: " + securityContext + ".runAsUser is a string, and the API server takes only a whole number there: remove the quotes"}},
	{"runAsUser: 1001", "runAsUser: nginx", []string{
		"problem -:8: Deployment/web: " + securityContext + ".runAsUser must be a whole number, so this Deployment was not read"}},
	{"runAsUser", "runAsuser", []string{judged,
		"problem -:8: Deployment/web: " + securityContext + ".runAsuser is not a field, and has no effect: did you mean runAsUser?"}},
	{"securityContext", "securityContex", []string{judged,
		"problem -:7: Deployment/web: spec.template.spec.securityContex is not a field, and has no effect: did you mean securityContext?"}},
	{"runAsUser: 1001", "privileged: true", []string{judged,
		"problem -:8: Deployment/web: " + securityContext + ".privileged has no effect there: privileged belongs in a container's securityContext"}},
	{"  template:", "  hostNetwork: true\n  template:", []string{judged,
		"problem -:5: Deployment/web: spec.hostNetwork has no effect there: hostNetwork belongs in the pod's spec"}},
	{"fsGroup: 1001", "runAsUser: 0", []string{judged,
		"problem -:9: Deployment/web: " + securityContext + ".runAsUser is a duplicate key, and only this last value counts: keep one"}},
	{"fsGroup", "runAsUser", []string{judged,
		"note -:9: Deployment/web: " + securityContext + ".runAsUser is a duplicate key, with the same value each time"}},
	{"image: app", "image: app, novelty: 1", []string{judged,
		"note -:10: Deployment/web: spec.template.spec.containers[app].novelty is not a field that sccfit knows, and was ignored"}},
	{"image: app", "image: app, capabilities: {}", []string{judged}},
	{"Deployment", "Server", []string{`problem -:1: Server/web: apps/v1 has no kind "Server" that makes pods`}},
	{"apps/v1", "v1", []string{"problem -:1: Deployment/web: v1 has no kind Deployment: did you mean Deployment in apps/v1?"}},
	{"apiVersion: apps/v1\n", "", []string{"problem -:1: Deployment/web: apiVersion is missing"}},
	{", image: app", "", []string{"problem -:1: Deployment/web: is a patch and not a whole workload, " +
		"since it has no selector, and a container has no image; scan the kustomization that applies it"}},
	{"apps/v1", "apps.kruise.io/v1", []string{
		"Deployment/web project -:6", "operator-pods -:1 Deployment/web"}},
	{"1001", "{{ .Values.uid }}", []string{"problem -:8: a key is a mapping; if this is a template, render it first"}},
	{"spec:", aliasBomb() + "spec:", []string{"problem -:15: aliases expand to far more values than the document has bytes"}},
	{"{name: web}", "&self {name: *self}", []string{"problem -:3: values are nested more than 1000 deep"}},
	{web, "{\n  \"kind\": \"Pod\",\n  \"spec\": {\n", []string{"problem -:3: invalid JSON: unexpected end of JSON input"}},
}

func TestSlipsAreNamed(t *testing.T) {
	for i, slip := range slips {
		t.Run(fmt.Sprint(i), func(t *testing.T) { expect(t, loadText(strings.Replace(web, slip.old, slip.new, 1)), slip.want...) })
	}
}

func TestPlaceholders(t *testing.T) {
	text := strings.NewReplacer("runAsUser: 1001", "runAsUser: <path:secret/web#uid>",
		"image: app", "image: app, ports: [{containerPort: <port>}], resources: {limits: {cpu: <cpu>}}").Replace(web)
	inv := loadText(text + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {b: <b | base64encode>}, stringData: {a: x}}\n" +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, binaryData: {b: <b>}}\n")
	expect(t, inv, judged)
	want := []workload.Placeholder{{Field: "spec.securityContext.runAsUser", Text: "<path:secret/web#uid>", Source: result.Source{File: "-", Line: 8}}}
	if w := inv.Workloads[0]; !cmp.Equal(want, w.Placeholders) || w.Template.Spec.SecurityContext.RunAsUser != nil {
		t.Errorf("got %+v", w)
	}
	if got := inv.SecretKeys[workload.Key{Namespace: "project", Name: "s"}]; !cmp.Equal(got, []string{"a", "b"}) || len(inv.ConfigMaps) != 1 {
		t.Errorf("got %v and %v", got, inv.ConfigMaps)
	}
}

const fullDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, since: 2024-01-01}, creationTimestamp: null}
    spec:
      hostIPC: no
      securityContext: {runAsUser: 1_001, supplementalGroups: [], sysctls: [{name: a, value: "0"}]}
      containers:
      - &app
        name: app
        image: registry.example.com/shop/web:1
        args: [café, "\U0001F642"]
        env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: {name: s, key: b}}}]
        ports: [{containerPort: 8080, name: http}]
        resources: {limits: {cpu: 0.5, memory: 1Gi}}
        readinessProbe: {httpGet: {path: /, port: http}}
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: True}
        volumeMounts: [{name: s, mountPath: /s}]
      - <<: *app
        name: twin
      volumes: [{name: s, secret: {secretName: s, defaultMode: 0440}}]
`

func TestOrdinaryFormsAreReadAsKubectlReadsTheCleanFile(t *testing.T) {
	var want appsv1.Deployment
	asJSON, err := yaml.YAMLToJSON([]byte(fullDeployment))
	if err != nil || json.Unmarshal(asJSON, &want) != nil {
		t.Fatal(err)
	}
	for _, text := range []string{fullDeployment, "%YAML 1.1\n--- # one\n" + fullDeployment + "...\n---\n", string(asJSON)} {
		for _, mark := range []string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
			for _, newline := range []string{"\n", "\r\n"} {
				inv := loadText(string(input.Encode(strings.ReplaceAll(text, "\n", newline), []byte(mark))))
				if len(summary(inv)) != 1 || len(inv.Workloads) != 1 {
					t.Fatalf("%q, %q: %v", mark, newline, summary(inv))
				}
				if diff := cmp.Diff(want.Spec.Template, inv.Workloads[0].Template); diff != "" {
					t.Fatalf("%q, %q:\n%s", mark, newline, diff)
				}
			}
		}
	}
}

// FuzzFile checks that any file gives workloads that can be located, or problems, and never a panic.
func FuzzFile(f *testing.F) {
	f.Add(fullDeployment)
	f.Add(`{"kind": "Template", "apiVersion": "v1", "parameters": [{"name": "A", "value": "{}"}], "objects": [{"kind": "List", "items": ["${{A}}"]}]}`)
	for _, slip := range slips {
		if !strings.Contains(slip.new, "*a1") {
			f.Add(strings.Replace(web, slip.old, slip.new, 1))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		inv := New()
		inv.addFile(&File{Content: []byte(text)}, setting{named: true})
		for _, w := range inv.Workloads {
			if len(w.Template.Spec.Containers) == 0 || w.Origin.Locate(result.NewPath("spec", "hostPID")).Line < 1 {
				t.Errorf("got %+v", w)
			}
		}
	})
}

// BenchmarkLoad reads 10,000 workloads, beside the plain decoding of the same JSON.
func BenchmarkLoad(b *testing.B) {
	const count = 10_000
	item, _ := yaml.YAMLToJSON([]byte(fullDeployment))
	list := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Repeat(string(item)+",\n", count-1) + string(item) + "]}"
	for name, text := range map[string]string{"JSON": list, "YAML": strings.Repeat("---\n"+fullDeployment, count)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := len(loadText(text).Workloads); got != count {
					b.Fatal(got)
				}
			}
		})
	}
	b.Run("encoding/json", func(b *testing.B) {
		for b.Loop() {
			if err := json.Unmarshal([]byte(list), new(appsv1.DeploymentList)); err != nil {
				b.Fatal(err)
			}
		}
	})
}
