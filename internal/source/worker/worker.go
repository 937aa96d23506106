// Package worker runs a renderer in a process of its own. A template or a patch
// is a program, and only a process can be stopped when it takes too much memory
// or time, or overflows its stack.
package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/sccfit/sccfit/internal/input"
)

// Job is a function that runs in copies of this program. In and Out must suit encoding/gob.
type Job[In, Out any] struct {
	Name   string
	Do     func(In) (Out, error)
	Memory uint64 // bytes
	Time   time.Duration

	mutex sync.Mutex
	idle  []*process
}

type request[In any] struct {
	Dir string
	In  In
}

type reply[Out any] struct {
	Out   Out
	Error string
	Read  []string // the files
}

// process is a worker. It ends when its standard input closes, and so with its parent.
type process struct {
	command  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
}

func (j *Job[In, Out]) argument() string { return "--worker=" + j.Name }

// Run is Do, within the job's limits. It is safe for concurrent use.
func (j *Job[In, Out]) Run(in In) (Out, error) {
	var answer reply[Out]
	p, err := j.take()
	if err != nil {
		return answer.Out, fmt.Errorf("no process could be started to render it: %w", err)
	}
	dir, _ := os.Getwd() // without one, absolute names still work
	timer := time.AfterFunc(j.Time, p.kill)
	if err = p.requests.Encode(request[In]{dir, in}); err == nil {
		err = p.replies.Decode(&answer)
	}
	if late := !timer.Stop(); late || err != nil {
		var nothing Out
		return nothing, j.failure(p, late, err)
	}
	j.mutex.Lock()
	j.idle = append(j.idle, p)
	j.mutex.Unlock()
	if input.Record(answer.Read...); answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Out, err
}

func (j *Job[In, Out]) take() (*process, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if last := len(j.idle) - 1; last >= 0 {
		p := j.idle[last]
		j.idle = j.idle[:last]
		return p, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, j.argument()) // its standard error is dropped: the libraries' warnings quote values
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &process{command, gob.NewEncoder(in), gob.NewDecoder(out)}, command.Start()
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may have ended

// failure ends a worker that gave no reply, and says why there was none.
func (j *Job[In, Out]) failure(p *process, late bool, err error) error {
	if !errors.Is(err, io.EOF) { // otherwise it is ending, and its status says why
		p.kill()
	}
	_ = p.command.Wait() // the status is in ProcessState
	switch {
	case late:
		return fmt.Errorf("rendering took longer than the limit of %s", j.Time)
	case p.command.ProcessState.ExitCode() == statusOutOfMemory:
		return fmt.Errorf("rendering needs more than the limit of %d MiB of memory", j.Memory>>20)
	}
	return fmt.Errorf("rendering crashed, as it does when it asks for more memory than there is (%s)", p.command.ProcessState)
}
