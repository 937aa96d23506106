package scc_test

import (
	"reflect"
	"testing"

	"github.com/sccfit/sccfit/scc"
)

func TestPatchReleasesAreToldApart(t *testing.T) {
	release := scc.Release{Major: 4, Minor: 20}
	for version, want := range map[string]int{"4.20.5": 4, "v4.20.11": 3, "4.20.20": 2, "4.20.99": 0, "4.20": 0, "4.19.1": 0, "": 0} {
		objects, lacks := scc.DefaultsAt(release, version)
		if len(lacks) != want || reflect.DeepEqual(objects, scc.Defaults(release)) != (want == 0) {
			t.Errorf("%q lacks %q, want %d things", version, lacks, want)
		}
	}
}
