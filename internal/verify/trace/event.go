// Package trace is what sccfit-trace writes inside a container, and verify reads.
// It is compiled into the tracer, so it imports only the standard library.
package trace

// Op is what a system call does, whichever of its forms is used.
type Op string

// The operations.
const (
	Read       Op = "read"        // open for reading
	Write      Op = "write"       // open for writing, truncate, or make a file, directory, link or socket
	Remove     Op = "remove"      // unlink, rmdir, or the old name in a rename
	Replace    Op = "replace"     // the new name in a rename
	TestWrite  Op = "test-write"  // access(W_OK), which changes nothing
	Look       Op = "look"        // stat, or any other access; recorded only when denied
	Enter      Op = "enter"       // chdir; recorded only when denied
	Execute    Op = "execute"     // execve, or a test for it that is denied
	Chmod      Op = "chmod"       // or setting a file's times, which is also for its owner alone
	Chown      Op = "chown"       // to another owner or group
	Bind       Op = "bind"        // a TCP or UDP port; a Unix socket is a Write
	SwitchUser Op = "switch-user" // setuid, setgid, setgroups and their kin
	Privileged Op = "privileged"  // any other call that needs Capability; recorded only when denied
)

// These are lines of a trace that are not system calls.
const (
	NextStep Op = "step" // Step begins
	Gap      Op = "gap"  // some calls were not recorded, for Reason
	Untraced Op = "none" // no call was, for Reason
)

// MostSlowdown bounds how many times longer than it was asked to `sccfit-trace idle` waits
// on a busy machine. If the container has not had its time by then, it prints Starved.
const (
	MostSlowdown = 5
	Starved      = "starved"
)

// Event is one system call. The same one is recorded once in each step.
type Event struct {
	Program string `json:"program,omitempty"` // the file that was executed: a script, not its interpreter
	Call    string `json:"call,omitempty"`    // "openat"
	Op      Op     `json:"op,omitempty"`

	// Path is absolute, with links left as they were named. It is empty if it could not be read.
	Path       string `json:"path,omitempty"`
	Directory  bool   `json:"directory,omitempty"` // Path is made, or opened, as a directory
	Port       int    `json:"port,omitempty"`
	Capability string `json:"capability,omitempty"` // without "CAP_"

	// Error is EACCES, EPERM or EROFS, and is empty for a call that succeeded. No other failure is recorded.
	Error string `json:"error,omitempty"`
	// Elevates is true for executing a file whose setuid bit, setgid bit or capabilities tracing cancels.
	Elevates bool `json:"elevates,omitempty"`
	// Arguments is the start of the command line after an Execute, by which the tracer tells two runs
	// of a program apart. It may hold secrets, so it is not written.
	Arguments []string `json:"-"`

	Reason string `json:"reason,omitempty"`

	// Step is 0 during start-up, and N from the Nth request or command until the next.
	Step int `json:"step,omitempty"`
}

// Denied reports whether the kernel refused the call.
func (e Event) Denied() bool { return e.Error != "" }
