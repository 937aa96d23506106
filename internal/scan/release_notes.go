package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

func (p Platform) assumesSCCs() bool { return p.Source == result.DefaultPolicy || p.BuiltInSCCs }

// releaseNotes say what was assumed of a release whose own SCCs were not read.
func (p Platform) releaseNotes(results []result.Result) []result.Note {
	known := scc.Releases()
	if newest := known[len(known)-1]; p.assumesSCCs() && !newest.AtLeast(p.Release.Major, p.Release.Minor) {
		return noteOf("OpenShift %s is newer than any that sccfit knows, so the SCCs and the admission of %s are assumed; a --snapshot has the real SCCs", p.Release, newest)
	}
	if _, lacks := scc.DefaultsAt(p.Release, p.Version); p.assumesSCCs() && len(lacks) > 0 {
		return noteOf("OpenShift %s is taken to lack what came in later patch releases: %s", p.Version, strings.Join(lacks, "; "))
	}
	return p.PatchNotes(results)
}

// PatchNotes warn where a verdict or a best remedy rests on a grant that only the later patch releases make.
func (p Platform) PatchNotes(results []result.Result) []result.Note {
	const late = "restricted-v3"
	reliesOnIt := func(r result.Result) bool {
		return r.Admission.SCC == late || len(r.Remedies) > 0 && r.Remedies[0].SCC == late && r.Remedies[0].Grant == nil
	}
	if !p.assumesSCCs() || p.Release != (scc.Release{Major: 4, Minor: 20}) || !slices.ContainsFunc(results, reliesOnIt) {
		return nil
	}
	return noteOf("everyone is taken to hold %s, which is true only from a patch release after 4.20.20; check with `oc get clusterrolebinding %s`", late, scc.RoleName(late))
}

func noteOf(format string, arguments ...any) []result.Note {
	return []result.Note{{Message: fmt.Sprintf(format, arguments...)}}
}
