// Package firstgc puts off the first garbage collection. Most scans need less memory than that in
// all, and would otherwise spend a fifth of their time collecting. Import it for its effect.
package firstgc

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The runtime first collects at 4 MB, times this percentage.
	usual := debug.SetGCPercent(1000)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
