package main

import (
	"runtime/debug"
	"slices"
	"testing"
)

// A module is in a program's build information only if its code is linked in.
func TestTheRequiredLibrariesAreLinkedIn(t *testing.T) {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		t.Fatal("the test has no build information")
	}
	for _, required := range []string{
		"github.com/openshift/client-go", "github.com/openshift/api", "github.com/moby/buildkit",
		"charm.land/bubbletea/v2", "github.com/google/go-containerregistry",
	} {
		if !slices.ContainsFunc(build.Deps, func(module *debug.Module) bool { return module.Path == required }) {
			t.Errorf("oc-sccfit does not use %s", required)
		}
	}
}
