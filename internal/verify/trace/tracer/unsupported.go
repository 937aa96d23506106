//go:build !linux || !(amd64 || arm64)

package tracer

import (
	"fmt"
	"os"
)

// Main says that the tracer is not for this platform.
func Main() int {
	fmt.Fprintln(os.Stderr, "sccfit-trace runs only on Linux, on amd64 or arm64")
	return 1
}
