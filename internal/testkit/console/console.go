// Package console runs a program in a pseudo-terminal and keeps its screen, for
// the tests and for the README's picture.
package console

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// patience bounds a wait, generously: it is there to end a test that hangs, and measures nothing.
const patience = time.Minute

// Console is a terminal with a program in it.
type Console struct {
	command *exec.Cmd
	pty     *os.File
	tty     *os.File
	exited  chan struct{}

	settings *term.State // before the program started

	mutex    sync.Mutex
	emulator *vt.Emulator
	output   bytes.Buffer
}

// Start runs a command in a new terminal, whose background is dark.
func Start(command *exec.Cmd, width, height int) (*Console, error) {
	c := &Console{command: command, emulator: vt.NewEmulator(width, height), exited: make(chan struct{})}
	var err error
	if c.pty, c.tty, err = pty.Open(); err != nil {
		return nil, err
	}
	command.Stdin, command.Stdout, command.Stderr, command.SysProcAttr = c.tty, c.tty, c.tty, ownSession()
	c.settings, err = term.GetState(int(c.tty.Fd()))
	if err = errors.Join(err, c.Resize(width, height)); err == nil {
		err = command.Start()
	}
	if err != nil {
		c.pty.Close()
		c.tty.Close()
		return nil, err
	}
	go func() { _, _ = io.Copy(screen{c}, c.pty) }()  // until Close
	go func() { _, _ = io.Copy(c.pty, c.emulator) }() // the terminal's answers to queries
	go func() {
		defer close(c.exited)
		_ = command.Wait() // Exit gives the status
	}()
	return c, nil
}

type screen struct{ *Console }

func (s screen) Write(output []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.output.Write(output)
	return s.emulator.Write(output)
}

// Close ends the program, if it is still running.
func (c *Console) Close() {
	_ = c.command.Process.Kill() // it may have ended
	<-c.exited
	c.pty.Close()
	c.tty.Close()
}

// Type sends bytes as the keyboard would.
func (c *Console) Type(keys string) error {
	_, err := c.pty.WriteString(keys)
	return err
}

// Resize changes the size of the window.
func (c *Console) Resize(width, height int) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.emulator.Resize(width, height)
	return pty.Setsize(c.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Text returns what is on the screen.
func (c *Console) Text() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.emulator.String()
}

// Cells returns the screen with its colours, line by line.
func (c *Console) Cells() [][]uv.Cell {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	lines := make([][]uv.Cell, c.emulator.Height())
	for y := range lines {
		for x := range c.emulator.Width() {
			lines[y] = append(lines[y], *c.emulator.CellAt(x, y))
		}
	}
	return lines
}

// Output returns every byte that the program has written.
func (c *Console) Output() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.String()
}

// Restored reports whether the terminal is as a shell expects it: on the main
// screen, with a cursor, in its first line settings, and not reporting the mouse.
func (c *Console) Restored() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	settings, err := term.GetState(int(c.tty.Fd()))
	output := c.output.String()
	mouse := strings.LastIndex(output, ansi.SetModeMouseButtonEvent) > strings.LastIndex(output, ansi.ResetModeMouseButtonEvent)
	return err == nil && *settings == *c.settings && !mouse && !c.emulator.IsAltScreen() && !c.emulator.CursorHidden()
}

// Until waits for a condition. Its error shows the screen.
func (c *Console) Until(what string, holds func() bool) error {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited in vain for %s; the screen is:\n%s", what, c.Text())
		}
	}
	return nil
}

// Await waits until the screen shows every text. One that starts with ! must be absent.
func (c *Console) Await(texts ...string) error {
	return c.Until(fmt.Sprintf("%q", texts), func() bool {
		screen := strings.Join(strings.Fields(c.Text()), " ")
		for _, text := range texts {
			if text, absent := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == absent {
				return false
			}
		}
		return true
	})
}

// Exit waits for the program to end, and returns its status.
func (c *Console) Exit() (int, error) {
	select {
	case <-c.exited:
		return c.command.ProcessState.ExitCode(), nil
	case <-time.After(patience):
		return 0, fmt.Errorf("the program is still running; the screen is:\n%s", c.Text())
	}
}
