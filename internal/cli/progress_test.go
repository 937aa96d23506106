package cli

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"
)

func TestAQuickStepIsNotShown(t *testing.T) {
	var screen strings.Builder
	_, end := showStep(&screen, time.Hour, "judging workloads", 3)
	if end(); screen.Len() > 0 {
		t.Errorf("got %q", screen.String())
	}
}

func TestALongStepIsShownAndTakenAway(t *testing.T) {
	reader, screen := io.Pipe()
	partDone, end := showStep(screen, 0, "judging workloads", 3)
	partDone()
	partDone()
	lines := bufio.NewReader(reader)
	for line := ""; line != "\x1b[Kjudging workloads: 2 of 3\r"; {
		line, _ = lines.ReadString('\r') // the pipe is open
	}
	go func() {
		end()
		screen.Close()
	}()
	if rest, _ := io.ReadAll(lines); !strings.HasSuffix("\r"+string(rest), "\r\x1b[K") {
		t.Errorf("it leaves %q", rest)
	}
}
