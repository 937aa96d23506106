package verify

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

func TestOnlyListeningPortsCount(t *testing.T) {
	const table = `  sl  local_address rem_address   st
   0: 00000000:1F90 00000000:0000 0A
   1: 0100007F:D431 0100007F:1538 01
   0: 00000000000000000000000000000000:1F90 00000000000000000000000000000000:0000 0A
   1: 00000000000000000000000000000000:0050 00000000000000000000000000000000:0000 0A`
	if got := portsIn(table, tcpListening); !slices.Equal(got, []int{8080, 80}) {
		t.Errorf("got %d", got)
	}
}

func TestAnHTTPProbeStaysInTheContainer(t *testing.T) {
	get := &corev1.HTTPGetAction{Host: "elsewhere.example", Path: "ready?full=1", Scheme: corev1.URISchemeHTTPS}
	if got, want := probeRequest(get, 80).URL.String(), "https://127.0.0.1:80/ready?full=1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithNoTracerARequestUsesWhatTheImageHas(t *testing.T) {
	for program, want := range map[string]string{"bash": "/dev/tcp/127.0.0.1/", "nc": "nc 127.0.0.1 80", "other": ""} {
		pod := testpod.Case{Script: "true", Files: "program /usr/bin/" + program}.Facts(t)
		got := strings.Join((&watch{config: containerConfig{Container: pod.Containers[0]}}).connector(80), " ")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("with %s: %q, want %q in it", program, got, want)
		}
	}
}

func TestOutermostChanges(t *testing.T) {
	var changes []engine.Change
	for word := range strings.FieldsSeq("C/etc C/etc/app.conf A/run A/run/pid C/srv A/srv/new A/srv/new/a A/srv/new/a/b D/srv/old") {
		changes = append(changes, engine.Change{Kind: word[0], Path: word[1:]})
	}
	want := []engine.Change{{Kind: 'A', Path: "/run/pid"}, {Kind: 'A', Path: "/srv/new"}, {Kind: 'C', Path: "/etc/app.conf"}, {Kind: 'D', Path: "/srv/old"}}
	if got := outermost(changes); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
