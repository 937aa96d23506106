package remedy

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// inCommand makes those of the changes that are to the pod's own command or args.
func (c failingContainer) inCommand(changes []model.Change) (fields []result.FieldEdit) {
	try := func(key string, original, expanded []string) {
		if edited, changed := model.EditCommand(expanded, changes); changed {
			if written, ok := c.pod.References(c.Container).Restore(original, edited); ok {
				fields = append(fields, fieldAt[[]string](c.Path(), key).set(written))
			}
		}
	}
	try("command", c.Command, c.Process.Command)
	try("args", c.Args, c.Process.Args)
	return fields
}

// inConfigMaps parts the changes to scripts that a ConfigMap mounts from the others.
func (c failingContainer) inConfigMaps(changes []model.Change) (edits []result.ConfigMapEdit, others []model.Change) {
	for _, change := range changes {
		if name, key, ok := c.pod.ConfigMapAt(c.Container, change.Path); ok && change.Op == model.OpReplaceLines {
			edits = append(edits, result.ConfigMapEdit{Name: name, Key: key, Changes: []model.Change{change}})
		} else {
			others = append(others, change)
		}
	}
	return edits, others
}

// configMapEdits gathers the steps' edits by script.
func configMapEdits(pod *facts.Pod, steps []step) (all []result.ConfigMapEdit) {
	for _, s := range steps {
		for _, edit := range s.scripts {
			if i := slices.IndexFunc(all, func(e result.ConfigMapEdit) bool { return e.Name == edit.Name && e.Key == edit.Key }); i >= 0 {
				all[i].Changes = slices.Concat(all[i].Changes, edit.Changes)
				continue
			}
			configMap := pod.Inputs.Scope.ConfigMaps[workload.Key{Namespace: pod.Workload.Namespace, Name: edit.Name}]
			edit.Source, edit.Script = configMap.Origin.Locate(nil), configMap.Data[edit.Key]
			all = append(all, edit)
		}
	}
	return all
}

// changedScope returns what is deployed with the pod, with the steps' storage added and their edits to ConfigMaps made.
func changedScope(pod *facts.Pod, steps []step) (*workload.Scope, bool) {
	edits := configMapEdits(pod, steps)
	if len(edits) == 0 && !slices.ContainsFunc(steps, func(s step) bool { return s.storage != nil }) {
		return pod.Inputs.Scope, true
	}
	scope := workload.Scope{Workloads: pod.Inputs.Scope.Workloads}
	for _, s := range steps {
		if s.storage != nil {
			scope.AddObjects(s.storage)
		}
	}
	for _, edit := range edits {
		text, ok := edit.Apply(edit.Script)
		if !ok {
			return nil, false
		}
		key := workload.Key{Namespace: pod.Workload.Namespace, Name: edit.Name}
		changed := *cmp.Or(scope.ConfigMaps[key], pod.Inputs.Scope.ConfigMaps[key])
		changed.ConfigMap = changed.DeepCopy()
		changed.Data[edit.Key] = text
		scope.ConfigMaps = workload.Insert(scope.ConfigMaps, map[workload.Key]*workload.ConfigMap{key: &changed})
	}
	scope.LayOver(pod.Inputs.Scope)
	return &scope, true
}
