package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var controllerPod = Rule{
	ID:      "controller-pod",
	Summary: "A controller makes the pod, and adds to it",
	Cause: "The pod was put together from a custom resource. What a known controller adds fits every SCC, unless its own configuration says otherwise. " +
		"What an unknown operator adds may not, so its resource also comes under the check `operator-pods`.",
	Fix: "Nothing, unless the controller was given defaults of its own. Then scan the project on a cluster, where the pods exist.",
	check: func(pod *facts.Pod) []result.Finding {
		controller := pod.Workload.Controller
		if controller.Adds == "" {
			return nil
		}
		message := controller.Name + " may still add " + controller.Adds
		if controller.AdmissionOnly && pod.Inputs.Images != nil {
			message += "; it chooses what runs, so only admission was judged"
		}
		return []result.Finding{at(pod, nil, information, message)}
	},
}
