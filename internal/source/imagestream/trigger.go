package imagestream

import (
	"encoding/json"
	"strconv"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/lazy"
)

// TriggersAnnotation holds the triggers of any workload but a DeploymentConfig.
const TriggersAnnotation = "image.openshift.io/triggers"

// Triggers has, by a container's name, the tag from which a controller sets its image.
type Triggers map[string]corev1.ObjectReference

var triggerField = lazy.Regexp(`\b(initContainers|containers)\[(?:\?\(@\.name==\\?["']([^"'\\]+)\\?["']\)|(\d+))\]\.image$`)

// TriggersOf reads a DeploymentConfig's triggers, and the value of TriggersAnnotation.
func TriggersOf(policies []openshiftappsv1.DeploymentTriggerPolicy, annotation string, spec *corev1.PodSpec) Triggers {
	all := Triggers{}
	for _, policy := range policies {
		if change := policy.ImageChangeParams; change != nil {
			for _, name := range change.ContainerNames {
				all[name] = change.From
			}
		}
	}
	var annotated []struct {
		From      corev1.ObjectReference `json:"from"`
		FieldPath string                 `json:"fieldPath"`
		Paused    bool                   `json:"paused"`
	}
	_ = json.Unmarshal([]byte(annotation), &annotated) // the platform, too, ignores one that is malformed
	for _, entry := range annotated {
		match := triggerField.FindStringSubmatch(entry.FieldPath)
		if match == nil || entry.Paused {
			continue
		}
		containers := spec.Containers
		if match[1] == "initContainers" {
			containers = spec.InitContainers
		}
		if i, err := strconv.Atoi(match[3]); err == nil && i < len(containers) {
			match[2] = containers[i].Name
		}
		all[match[2]] = entry.From
	}
	return all
}
