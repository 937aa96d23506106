package result_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/result"
)

func TestApplyEdits(t *testing.T) {
	spec := result.NewPath("spec")
	web, volume := spec.Item("containers", "web"), spec.Item("volumes", "v")
	edit := func(op result.FieldOp, path result.Path, value string) result.FieldEdit {
		return result.FieldEdit{Op: op, Path: path, Value: []byte(value)}
	}
	tests := map[string]struct {
		edit          result.FieldEdit
		before, after string // an empty after stands for an error
	}{
		"set makes what is above it": {
			edit(result.SetField, web.Child("securityContext", "runAsUser"), "7"),
			"spec: {containers: [{name: web}]}", "spec: {containers: [{name: web, securityContext: {runAsUser: 7}}]}",
		},
		"set replaces, and does not merge": {
			edit(result.SetField, volume, `{"name": "v", "emptyDir": {}}`),
			"spec: {volumes: [{name: v, nfs: {server: s}}]}", "spec: {volumes: [{name: v, emptyDir: {}}]}",
		},
		"set adds a missing item": {edit(result.SetField, volume, `{"name": "v"}`), "{}", "spec: {volumes: [{name: v}]}"},
		"set an annotation":       {edit(result.SetField, result.NewPath("metadata", "annotations", "a/b"), `"c"`), "{}", "metadata: {annotations: {a/b: c}}"},
		"append makes the list":   {edit(result.AppendItem, spec.Child("volumes"), `{"name": "v"}`), "{}", "spec: {volumes: [{name: v}]}"},
		"remove an inlined field": {edit(result.RemoveField, volume.Child("nfs"), ""), "spec: {volumes: [{name: v, nfs: {}}]}", "spec: {volumes: [{name: v}]}"},
		"remove an item":          {edit(result.RemoveField, web, ""), "spec: {containers: [{name: web}, {name: b}]}", "spec: {containers: [{name: b}]}"},
		"remove what is missing":  {edit(result.RemoveField, spec.Child("securityContext", "fsGroup"), ""), "spec: {hostPID: true}", "spec: {hostPID: true}"},
		"no such item":            {edit(result.SetField, web.Child("image"), `"i"`), "{}", ""},
		"no such field":           {edit(result.SetField, spec.Child("colour"), `"red"`), "{}", ""},
	}
	for name, tt := range tests {
		var got, want corev1.PodTemplateSpec
		if yaml.Unmarshal([]byte(tt.before), &got) != nil || yaml.Unmarshal([]byte(tt.after), &want) != nil {
			t.Fatalf("%s: bad YAML", name)
		}
		err := result.ApplyEdits(&got, []result.FieldEdit{tt.edit})
		if (err != nil) != (tt.after == "") || err == nil && !equality.Semantic.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
