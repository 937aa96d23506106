package gate

import (
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// worseOnceAdmitted says what has got worse behind a rejection, or gives "". A rejected
// workload has no findings on its start-up, so this goes by what its remedy had to clear.
func worseOnceAdmitted(earlier, now *result.Result) string {
	was, is := result.Choose(earlier.Remedies, ""), result.Choose(now.Remedies, "")
	for _, c := range addedContainers(earlier, now) {
		switch {
		case c.ImageUser == nil: // start-up was not asked about, or has an objection of its own
		case is == nil, is.Proof == result.Unproven, is.Proof == result.Doubtful, was != nil && is.Privilege.Rank() > was.Privilege.Rank():
			return "nothing shows that its new container " + c.Name + " would start"
		case slices.ContainsFunc(is.Hidden, func(f result.HiddenFault) bool { return f.Container == c.Name }):
			return "its new container " + c.Name + " would fail once admitted"
		}
	}
	// Under another SCC other things fail, and an earlier release saved no Hidden.
	if is == nil || was == nil || was.Proof == result.Unproven || is.SCC != was.SCC || len(was.Uncovers) > 0 && len(was.Hidden) == 0 {
		return ""
	}
	count := func(remedy result.Remedy, like result.HiddenFault) int {
		return len(slices.DeleteFunc(slices.Clone(remedy.Hidden), func(f result.HiddenFault) bool { return f.Kind != like.Kind || f.Path != like.Path }))
	}
	for _, fault := range is.Hidden {
		if !slices.ContainsFunc(earlier.Remedies, func(r result.Remedy) bool { return count(r, fault) >= count(*is, fault) }) {
			return "container " + fault.Container + " would fail in a new way once admitted"
		}
	}
	return ""
}

// addedContainers returns those that the workload did not have. One that keeps its name or its image is not new.
func addedContainers(earlier, now *result.Result) []result.Container {
	repository := func(c result.Container) string {
		repository, _, _ := workload.SplitImage(c.Image)
		return repository
	}
	added, spare := slices.Clone(now.Containers), slices.Clone(earlier.Containers)
	for _, key := range []func(result.Container) string{func(c result.Container) string { return c.Name }, repository} {
		added = slices.DeleteFunc(added, func(c result.Container) bool {
			i := slices.IndexFunc(spare, func(was result.Container) bool { return key(was) == key(c) })
			if i >= 0 {
				spare = slices.Delete(spare, i, i+1)
			}
			return i >= 0
		})
	}
	return added
}
