//go:build linux && (amd64 || arm64)

package tracer

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// follower handles the stops of every traced thread.
type follower struct {
	out     *events
	threads map[int]*thread
}

type thread struct {
	program string
	in      entered
	running []trace.Event // the exec that it is in, as it would be recorded
}

func newFollower(out *events) *follower { return &follower{out: out, threads: map[int]*thread{}} }

// follow returns the exit status of the first process, and reaps orphans until then.
func (f *follower) follow(first int) (int, error) {
	for {
		var status syscall.WaitStatus
		tid, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, fmt.Errorf("wait: %w", err)
		case status.Stopped():
			f.stopped(tid, status)
		case tid != first:
			delete(f.threads, tid)
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		default:
			return status.ExitStatus(), nil
		}
	}
}

func (f *follower) thread(tid int) *thread {
	if f.threads[tid] == nil {
		f.threads[tid] = &thread{}
	}
	return f.threads[tid]
}

func (f *follower) stopped(tid int, status syscall.WaitStatus) {
	t, request, deliver := f.thread(tid), syscall.PTRACE_CONT, syscall.Signal(0)
	var events []trace.Event
	switch signal, event := status.StopSignal(), int(status>>16); {
	case signal == syscallStop:
		events = t.returned(tid)
	case event == eventSeccomp:
		if events = t.enter(tid); events == nil {
			request = syscall.PTRACE_SYSCALL
		}
	case event == syscall.PTRACE_EVENT_EXEC:
		events = f.executed(tid)
	case event == eventStop && signal != syscall.SIGTRAP:
		request = ptraceListen // job control: it stays stopped until SIGCONT
	case event == eventStop:
	case event != 0:
		if made, err := syscall.PtraceGetEventMsg(tid); err == nil && f.thread(int(made)).program == "" {
			f.thread(int(made)).program = t.program
		}
	default:
		deliver = signal
	}
	_ = ptrace(request, tid, uintptr(deliver)) // it may have been killed
	for _, event := range events {
		f.out.add(event)
	}
}

// enter notes the call that a thread is about to make. It returns an event only if it cannot.
func (t *thread) enter(tid int) []trace.Event {
	info, err := infoOf(tid)
	if errors.Is(err, syscall.EIO) {
		return []trace.Event{{Op: trace.Untraced, Reason: "the kernel is older than Linux 5.3"}}
	}
	t.in = entered{call: calls[info.value], tid: tid, arguments: info.arguments}
	if t.in.op == trace.Execute { // its arguments are gone once it succeeds
		t.running = t.in.events(0)
	}
	return nil
}

func (t *thread) returned(tid int) []trace.Event {
	info, err := infoOf(tid)
	if err != nil || t.in.name == "" {
		return nil
	}
	events := t.in.events(syscall.Errno(max(0, -info.value)))
	if len(events) > 0 && t.program == "" { // its parent's stop has not been seen yet
		t.program = readProcLink(tid, "exe")
	}
	for i := range events {
		events[i].Program = t.program
	}
	return events
}

func (f *follower) executed(pid int) []trace.Event {
	// Any thread may exec, and then takes the ID of the first.
	if former, err := syscall.PtraceGetEventMsg(pid); err == nil && int(former) != pid {
		f.threads[pid] = f.thread(int(former))
		delete(f.threads, int(former))
	}
	t := f.threads[pid]
	events := t.running
	if t.running = nil; len(events) == 0 { // from a program of another architecture
		events = []trace.Event{{Call: "execve", Op: trace.Execute, Path: readProcLink(pid, "exe")}}
	}
	events[0].Program, t.program = t.program, events[0].Path
	describeProgram(pid, &events[0])
	if info, err := infoOf(pid); err == nil && info.arch != auditArch {
		events = append(events, trace.Event{Op: trace.Gap, Reason: t.program + " is a 32-bit program, whose calls are not traced"})
	}
	return events
}
