package custom

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/workload"
)

// triggers reads the runs that a TriggerTemplate makes, wherever it is written, and an EventListener's own pod.
func (r *reader) triggers(resource part) {
	spec := resource.get("spec")
	r.triggerTemplate("", spec)
	r.triggerTemplate("", spec.get("template", "spec"))
	for i, trigger := range spec.items("triggers") {
		r.triggerTemplate(trigger.nameOr("trigger-", i), trigger.get("template", "spec"))
	}
	if r.head.Kind != "EventListener" {
		return
	}
	p := r.newPod("", resource, workload.Controller{Name: "Tekton Triggers", Adds: "its own image, which runs as any user", AdmissionOnly: true})
	p.takeSpec(spec, "serviceAccountName")
	template := spec.get("resources", "kubernetesResource", "spec", "template").or(spec.get("resources", "customResource", "spec", "template"))
	p.takeMetadata(template.get("metadata"))
	p.takeSpec(template.get("spec"), "securityContext")
	if template.get("spec", "serviceAccountName").written() {
		p.takeSpec(template.get("spec"), "serviceAccountName")
	}
	p.addContainer("containers", "event-listener", template.get("spec").items("containers")...)
}

func (r *reader) triggerTemplate(name string, spec part) {
	objects := append(spec.items("resourcetemplates"), spec.items("resourceTemplates")...)
	for _, object := range objects {
		by := run{name: name, params: newVariables(tektonVariable).withDefaults("tt.params.", spec.items("params"))}
		if len(objects) > 1 {
			by.name = path.Join(name, "run-"+strings.TrimPrefix(object.path[len(object.path)-1].Name, "#"))
		}
		if strings.HasPrefix(object.text("apiVersion"), TektonGroup+"/") {
			r.tektonObject(object, by)
		} else {
			r.Manifests = append(r.Manifests, "apiVersion: "+object.text("apiVersion")+"\nkind: "+object.text("kind")+"\n"+string(object.node.JSON()))
		}
	}
}
