package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

// releaseNotes say what was assumed of a release whose own SCCs were not read.
func (p Platform) releaseNotes(results []result.Result) (notes []result.Note) {
	if p.Source != result.DefaultPolicy && !p.BuiltInSCCs {
		return nil
	}
	note := func(format string, arguments ...any) {
		notes = append(notes, result.Note{Message: fmt.Sprintf(format, arguments...)})
	}
	known := scc.Releases()
	if newest := known[len(known)-1]; !newest.AtLeast(p.Release.Major, p.Release.Minor) {
		note("OpenShift %s is newer than any that sccfit knows, so the SCCs and the admission of %s are assumed; a --snapshot has the real SCCs", p.Release, newest)
	}
	const late = "restricted-v3"
	reliesOnIt := func(r result.Result) bool {
		return r.Admission.SCC == late || len(r.Remedies) > 0 && r.Remedies[0].SCC == late
	}
	switch _, lacks := scc.DefaultsAt(p.Release, p.Version); {
	case len(lacks) > 0:
		note("OpenShift %s is taken to lack what came in later patch releases: %s", p.Version, strings.Join(lacks, "; "))
	case p.Release == scc.Release{Major: 4, Minor: 20} && slices.ContainsFunc(results, reliesOnIt):
		note("everyone is taken to hold %s, which is true only from a patch release after 4.20.20; check with `oc get clusterrolebinding %s`", late, scc.RoleName(late))
	}
	return notes
}
