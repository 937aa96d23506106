package edit

import (
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// Changeset is all that it takes to carry out a set of choices.
type Changeset struct {
	Files []FileChange // in order of path
	// Stdin is the change to the manifests that came on standard input, if there
	// is one. Diff and Write leave it out: its After is for printing.
	Stdin *FileChange
	// Commands are for the user to run in a POSIX shell, in order. They stand in
	// for Files where a workload is in a cluster.
	Commands []string
	// Fragments are what a pod needs in order to run an image that came without one, as YAML.
	Fragments []string
	Notes     []result.Note
	// NewTargets are new manifests and overlays that a scan of the same targets would not come across.
	NewTargets []string
	Done       []Outcome         // the choices that are carried out
	Skipped    []result.Problem  // the choices that are not carried out, and why
	Refused    map[*Choice]error // the same, by choice

	directories []string // in which an interrupted write may have left files
}

// Outcome is where a choice was written.
type Outcome struct {
	*Choice
	// Overlay is the directory of the kustomization that has the workload's
	// OpenShift form now, if that is not where it was read from.
	Overlay string
	// Superseded says that the workload is not for OpenShift, and was left as it is.
	Superseded bool
}

// FileChange is the whole content of a file before and after.
type FileChange struct {
	// Path has forward slashes and no links. It is relative if the file is below
	// the working directory.
	Path          string
	Before, After []byte
	New           bool

	holdsValues bool // of a chart, any of which may be secret
}

// Empty reports whether there is nothing to write or run.
func (c *Changeset) Empty() bool {
	return len(c.Files)+len(c.Commands)+len(c.Fragments) == 0 && c.Stdin == nil
}

// Instructions returns what is left for the user to do: the commands, then the fragments.
func (c *Changeset) Instructions() (text string) {
	for _, command := range c.Commands {
		text += command + "\n"
	}
	return text + strings.Join(c.Fragments, "---\n")
}

// Diff returns the changes to files, for git apply or patch -p1 in the working directory.
func (c *Changeset) Diff() string { return strings.Join(c.Diffs(), "") }

// Diffs returns the diff of each of Files. That takes a while for a large one.
func (c *Changeset) Diffs() []string {
	diffs := make([]string, len(c.Files))
	for i, file := range c.Files {
		diffs[i] = file.Diff()
	}
	return diffs
}
