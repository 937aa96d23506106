//go:build e2e

package bench

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var manifest = flag.String("manifest", checkout.Path("fixtures", "demo", "deploy"), "the manifests to scan beside trivy, as a `path`")

func BenchmarkOneApplication(b *testing.B) {
	var trivy, scan samples
	cache := b.TempDir()
	for b.Loop() {
		trivy.run(b, cache, "trivy", "config", "--skip-check-update", "--skip-version-check", "--disable-telemetry", *manifest)
		scan.run(b, cache, rig.Plugin(b), "scan", "--no-images", *manifest)
	}
	b.ReportMetric(trivy.seconds(), "trivy-s")
	b.ReportMetric(scan.seconds(), "scan-s")
	atMost(b, "scan/trivy", scan.seconds()/trivy.seconds(), 1.0/20)
}

func BenchmarkEstate(b *testing.B) {
	var sources []string
	for _, name := range demoImages {
		sources = append(sources, fmt.Sprintf("--image=registry.example/%s=oci:%s", name, checkout.Path("fixtures", "demo", "images", name)))
	}
	small, large := estate(b, 1_000), estate(b, 10_000)
	for _, mode := range []struct {
		name  string
		flags []string
	}{{"no-images", []string{"--no-images"}}, {"images", sources}} {
		b.Run(mode.name, func(b *testing.B) {
			var decode, thousand, tenThousand samples
			argv, cache := append([]string{rig.Plugin(b), "scan", "--offline", "-o", "json"}, mode.flags...), b.TempDir()
			for b.Loop() {
				decode.time(func() { decodeAll(b, large) })
				thousand.run(b, cache, append(argv, small)...)
				tenThousand.run(b, cache, append(argv, large)...)
			}
			b.ReportMetric(decode.seconds(), "decode-s")
			b.ReportMetric(thousand.seconds(), "1k-s")
			b.ReportMetric(tenThousand.seconds(), "10k-s")
			atMost(b, "10k/1k", tenThousand.seconds()/thousand.seconds(), 12)
			atMost(b, "10k/decode", tenThousand.seconds()/decode.seconds(), 5)
			atMost(b, "MB", tenThousand.peakMB, 1000)
		})
	}
}

var demoImages = []string{"nginx", "postgres", "python", "redis"}

// estate writes Deployments, twenty to a namespace. Of every ten, three fix their
// UID, one mounts the node's logs, and six ask for nothing.
func estate(b *testing.B, workloads int) string {
	var text strings.Builder
	for i := range workloads {
		context, volume := "{}", "emptyDir: {}"
		switch i % 10 {
		case 0, 1, 2:
			context = fmt.Sprintf("{runAsUser: %d, fsGroup: %[1]d, runAsNonRoot: true}", 1000+i%7)
		case 3:
			volume = "hostPath: {path: /var/log}"
		}
		fmt.Fprintf(&text, deployment, i, i/20, context, demoImages[i/10%len(demoImages)], volume)
	}
	file := filepath.Join(b.TempDir(), "estate.yaml")
	check(b, os.WriteFile(file, []byte(text.String()), 0o600))
	return file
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

// decodeAll reads the file into Kubernetes types, as kubectl's libraries do.
func decodeAll(b *testing.B, name string) {
	file, err := os.Open(name)
	check(b, err)
	defer file.Close()
	for decoder := yaml.NewYAMLOrJSONDecoder(file, 4096); err == nil; {
		err = decoder.Decode(new(appsv1.Deployment))
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}
