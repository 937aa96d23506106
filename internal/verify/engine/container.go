package engine

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"
)

// Container is one that has been created.
type Container struct {
	engine *Engine
	Name   string
}

// Start creates a container and starts it. Even after an error, the container is to be removed.
func (e *Engine) Start(ctx context.Context, spec Spec) (*Container, error) {
	c := &Container{engine: e, Name: spec.Name}
	err := e.finish(ctx, e.runArguments(spec)...)
	failure, failed := errors.AsType[*Error](err)
	switch {
	case !failed:
		return c, err
	case e.lowersLimits(failure):
		if e.Remove(ctx, Leftovers{Containers: []string{c.Name}}) == nil {
			return e.Start(ctx, spec)
		}
	case programFailure(failure.Output) != "":
		return c, &ProgramError{programFailure(failure.Output)}
	}
	return c, failure
}

// State is a container's, at one moment.
type State struct {
	Running, OOMKilled bool
	ExitCode, Pid      int
	StartedAt          time.Time
	id                 string
}

// State inspects the container.
func (c *Container) State(ctx context.Context) (State, error) {
	var state State
	text, err := c.engine.output(ctx, "container", "inspect", "--format={{.ID}} {{json .State}}", c.Name)
	if err != nil {
		return state, err
	}
	state.id, text, _ = strings.Cut(text, " ")
	return state, json.Unmarshal([]byte(text), &state)
}

// Wait returns when the container has ended, or the context has.
func (c *Container) Wait(ctx context.Context) {
	_, _ = c.engine.output(ctx, "wait", c.Name) // State tells which
}

// Log returns the end of what the container has printed.
func (c *Container) Log(ctx context.Context) (string, error) {
	text, err := c.engine.command(ctx, "logs", "--tail=1000", c.Name).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s logs: %w", c.engine.Name, err)
	}
	return string(text), nil
}

// Exec runs a command in the container, as its user.
func (c *Container) Exec(ctx context.Context, argv ...string) (string, error) {
	return c.engine.output(ctx, slices.Concat([]string{"exec", c.Name}, argv)...)
}

// ExecStatus is Exec for a command that may fail. It returns the end of all that it printed.
func (c *Container) ExecStatus(ctx context.Context, argv ...string) (output string, status int) {
	const most = 64 << 10
	command := c.engine.command(ctx, slices.Concat([]string{"exec", c.Name}, argv)...)
	text, _ := command.CombinedOutput() // the status tells
	return string(text[max(0, len(text)-most):]), command.ProcessState.ExitCode()
}

// Pipe starts a command in the container, and returns its input and output as a connection.
func (c *Container) Pipe(ctx context.Context, argv ...string) (net.Conn, error) {
	near, far := net.Pipe()
	command := c.engine.command(ctx, slices.Concat([]string{"exec", "--interactive", c.Name}, argv)...)
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	command.Stdout = far
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.Copy(in, far) // either end may close
		in.Close()
	}()
	go func() {
		_ = command.Wait() // the reader sees the connection end
		far.Close()
	}()
	return near, nil
}

// Stop ends the container as the kubelet does: by its stop signal, and by force a little later.
func (c *Container) Stop(ctx context.Context) {
	_, _ = c.engine.output(ctx, "stop", "-t", "10", c.Name) // it may have ended
}

// Sockets returns the kernel's tables of the container's TCP and UDP sockets,
// by protocol. It reads them from outside where it can, and else by cat, a command that prints files.
func (c *Container) Sockets(ctx context.Context, state State, cat []string) (tcp, udp string, ok bool) {
	dir := fmt.Sprint("/proc/", state.Pid)
	mounts, _ := os.ReadFile(dir + "/mountinfo") // the PID may be of another machine
	local := state.id != "" && strings.Contains(string(mounts), state.id)
	read := func(protocol string) string {
		if local {
			v4, _ := os.ReadFile(dir + "/net/" + protocol) // gone with the process
			v6, _ := os.ReadFile(dir + "/net/" + protocol + "6")
			return string(v4) + string(v6)
		}
		text, _ := c.engine.command(ctx, slices.Concat([]string{"exec", c.Name}, cat, []string{"/proc/net/" + protocol, "/proc/net/" + protocol + "6"})...).Output()
		return string(text) // cat fails without IPv6, and prints the rest
	}
	tcp, udp = read("tcp"), read("udp")
	return tcp, udp, strings.Contains(tcp, "local_address")
}

// Change is a path outside its volumes that a container has touched.
type Change struct {
	Kind byte // 'A'dded, 'C'hanged or 'D'eleted
	Path string
}

// Changes lists them in path order.
func (c *Container) Changes(ctx context.Context) ([]Change, error) {
	text, err := c.engine.output(ctx, "container", "diff", c.Name)
	var changes []Change
	for line := range strings.Lines(text) {
		if kind, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); len(kind) == 1 {
			changes = append(changes, Change{kind[0], path})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// Copy streams a file or a directory out of the container. read may stop early.
func (c *Container) Copy(ctx context.Context, path string, read func(*tar.Reader) error) error {
	command := c.engine.command(ctx, "cp", c.Name+":"+path, "-")
	out, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	err = read(tar.NewReader(out))
	// Drained and not killed, so that the engine unmounts what it mounted.
	_, _ = io.Copy(io.Discard, out)
	return errors.Join(err, command.Wait())
}

// Leftovers are what has been made in an engine, by name. A name may be missing.
type Leftovers struct {
	Containers, Volumes, Images []string
	Steps                       []string // the images that builds added to podman's cache, oldest first
}

// Remove deletes them, even after Ctrl-C.
func (e *Engine) Remove(ctx context.Context, made Leftovers) error {
	var problems []error
	remove := func(names []string, command ...string) {
		if len(names) == 0 {
			return
		}
		if err := e.finish(ctx, slices.Concat(command, names)...); err != nil && !isNotFound(err) {
			problems = append(problems, err)
		}
	}
	// Later containers go first, as they use the network of an earlier one.
	for _, name := range slices.Backward(made.Containers) {
		if e.Name == Podman {
			remove([]string{name}, "rm", "--force", "--time=0", "--ignore")
		} else {
			remove([]string{name}, "rm", "--force")
		}
	}
	remove(made.Volumes, "volume", "rm", "--force")
	if e.Name == Podman {
		if steps := slices.Clone(made.Steps); len(steps) > 0 {
			slices.Reverse(steps)
			_ = e.finish(ctx, slices.Concat([]string{"rmi", "--no-prune", "--ignore"}, steps)...) // another build may have taken one up
		}
		remove(made.Images, "rmi", "--no-prune", "--ignore")
	} else {
		remove(made.Images, "rmi", "--no-prune")
	}
	return errors.Join(problems...)
}
