//go:build e2e

package bench

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var (
	manifest = flag.String("manifest", "", "the `path` of the one application to scan, in place of 12 generated workloads")
	earlier  = flag.String("earlier", checkout.Path(".cache", "oc-sccfit-"+earlierRelease), "the `plugin` as it was at "+earlierRelease+"; it is built if it is missing")
	shrink   = flag.Int("shrink", 1, "divide the size of each generated estate by this `number`, for a quick look")
)

// earlierRelease is the commit that a small scan may not be much slower than.
const earlierRelease = "0ad2c46"

// shortRuns of a small scan are made in each round, since one is too short to time well.
const shortRuns = 10

func oneApplication(b *testing.B) string {
	if *manifest != "" {
		return *manifest
	}
	return manifests(12).write(b)
}

func BenchmarkAgainstTrivy(b *testing.B) {
	trivy, scan := samples{}, samples{short: true}
	cache, target := b.TempDir(), oneApplication(b)
	for b.Loop() {
		trivy.run(b, cache, "trivy", "config", "--skip-check-update", "--skip-version-check", "--disable-telemetry", target)
		for range shortRuns {
			scan.run(b, cache, rig.Plugin(b), "scan", "--no-images", target)
		}
	}
	b.ReportMetric(trivy.seconds(), "trivy-s")
	b.ReportMetric(scan.seconds(), "scan-s")
	atMost(b, "scan/trivy", scan.seconds()/trivy.seconds(), 1.0/50)
}

func BenchmarkAgainstEarlierRelease(b *testing.B) {
	if _, err := os.Stat(*earlier); err != nil {
		dir := b.TempDir()
		rig.Must(b, exec.Command("git", "clone", "--quiet", "--no-checkout", checkout.Path(), dir))
		rig.Must(b, exec.Command("git", "-C", dir, "checkout", "--quiet", earlierRelease))
		rig.Must(b, exec.Command("go", "build", "-C", dir, "-o", *earlier, "./cmd/oc-sccfit"))
	}
	then, now := samples{short: true}, samples{short: true}
	cache, target := b.TempDir(), oneApplication(b)
	for b.Loop() {
		for range shortRuns {
			then.run(b, cache, *earlier, "scan", "--no-images", target)
			now.run(b, cache, rig.Plugin(b), "scan", "--no-images", target)
		}
	}
	b.ReportMetric(then.seconds(), "earlier-s")
	b.ReportMetric(now.seconds(), "scan-s")
	atMost(b, "scan/earlier", now.seconds()/then.seconds(), 1.15)
}

func BenchmarkEstateWithImages(b *testing.B) {
	layouts(b)
	size, cache := 5000 / *shrink, b.TempDir()
	without := []string{rig.Plugin(b), "scan", "--offline", "-o", "json"}
	with := slices.Clone(without)
	for _, name := range estateImages {
		with = append(with, "--image=registry.example/"+name+"=oci:"+filepath.Join(*images, name))
	}
	new(samples).run(b, cache, append(with, manifests(10*len(estateImages)).write(b))...) // fills the cache

	var plain, full samples
	estate := manifests(size).write(b)
	for b.Loop() {
		plain.run(b, cache, append(without, "--no-images", estate)...)
		full.run(b, cache, append(with, estate)...)
	}
	b.ReportMetric(plain.seconds(), "no-images-s")
	b.ReportMetric(full.seconds(), "images-s")
	b.ReportMetric(full.peakMB, "MB")
	atMost(b, "images/no-images", full.seconds()/plain.seconds(), 2)
}

// growth is a command on an input that is made in two sizes.
type growth struct {
	input     func(workloads int) tree
	usual     int
	arguments []string
}

var scanAsJSON = []string{"scan", "-o", "json"}

// tenfold compares the input at its usual size and at ten times that, and returns the runs of the larger.
func (g growth) tenfold(b *testing.B) samples {
	size, cache := max(g.usual / *shrink, 1), b.TempDir()
	small, large := samples{dir: g.input(size).write(b)}, samples{dir: g.input(10 * size).write(b)}
	where := []string{"--offline", "--no-images", "--source=" + estateRepository + "=.", "."}

	judge := exec.Command(rig.Plugin(b), slices.Concat(scanAsJSON, where)...)
	judge.Dir = small.dir
	var report struct{ Results []struct{ Name string } }
	if outcome := rig.Run(b, judge); json.Unmarshal([]byte(outcome.Stdout), &report) != nil || len(report.Results) != size {
		b.Fatalf("%d of %d workloads are judged\n%s", len(report.Results), size, outcome.Stderr)
	}

	argv := slices.Concat([]string{rig.Plugin(b)}, g.arguments, where)
	for b.Loop() {
		small.run(b, cache, argv...)
		large.run(b, cache, argv...)
	}
	b.ReportMetric(small.seconds(), "usual-s")
	b.ReportMetric(large.seconds(), "tenfold-s")
	b.ReportMetric(large.peakMB, "MB")
	atMost(b, "time-ratio", large.seconds()/small.seconds(), 12)
	atMost(b, "memory-ratio", large.peakMB/small.peakMB, 12)
	return large
}

func BenchmarkFixOverlay(b *testing.B) { growth{oneOverlay, 10, []string{"fix"}}.tenfold(b) }

func BenchmarkSharedRBAC(b *testing.B) {
	atMost(b, "MB", growth{sharedRBAC, 90, scanAsJSON}.tenfold(b).peakMB, 400)
}

func BenchmarkTenfold(b *testing.B) {
	for _, work := range []struct {
		name string
		growth
	}{
		{"manifests", growth{manifests, 500, scanAsJSON}},
		{"kustomize", growth{oneOverlay, 20, scanAsJSON}},
		{"helm", growth{charts, 50, scanAsJSON}},
		{"templates", growth{templates, 50, scanAsJSON}},
		{"flux", growth{flux, 50, scanAsJSON}},
		{"argocd", growth{argoCD, 50, scanAsJSON}},
		{"compose", growth{compose, 20, scanAsJSON}},
		{"tekton", growth{tektonTasks, 50, scanAsJSON}},
		{"waivers", growth{waived, 200, scanAsJSON}},
		{"audit", growth{customSCCs, 200, []string{"audit"}}},
		{"plan", growth{applications, 100, []string{"plan"}}},
		{"plan-one-file", growth{manifests, 100, []string{"plan"}}},
	} {
		b.Run(work.name, func(b *testing.B) { work.tenfold(b) })
	}
}
