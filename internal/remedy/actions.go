package remedy

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/result"
)

// addActions says who has to do what to apply a remedy, and how each step is undone.
func (p *plan) addActions(remedy *result.Remedy) {
	for _, s := range p.steps {
		for _, action := range s.actions {
			remedy.AddAction(action)
		}
	}
	for _, edit := range remedy.Images {
		remedy.AddAction(p.imageAction(edit))
	}
	for _, data := range remedy.Data {
		if data.Action != result.FSGroupIsEnough {
			remedy.AddAction(p.dataAction(data))
		}
	}
	if len(remedy.Fields)+len(remedy.ConfigMaps) == 0 {
		return
	}
	action := result.Action{Stage: result.WorkloadStage, Who: result.Developer, Undo: "revert the edits, and deploy again"}
	switch {
	case p.before.Bare():
		action.Do = "add the edits to each pod that runs the image"
	case len(remedy.OpenShiftOnly) > 0:
		action.Do = fmt.Sprintf("deploy the edited %s, to OpenShift only", p.before.Workload)
	default:
		action.Do = fmt.Sprintf("deploy the edited %s", p.before.Workload)
	}
	remedy.AddAction(action)
}

func (p *plan) imageAction(edit result.ImageEdit) result.Action {
	name := edit.Image
	if p.before.Workload.Kind == result.KindDockerfile {
		name = "the image"
	}
	action := result.Action{
		Stage: result.ImageStage, Who: result.ImageOwner,
		Do: "rebuild " + name + " from the edited Dockerfile, and push it", Undo: "revert the Dockerfile, and deploy the earlier image",
	}
	if edit.Dockerfile == "" {
		action.Do, action.Undo = "build an image from "+edit.Image+" with the changes, push it, and name it in the manifest", "name "+edit.Image+" in the manifest again"
	}
	return action
}

func (p *plan) dataAction(data result.DataPlan) result.Action {
	if data.Action == result.SupplementalGroup {
		return result.Action{
			Stage: result.DataStage, Who: result.Developer,
			Do: "give the pod the group that owns the files on claim " + data.Claim, Undo: "take the group out of supplementalGroups",
		}
	}
	when := "if fsGroup does not open claim " + data.Claim
	switch {
	case data.NewClaim && data.Required:
		when = "whether claim " + data.Claim + " is new or holds data"
	case data.NewClaim:
		when = "if claim " + data.Claim + " is new, or holds files that the pod cannot use"
	case data.Required:
		when = "if claim " + data.Claim + " holds data"
	}
	// The Job needs a grant for as long as it runs.
	return result.Action{
		Stage: result.DataStage, Who: result.ClusterAdmin, Undo: "restore the claim from that backup",
		Do: fmt.Sprintf("%s: stop %s, back the claim up, and run Job/%s", when, p.before.Workload, data.Job.Name),
	}
}
