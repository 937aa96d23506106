//go:build linux && (amd64 || arm64)

package tracer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// awaitIdle returns once the container's threads have mostly been asleep for half a second.
// A thread that waits for a CPU is not asleep, so a busy machine gets longer.
func awaitIdle(longest time.Duration) {
	const every, window, allowed = 50 * time.Millisecond, 10, 2
	var samples []bool
	for deadline := time.Now().Add(longest); time.Now().Before(deadline); time.Sleep(every) {
		if samples = append(samples, anyBusy()); len(samples) < window {
			continue
		}
		if busy := slices.DeleteFunc(slices.Clone(samples[len(samples)-window:]), func(b bool) bool { return !b }); len(busy) <= allowed {
			return
		}
	}
}

func anyBusy() bool {
	threads, _ := filepath.Glob("/proc/[0-9]*/task/*/stat") // the pattern is sound
	return slices.ContainsFunc(threads, func(name string) bool {
		if strings.HasPrefix(name, procPath(os.Getpid(), "")) {
			return false
		}
		stat, _ := os.ReadFile(name) // it may have ended
		state := stat[bytes.LastIndexByte(stat, ')')+1:]
		return len(state) > 1 && (state[1] == 'R' || state[1] == 'D' || state[1] == 't')
	})
}
