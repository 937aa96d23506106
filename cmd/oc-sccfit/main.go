// Command oc-sccfit says which SCC admits a workload on OpenShift, whether it
// will then work, and what the smallest fix is.
package main

import (
	"os"

	"github.com/sccfit/sccfit/internal/cli"
	_ "github.com/sccfit/sccfit/internal/firstgc" // a small scan collects no garbage
)

func main() { os.Exit(cli.Main()) }
