//go:build !prebuilt

package verify

import "embed"

// prebuiltTracers is empty in a plain `go build` or `go install`.
var prebuiltTracers embed.FS
