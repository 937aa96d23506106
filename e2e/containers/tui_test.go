//go:build e2e

package containers

import (
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/console"
)

func TestTerminalUIRunsAWorkloadAndItsRemedy(t *testing.T) {
	p := newIsolated(t, "")
	p.onlyPodman()
	image := p.imageOf("reader", "file /opt/first/licence 0600\nfile /opt/second/licence 0644\nuser 0")
	p.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {containers: [{name: reader, image: reader}]}}`)
	p.env = append(p.env, "TERM=xterm-256color")
	screen, err := console.Start(p.plugin("pod.yaml", "--image=reader="+image), 120, 40)
	p.check(err)
	defer screen.Close()
	for _, step := range [][]string{
		{"", "1 ready", "/reader"},
		{"v", "as it is"},
		{"\r", "fails po", "basis: observed", "!Finding remedies"},
		{"\r", "crashed", "/opt/first/licence"},
		{"vj", "with its best remedy"},
		{"\r", "/reader was seen to work"},
		{"v\r", "Running containers"},
	} {
		p.check(screen.Type(step[0]))
		p.check(screen.Await(step[1:]...))
	}
	p.check(screen.Type("q"))
	if status, err := screen.Exit(); status != 0 || err != nil {
		t.Errorf("quitting during a run: status %d, %v", status, err)
	}
	p.wantNothingLeft()
}
