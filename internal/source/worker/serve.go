package worker

import (
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/sccfit/sccfit/internal/input"
)

const statusOutOfMemory = 12

// Serve returns at once, unless this process was started as the job's worker. Then
// it never returns. Call it from init, so that a test's program can be a worker too.
func (j *Job[In, Out]) Serve() {
	if len(os.Args) != 2 || os.Args[1] != j.argument() {
		return
	}
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // for a library that prints
	debug.SetMemoryLimit(int64(j.Memory) / 4 * 3)
	for { // reading goes on during a request, so that the parent's end is noticed
		var next request[In]
		if requests.Decode(&next) != nil {
			os.Exit(0)
		}
		go func() {
			defer watchMemory(j.Memory)()
			if replies.Encode(j.answer(next)) != nil {
				os.Exit(1)
			}
		}()
	}
}

func (j *Job[In, Out]) answer(to request[In]) (answer reply[Out]) {
	input.Forget()
	_ = os.Chdir(to.Dir) // the job reports each file that it then cannot find
	out, err := j.Do(to.In)
	if answer = (reply[Out]{Out: out, Read: input.Names()}); err != nil {
		answer.Error = err.Error()
	}
	return answer
}

// watchMemory ends the process once it holds more than limit. Unlike the kernel's limits, this works on every system.
func watchMemory(limit uint64) (stop func()) {
	ticker, stopped := time.NewTicker(10*time.Millisecond), make(chan struct{})
	go func() {
		defer ticker.Stop()
		held := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if metrics.Read(held); held[0].Value.Uint64()+held[1].Value.Uint64() > limit {
					os.Exit(statusOutOfMemory)
				}
			}
		}
	}()
	return func() { close(stopped) }
}
