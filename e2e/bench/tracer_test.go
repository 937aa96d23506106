//go:build e2e

package bench

import (
	"encoding/json"
	"flag"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var servers = flag.String("servers", "java-jar,node-npm-start", "the `cases` whose start is timed with and without the tracer")

// untilListening prints the microseconds from starting a command until its port is open. It is
// timed inside the container, as the engine's own start would hide the tracer's cost.
const untilListening = `begun=${EPOCHREALTIME/./}; "$@" >/dev/null 2>&1 &
until (: <>/dev/tcp/127.0.0.1/$0) 2>/dev/null; do kill -0 $! || exit; sleep 0.005; done
echo $((${EPOCHREALTIME/./} - begun))`

func BenchmarkTracedStart(b *testing.B) {
	layouts(b)
	tracers := checkout.Path("internal", "verify", "trace", "prebuilt")
	for name := range strings.SplitSeq(*servers, ",") {
		b.Run(name, func(b *testing.B) {
			pull := exec.Command("podman", "pull", "--quiet", "oci:"+name) // podman makes a name of the path, which must be in lower case
			pull.Dir = *images
			id := strings.TrimSpace(rig.Must(b, pull))
			var inspected []struct {
				Architecture string
				Config       struct {
					Entrypoint, Cmd []string
					ExposedPorts    map[string]struct{}
				}
			}
			check(b, json.Unmarshal([]byte(rig.Must(b, exec.Command("podman", "image", "inspect", id))), &inspected))
			image, port := inspected[0], "8080"
			for exposed := range image.Config.ExposedPorts {
				port = strings.TrimSuffix(exposed, "/tcp")
			}
			start := func(into *samples, before ...string) {
				arguments := []string{"run", "--rm", "--network=none", "--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096",
					"--volume=" + tracers + ":/tracers:ro", "--entrypoint=bash", id, "-c", untilListening, port}
				arguments = append(append(append(arguments, before...), image.Config.Entrypoint...), image.Config.Cmd...)
				micros, err := strconv.Atoi(strings.TrimSpace(rig.Must(b, exec.Command("podman", arguments...))))
				check(b, err)
				into.times = append(into.times, time.Duration(micros)*time.Microsecond)
			}
			var plain, traced samples
			for b.Loop() {
				start(&plain)
				start(&traced, "/tracers/sccfit-trace-"+image.Architecture, "run", "/tmp/events", "0")
			}
			b.ReportMetric(plain.seconds(), "untraced-s")
			b.ReportMetric(traced.seconds(), "traced-s")
			atMost(b, "traced/untraced", traced.seconds()/plain.seconds(), 1.5)
		})
	}
}
