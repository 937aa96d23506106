//go:build linux && (amd64 || arm64)

package tracer

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitingForACPUDoesNotCount(t *testing.T) {
	const allowed = 20 * time.Second
	for name, tt := range map[string]struct {
		work       time.Duration // of CPU
		slowdown   time.Duration
		waits      time.Duration
		hadItsTime bool
	}{
		"it is asleep":                     {0, 1, 0, true},
		"it finishes on a busy machine":    {15 * time.Second, 4, time.Minute, true},
		"it never rests":                   {time.Hour, 1, allowed, true},
		"it never rests on a busy machine": {time.Hour, 2, 2 * allowed, true},
		"the machine is far too busy":      {15 * time.Second, 10, 5 * allowed, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			begun := time.Now()
			hadItsTime := awaitIdle(allowed, func() activity {
				used := time.Since(begun) / tt.slowdown
				return activity{busy: used < tt.work, cpu: min(used, tt.work)}
			})
			if waited := time.Since(begun); hadItsTime != tt.hadItsTime || waited.Round(2*time.Second) != tt.waits {
				t.Errorf("%s: %t after %s", name, hadItsTime, waited)
			}
		})
	}
}
