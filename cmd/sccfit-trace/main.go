// Command sccfit-trace runs inside a container for `oc sccfit verify`, and records what the container is denied.
package main

import (
	"os"

	"github.com/sccfit/sccfit/internal/verify/trace/tracer"
)

func main() { os.Exit(tracer.Main()) }
