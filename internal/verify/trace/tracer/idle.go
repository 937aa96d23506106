//go:build linux && (amd64 || arm64)

package tracer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// awaitIdle returns once the container's threads have mostly been asleep for half a second, or have had
// their time. Waiting for a CPU or a disk does not count as time. It reports false if that goes on for too long.
func awaitIdle(allowed time.Duration, sample func() activity) (hadItsTime bool) {
	const every, window, mostBusy = 50 * time.Millisecond, 10, 2
	var samples []bool
	before, deadline := sample(), time.Now().Add(trace.MostSlowdown*allowed)
	for last := time.Now(); last.Before(deadline); last = time.Now() {
		time.Sleep(every)
		now, spent := sample(), time.Since(last)
		if now.busy {
			spent = min(spent, max(now.cpu-before.cpu, 0))
		}
		before, allowed, samples = now, allowed-spent, append(samples[max(0, len(samples)+1-window):], now.busy)
		busy := slices.DeleteFunc(slices.Clone(samples), func(b bool) bool { return !b })
		if allowed <= 0 || len(samples) == window && len(busy) <= mostBusy {
			return true
		}
	}
	return false
}

// activity is that of all other processes in the container.
type activity struct {
	busy bool          // a thread runs, or waits for a CPU, a disk or the tracer
	cpu  time.Duration // what the living threads, and the children that they have waited for, have used
}

func sampleActivity() (all activity) {
	// Positions in /proc/PID/stat, after the name. Every thread shows its process's children.
	const state, ownTimes, childrensTimes, end, tick = 0, 11, 13, 15, 10 * time.Millisecond
	threads, _ := filepath.Glob("/proc/[0-9]*/task/*/stat") // the pattern is sound
	for _, name := range threads {
		stat, _ := os.ReadFile(name) // it may have ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < end || strings.HasPrefix(name, procPath(os.Getpid(), "")) {
			continue
		}
		all.busy = all.busy || strings.ContainsAny(fields[state], "RDt")
		times := fields[ownTimes:childrensTimes]
		if parts := strings.Split(name, "/"); parts[2] == parts[4] {
			times = fields[ownTimes:end]
		}
		for _, field := range times {
			ticks, _ := strconv.Atoi(field) // the kernel wrote it
			all.cpu += time.Duration(ticks) * tick
		}
	}
	return all
}
