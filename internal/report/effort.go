package report

import "github.com/sccfit/sccfit/internal/result"

// effort is what a workload asks of a migration, going by its best remedy.
type effort struct{ ID, Label, Hint string }

var (
	noEffort       = effort{"none", "no change", "Nothing was found to stand in their way."}
	manifestEffort = effort{"manifest", "edit the manifest", "No rebuild, and no grant."}
	imageEffort    = effort{"image", "rebuild the image", "A few lines in a Dockerfile, and no grant."}
	grantEffort    = effort{"grant", "grant an SCC", "Nothing smaller works. For the security reviewer."}
	unsolvedEffort = effort{"unsolved", "no fix found", "Someone must look at these."}
	unreadEffort   = effort{"unread", "not yet known", "An image or its start-up was not read."}

	efforts = []effort{noEffort, manifestEffort, imageEffort, grantEffort, unsolvedEffort, unreadEffort}
)

func effortOf(r *result.Result) effort {
	switch best := result.Choose(r.Remedies, ""); {
	case best != nil && best.Kind == result.GrantRemedy:
		return grantEffort
	case best != nil && best.Kind == result.ImageRemedy:
		return imageEffort
	case best != nil:
		return manifestEffort
	case r.Verdict == result.Ready:
		return noEffort
	case r.Incomplete() && !r.Verdict.Blocks() || r.Verdict == result.Admitted:
		return unreadEffort
	}
	return unsolvedEffort
}
