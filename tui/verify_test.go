package tui

import (
	"context"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
)

// deniedInEtc stands for an engine in which the container is seen to need a file under /etc.
func deniedInEtc(_ context.Context, _ *scan.Scan, subject scan.Subject, _ verify.Options) (verify.Verified, error) {
	name := subject.Workload.Template.Spec.Containers[0].Name
	subject.Inputs.Observed = map[string]facts.Observation{name: {Needs: []model.Need{{Kind: model.FaultWrite, Actor: name, Path: "/etc/state"}}}}
	judged := subject.Judge()
	judged.Trial = &result.Trial{Engine: "podman 5", Runs: []result.Run{{
		Container: name, Ending: result.Ending{Outcome: result.Crashed, Detail: "exit status 1", Log: []string{"/etc/state: permission denied"}},
	}}}
	return verify.Verified{Subject: subject, Result: judged}, nil
}

func (s *driver) runLast() {
	s.play("G")
	s.expect("► ● ready deploy/api")
	s.queue = append(s.queue, s.verify(s.listing.Selected().Item, deniedInEtc))
}

func TestWhatARunShowsIsKeptUntilTheNextScan(t *testing.T) {
	s := driveDemo(t)
	s.runLast()
	s.settle()
	s.expect("fails deploy/api", "deploy/api was run, and its verdict is fails")
	s.play("enter")
	s.expect("crashed", "/etc/state: permission denied", "run in podman 5")
	s.play("esc i G enter / 4.18 enter")
	s.expect("fails deploy/api")
	s.play("v")
	s.expect("Nothing is run under a what-if")
	s.play("u r")
	s.expect("ready deploy/api")
}

func TestAStoppedRunChangesNothing(t *testing.T) {
	s := driveDemo(t)
	s.runLast()
	s.expect("Running containers", "v stop the run")
	s.play("v")
	s.expect("ready deploy/api", "Stopped", "!Running containers")
}

func TestVerifyWithoutAnEngineSaysSo(t *testing.T) {
	s := driveDemo(t)
	t.Setenv("PATH", t.TempDir())
	s.play("G v enter")
	s.expect("Install podman or Docker", "ready deploy/api")
}

func TestVerifyUnderTheSCCFlagSaysHowToLeaveIt(t *testing.T) {
	config := enterDemo(t)
	config.SCC = "anyuid"
	s := drive(t, config, large)
	s.settle()
	s.play("v")
	s.expect("Nothing is run under a what-if. Start again without --scc.")
}
