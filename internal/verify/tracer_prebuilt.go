//go:build prebuilt

package verify

import "embed"

// prebuiltTracers are what `make tracers` wrote.
//
//go:embed trace/prebuilt
var prebuiltTracers embed.FS
