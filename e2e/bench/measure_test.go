//go:build e2e

// Package bench measures the built plugin beside what it is compared with. See docs/performance.md.
package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sccfit/sccfit/e2e/rig"
)

// samples are the runs of one piece of work.
type samples struct {
	dir    string // in which commands run
	times  []time.Duration
	peakMB float64
	short  bool // the runs are so short that GNU time would lengthen them, so their memory is not measured
}

func (s *samples) time(work func()) {
	start := time.Now()
	work()
	s.times = append(s.times, time.Since(start))
}

// run times a command, whose output is dropped. GNU time starts it, because a
// child of this process would be charged with this process's memory.
func (s *samples) run(b *testing.B, cache string, argv ...string) {
	b.Helper()
	rig.Need(b, "time", argv[0])
	usage := filepath.Join(b.TempDir(), "usage")
	command := exec.Command("time", append([]string{"--quiet", "--format=%M", "--output=" + usage}, argv...)...)
	if s.short {
		command = exec.Command(argv[0], argv[1:]...)
	}
	var stderr bytes.Buffer
	command.Dir = s.dir
	command.Env, command.Stderr = append(os.Environ(), "XDG_CACHE_HOME="+cache, "CONTAINERS_REGISTRIES_CONF="+os.DevNull), &stderr
	s.time(func() { _ = command.Run() })
	isVerdict := func(status int) bool {
		return (status == 1 || status == 3) && (argv[0] == rig.Plugin(b) || argv[0] == *earlier)
	}
	if status := command.ProcessState.ExitCode(); status != 0 && !isVerdict(status) {
		b.Fatalf("%s: exit status %d\n%s", argv, status, &stderr)
	}
	if s.short {
		return
	}
	text, err := os.ReadFile(usage)
	check(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	check(b, err)
	s.peakMB = max(s.peakMB, kilobytes*1024/1e6)
}

// seconds is the median.
func (s *samples) seconds() float64 {
	return slices.Sorted(slices.Values(s.times))[len(s.times)/2].Seconds()
}

// atMost reports a figure beside its target. A miss is for a person to weigh, and fails nothing.
func atMost(b *testing.B, unit string, figure, target float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, unit)
	verdict := "holds"
	if figure > target {
		verdict = "MISSED"
	}
	fmt.Printf("    %-24s %9.3f   at most %-7.4g %s\n", unit, figure, target, verdict)
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
