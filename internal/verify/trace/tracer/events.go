//go:build linux && (amd64 || arm64)

package tracer

import (
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// events is the file of a trace, one JSON object a line. Each is written at
// once, as the container may be killed. Other tracers add to the same file.
type events struct {
	file *os.File
	end  int64 // where the file ends, unless another has added to it
	seen map[identity]bool
	// counts is by kind, so that a flood of reads cannot crowd out a denial.
	counts map[kind]int
}

type kind struct {
	op     trace.Op
	denied bool
}

type identity struct {
	kind
	program, call, path, detail string
	port                        int
}

const mostOfAKind = 20000

// openEvents opens a trace, and marks the beginning of any step but start-up.
func openEvents(name, step string) (*events, error) {
	number, err := strconv.Atoi(step)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	out := &events{file: file, seen: map[identity]bool{}, counts: map[kind]int{}}
	if number > 0 {
		out.add(trace.Event{Op: trace.NextStep, Step: number})
	}
	return out, nil
}

func (e *events) add(event trace.Event) {
	if !event.Denied() && (strings.HasPrefix(event.Path, "/proc/") || strings.HasPrefix(event.Path, "/sys/")) {
		return
	}
	if end, err := e.file.Seek(0, io.SeekEnd); err == nil && end != e.end { // a new step has begun
		e.end = end
		clear(e.seen)
	}
	id := identity{kind{event.Op, event.Denied()}, event.Program, event.Call, event.Path, event.Reason + strings.Join(event.Arguments, " "), event.Port}
	if e.seen[id] || e.counts[id.kind] > mostOfAKind {
		return
	}
	e.seen[id] = true
	if e.counts[id.kind]++; e.counts[id.kind] > mostOfAKind {
		event = trace.Event{Op: trace.Gap, Reason: "only the first " + strconv.Itoa(mostOfAKind) + " calls of one kind (" + string(event.Op) + ") were recorded"}
	}
	line, _ := json.Marshal(event)                 // it has only strings and numbers
	written, _ := e.file.Write(append(line, '\n')) // a full disk must not stop the program
	e.end += int64(written)
}
