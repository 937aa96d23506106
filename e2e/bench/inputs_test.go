//go:build e2e

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tree is the text of some files, by name.
type tree map[string]string

// write puts the files in a new directory.
func (t tree) write(b *testing.B) string {
	dir := b.TempDir()
	for name, text := range t {
		check(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// repeat joins a text for each number below n.
func repeat(n int, text func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(text(i))
	}
	return all.String()
}

// numbered returns a format as a function of the one number that goes into it.
func numbered(format string) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, i) }
}

// estateImages are the runtime cases that the workloads run.
var estateImages = []string{"nginx-stock", "postgres-group0-pgdata", "redis-gosu-entrypoint", "gunicorn-logs-link", "apache-apache2ctl"}

// workload is one of an estate's Deployments, which come twenty to a namespace, each with a variable of its own.
// Of every ten, three fix their UID, one mounts the node's logs, and six ask for nothing.
func workload(i int) string {
	context, volume := "{}", "emptyDir: {}"
	switch i % 10 {
	case 0, 1, 2:
		context = fmt.Sprintf("{runAsUser: %d, fsGroup: %[1]d, runAsNonRoot: true}", 1000+i%7)
	case 3:
		volume = "hostPath: {path: /var/log}"
	}
	return fmt.Sprintf(deployment, i, i/20, context, estateImages[i/10%len(estateImages)], volume)
}

// rejected is a workload that fixes its UID.
func rejected(i int) string {
	return fmt.Sprintf(deployment, i, i/20, "{runAsUser: 1000}", estateImages[0], "emptyDir: {}")
}

const deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: team-%[2]d
  labels:
    app.kubernetes.io/name: app-%[1]d
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: app-%[1]d
  template:
    metadata:
      labels:
        app.kubernetes.io/name: app-%[1]d
    spec:
      securityContext: %[3]s
      containers:
        - name: app
          image: registry.example/%[4]s
          ports:
            - containerPort: 8080
          env:
            - name: SERVICE_NAME
              value: app-%[1]d
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              memory: 128Mi
          readinessProbe:
            httpGet:
              path: /healthz
              port: 8080
          volumeMounts:
            - name: work
              mountPath: /work
      volumes:
        - name: work
          %[5]s
`

func manifests(n int) tree { return tree{"estate.yaml": repeat(n, workload)} }

// oneOverlay builds on a base of rejected workloads.
func oneOverlay(n int) tree {
	return tree{"base/all.yaml": repeat(n, rejected), "base/kustomization.yaml": "resources: [all.yaml]\n", "overlay/kustomization.yaml": "resources: [../base]\n"}
}

// applications has a kustomization for each workload.
func applications(n int) tree {
	files := tree{}
	for i := range n {
		files[fmt.Sprintf("apps/app-%d/kustomization.yaml", i)] = "resources: [app.yaml]\n"
		files[fmt.Sprintf("apps/app-%d/app.yaml", i)] = workload(i)
	}
	return files
}

// sharedRBAC has applications, and twice as many bindings in a plain file, which count for them all.
func sharedRBAC(n int) tree {
	files := applications(n)
	files["rbac.yaml"] = repeat(2*n, func(i int) string {
		return fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: job-%[1]d, namespace: team-%[2]d}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'system:openshift:scc:nonroot-v2'}
subjects: [{kind: ServiceAccount, name: job-%[1]d, namespace: team-%[2]d}]
`, i, i/40)
	})
	return files
}

func charts(n int) tree {
	files := tree{}
	for i := range n {
		dir := fmt.Sprintf("charts/app-%d/", i)
		files[dir+"Chart.yaml"] = fmt.Sprintf("{apiVersion: v2, name: app-%d, version: 1.0.0}\n", i)
		files[dir+"values.yaml"] = "replicas: 2\n"
		files[dir+"templates/app.yaml"] = strings.Replace(workload(i), "replicas: 2", "replicas: {{ .Values.replicas }}", 1)
	}
	return files
}

func templates(n int) tree {
	files := tree{}
	for i := range n {
		object := strings.ReplaceAll(strings.TrimPrefix(workload(i), "---"), "\n", "\n  ")
		files[fmt.Sprintf("app-%d.yaml", i)] = fmt.Sprintf(`apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: app-%d}
parameters: [{name: MEMORY, value: 128Mi}]
objects:
-%s
`, i, strings.Replace(object, "128Mi", "${MEMORY}", 1))
	}
	return files
}

func flux(n int) tree {
	files := applications(n)
	files["clusters/prod/apps.yaml"] = repeat(n, numbered(`---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app-%[1]d, namespace: flux-system}
spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: ./apps/app-%[1]d}
`))
	return files
}

const estateRepository = "https://git.example/estate.git"

func argoCD(n int) tree {
	files := applications(n)
	files["argocd/apps.yaml"] = repeat(n, numbered(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app-%[1]d, namespace: argocd}
spec:
  project: default
  source: {repoURL: '`+estateRepository+`', path: apps/app-%[1]d}
  destination: {server: 'https://kubernetes.default.svc'}
`))
	return files
}

func compose(n int) tree {
	return tree{"compose.yaml": "services:\n" + repeat(n, numbered("  app-%[1]d: {image: registry.example/app, user: '1000', environment: {SERVICE_NAME: app-%[1]d}}\n"))}
}

func tektonTasks(n int) tree {
	return tree{"tasks.yaml": repeat(n, numbered(`---
apiVersion: tekton.dev/v1
kind: Task
metadata: {name: build-%d, namespace: ci}
spec:
  steps: [{name: build, image: registry.example/app, script: make, securityContext: {runAsUser: 1000}}]
`))}
}

// waived has a waiver with a wildcard for each rejected workload.
func waived(n int) tree {
	return tree{
		"estate.yaml":  repeat(n, rejected),
		".sccfit.yaml": "version: 1\nwaivers:\n" + repeat(n, numbered("- {workload: '*/app-%d', rules: [fixed-id], reason: test, expires: 2099-06-30}\n")),
	}
}

// customSCCs has an SCC for every tenth workload, which all of its namespace may use.
func customSCCs(n int) tree {
	return tree{"estate.yaml": repeat(n, workload), "sccs.yaml": repeat(n/10, func(i int) string {
		return fmt.Sprintf(`---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata: {name: custom-%d}
runAsUser: {type: MustRunAs, uid: %d}
seLinuxContext: {type: MustRunAs}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
volumes: [configMap, emptyDir, projected, secret]
groups: ['system:serviceaccounts:team-%d']
`, i, 1000+i%7, i/2)
	})}
}
