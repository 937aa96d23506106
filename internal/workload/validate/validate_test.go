package validate

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/validate/validatetest"
)

func check(t *testing.T, kind, spec string, refused bool) {
	t.Helper()
	w := &workload.Workload{Kind: kind}
	if err := yaml.UnmarshalStrict([]byte(spec), &w.Template.Spec); err != nil {
		t.Fatal(spec, err)
	}
	if found := Pod(w, func(text string) bool { return strings.Contains(text, "${") }); len(found) > 0 != refused {
		t.Errorf("%s %s: got %v", kind, spec, found)
	}
}

func TestAgreesWithTheAPIServer(t *testing.T) {
	for _, pod := range validatetest.Pods() {
		check(t, "Pod", pod.Spec, pod.Refused)
	}
}

func TestTheKindDecidesTheRestartPolicy(t *testing.T) {
	check(t, "Job", "{restartPolicy: Always}", true)
	check(t, "Job", "{restartPolicy: Never}", false)
	check(t, "Deployment", "{restartPolicy: Never}", true)
}

func TestAPlaceholderMayComeToBeAnything(t *testing.T) {
	check(t, "Pod", `{volumes: [{name: "${V}"}], containers: [{name: "${N}", imagePullPolicy: "${P}", volumeMounts: [{name: v, mountPath: /a}]}]}`, false)
}
