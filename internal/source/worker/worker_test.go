package worker

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sccfit/sccfit/internal/input"
)

func act(what string) (string, error) {
	switch what {
	case "grow":
		for text := what; ; {
			text += text
		}
	case "recurse":
		return act(what)
	case "wait":
		time.Sleep(time.Hour)
	case "panic":
		panic("Hush")
	case "refuse":
		return "half", errors.New("refused")
	}
	return input.ReadText(what)
}

var (
	patient = &Job[string, string]{Name: "patient", Do: act, Memory: 32 << 20, Time: time.Minute}
	hasty   = &Job[string, string]{Name: "hasty", Do: act, Memory: 32 << 20, Time: time.Millisecond}
)

func init() {
	patient.Serve()
	hasty.Serve()
}

func TestARunawayIsStoppedAndTheNextRequestIsServed(t *testing.T) {
	for what, want := range map[string]string{
		"grow": "limit of 32 MiB", "recurse": "limit of 32 MiB", "panic": "crashed", "wait": "limit of 1ms", "refuse": "refused",
	} {
		job := patient
		if what == "wait" {
			job = hasty
		}
		if _, err := job.Run(what); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Hush") {
			t.Errorf("%s gave %v, want %q", what, err, want)
		}
		t.Chdir(t.TempDir())
		if err := os.WriteFile("file", []byte(what), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := patient.Run("file"); got != what || err != nil || !input.Among("file", input.Names()...) {
			t.Errorf("after %s: %q, %v, having read %q", what, got, err, input.Names())
		}
	}
}
