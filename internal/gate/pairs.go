package gate

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// byName pairs each workload with at most one earlier one, so that a move or a new name is not new, and a copy is.
func byName(now, earlier []result.Result) []*result.Result {
	pairs, taken := make([]*result.Result, len(now)), map[*result.Result]bool{}
	for _, key := range []func(*result.Result) string{identityInRepository, identity, name, nameAlone, contents} {
		// Of several that share a key, those that fare alike belong together.
		for _, key := range []func(*result.Result) string{func(r *result.Result) string { return key(r) + standing(r) }, key} {
			free := map[string][]*result.Result{}
			for i := range earlier {
				if r := &earlier[i]; !taken[r] {
					free[key(r)] = append(free[key(r)], r)
				}
			}
			for i := range now {
				if pairs[i] != nil {
					continue
				}
				k := key(&now[i])
				if j := slices.IndexFunc(free[k], func(was *result.Result) bool { return !movedBetweenEnvironments(was, &now[i]) }); j >= 0 {
					pairs[i], taken[free[k][j]] = free[k][j], true
					free[k] = slices.Delete(free[k], j, j+1)
				}
			}
		}
	}
	return pairs
}

func identityInRepository(r *result.Result) string { return identity(r) + r.Repository }

func name(r *result.Result) string { return r.Title() + " in " + r.Namespace }

// nameAlone follows a DeploymentConfig that becomes a Deployment.
func nameAlone(r *result.Result) string { return r.Name + " in " + r.Namespace }

// contents follows a workload whose name changes, as a Job's does with its chart's version.
func contents(r *result.Result) string {
	var images []string
	for _, c := range r.Containers {
		repository, tag, _ := workload.SplitImage(c.Image)
		if r.Kind == result.KindImage {
			repository += ":" + tag
		}
		images = append(images, repository)
	}
	return fmt.Sprint(r.Namespace, " ", r.Admission.ServiceAccount, " ", slices.Sorted(slices.Values(images)))
}

func standing(r *result.Result) string {
	var codes []result.DemandCode
	for _, demand := range r.Demands {
		codes = append(codes, demand.Code)
	}
	return fmt.Sprint("\x00", r.Verdict, slices.Sorted(slices.Values(codes)))
}

func movedBetweenEnvironments(was, now *result.Result) bool {
	return workload.OtherEnvironments(was.Source.Place(), now.Source.Place())
}
