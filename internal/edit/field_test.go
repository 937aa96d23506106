package edit

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// A remedy is judged on Go's types and written to a document. Both must make the same pod of it.
func TestWhatIsWrittenIsWhatWasJudged(t *testing.T) {
	const pod = `{"spec": {"securityContext": {"runAsUser": 1, "seLinuxOptions": {}}, "initContainers": [{"name": "tune"}],
		"containers": [{"name": "app", "env": [{"name": "A", "value": "a"}], "securityContext": {"capabilities": {"add": ["CHOWN"]}}}],
		"volumes": [{"name": "data", "nfs": {"server": "files", "path": "/"}}]}}`
	pool := []string{
		"remove spec.securityContext.runAsUser", "remove spec.securityContext.seLinuxOptions", "set spec.securityContext.fsGroup 2",
		`append spec.securityContext.sysctls {"name":"a","value":"0"}`, `set metadata.annotations.pin "anyuid"`, "remove metadata.annotations.pin",
		"remove spec.initContainers[tune]", `append spec.initContainers {"name":"check"}`, "set spec.hostUsers false",
		`set spec.containers[app].env[A].value "b"`, `set spec.containers[app].env[B] {"name":"B","value":"b"}`, `set spec.containers[app].command ["sh"]`,
		"remove spec.containers[app].securityContext.capabilities.add", `append spec.containers[app].securityContext.capabilities.add "KILL"`,
		`set spec.volumes[data] {"name":"data","emptyDir":{}}`, "remove spec.volumes[data].nfs",
	}
	rapid.Check(t, func(t *rapid.T) {
		var edits []result.FieldEdit
		for _, line := range rapid.SliceOfDistinct(rapid.SampledFrom(pool), rapid.ID).Draw(t, "edits") {
			words := append(strings.Fields(line), "")
			edits = append(edits, result.FieldEdit{Op: result.FieldOp(words[0]), Path: fieldPath(words[1]), Value: json.RawMessage(words[2])})
		}
		var judged, written corev1.PodTemplateSpec
		root, _ := document.ParseJSON([]byte(pod))
		if err := errors.Join(
			json.Unmarshal([]byte(pod), &judged), result.ApplyEdits(&judged, edits),
			podTemplate{root: root}.apply(edits), json.Unmarshal(root.JSON(), &written),
		); err != nil {
			t.Fatal(err)
		}
		if found := differences(nil, nodeOf(written), nodeOf(judged)); len(found) > 0 {
			t.Fatalf("%s is written as %s, and was judged as %s", found[0].path, found[0].have.JSON(), found[0].want.JSON())
		}
	})
}

func nodeOf(template corev1.PodTemplateSpec) *document.Node {
	data, _ := json.Marshal(template) // the API's types always marshal
	node, _ := document.ParseJSON(data)
	return node
}
