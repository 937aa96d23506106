package assess

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

// binary is a compiled program, in the notation of testimage, that holds a word deep inside.
func binary(name, word string) string {
	return "file " + name + " 0755\n| \x7fELF\n" + strings.Repeat("| "+strings.Repeat("x", 999)+"\n", 70) + "| " + word + "\n"
}

func TestBlindSpotsDecideTheBasis(t *testing.T) {
	const (
		etcd     = "program /usr/bin/etcd\nfile /etc/etcd.yml\n| data-dir: /srv/etcd\n"
		runEtcd  = "cd /tmp; etcd --config-file /etc/etcd.yml"
		outside  = "volumes: [{name: c, configMap: {name: elsewhere, defaultMode: 0755}}]"
		probe    = "volumeMounts: [{name: c, mountPath: /c}], livenessProbe: {exec: {command: [sh, /c/probe.sh]}}"
		nowhere  = model.BlindSpotKind("")
		blindRun = result.OnPermissions
	)
	type pod = testpod.Case
	for _, tt := range []struct {
		name string
		pod
		verdict result.Verdict
		basis   result.Basis
		spot    model.BlindSpotKind
	}{
		{"no image", pod{}, result.Admitted, result.OnAdmission, nowhere},
		{"a known program", pod{Script: "memcached", Files: binary("/usr/bin/memcached", "memcached 1.6")}, result.Ready, result.Traced, nowhere},
		{"an opaque one", pod{Script: "tool", Files: "program /usr/bin/tool"}, result.Ready, blindRun, model.BlindProgram},
		{"another binary of that name", pod{Script: "memcached", Files: binary("/usr/bin/memcached", "true")}, result.Ready, blindRun, model.BlindProgram},
		{"whose needs are only risks", pod{Script: "memcached -p 80", Files: binary("/usr/bin/memcached", "true")}, result.AtRisk, blindRun, model.BlindProgram},
		{"a link of that name", pod{Script: "memcached", Files: "link /usr/bin/memcached id"}, result.Ready, blindRun, model.BlindProgram},
		{"a copy of that name", pod{Script: "cp /usr/bin/id /tmp/memcached; /tmp/memcached"}, result.Ready, blindRun, model.BlindProgram},
		{"a script of that name", pod{Script: "memcached", Files: "program /usr/bin/python3\nfile /usr/bin/memcached 0755\n| #!/usr/bin/python3"}, result.Ready, blindRun, model.BlindProgram},
		{"flags that are not known", pod{Script: "memcached $(cat /etc/hostname)", Files: "program /usr/bin/memcached"}, result.Ready, blindRun, model.BlindProgram},
		{"a configuration", pod{Script: runEtcd, Files: etcd}, result.Fails, result.Traced, nowhere},
		{"that does not parse", pod{Script: runEtcd, Files: etcd + "| name: [broken"}, result.Unknown, blindRun, model.BlindSyntax},
		{"variables from outside", pod{Script: "id", Container: "envFrom: [{secretRef: {name: s}}]"}, result.Ready, blindRun, model.BlindVariables},
		{"a probe that was not read", pod{Script: "id", Spec: outside, Container: probe}, result.Unknown, blindRun, model.BlindFile},
		{"a risk beside what was not read", pod{Script: "set +e; id > /out; id", Spec: outside, Container: probe}, result.AtRisk, blindRun, model.BlindFile},
	} {
		t.Run(tt.name, func(t *testing.T) {
			judged := Judge(tt.Facts(t))
			has := slices.ContainsFunc(judged.BlindSpots, func(spot result.BlindSpot) bool { return spot.Kind == tt.spot && spot.Container == "app" })
			if judged.Verdict != tt.verdict || judged.Basis != tt.basis || !has && (tt.spot != nowhere || len(judged.BlindSpots) > 0) {
				t.Errorf("got %s, %s, with %+v\n%+v", judged.Verdict, judged.Basis, judged.BlindSpots, judged.Findings)
			}
			if judged.Incomplete() != (tt.spot != nowhere && tt.spot.PreventsVerdict()) {
				t.Errorf("Incomplete() = %v", judged.Incomplete())
			}
		})
	}
}

func TestVariablesFromOutsideAreNamed(t *testing.T) {
	judged := Judge(testpod.Case{Script: `echo "${APP_DIR:-/tmp}" $OTHER`, Container: "envFrom: [{prefix: APP_, configMapRef: {name: settings}}]"}.Facts(t))
	const want = "variables come from outside the scan: ConfigMap settings; start-up was followed without APP_DIR, which may be set there"
	if len(judged.BlindSpots) != 1 || judged.BlindSpots[0].Reason != want {
		t.Errorf("got %+v", judged.BlindSpots)
	}
}

func TestFindingNothingIsNoPass(t *testing.T) {
	pod := testpod.Case{Script: "id"}.Facts(t)
	pod.Containers[0].Trace = nil
	if verdict, basis := conclude(pod, nil, nil); verdict != result.Unknown || basis != result.OnAdmission {
		t.Errorf("a container that was never started is %s, %s", verdict, basis)
	}
}
