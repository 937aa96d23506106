package model

import (
	"bytes"
	"slices"
	"strings"
)

// Op is the kind of a Change.
type Op string

// The changes that can be made to an image.
const (
	// OpShare gives Path to group 0 and adds Access to its group bits. With
	// Recursive the same goes for all that is below it, where Execute is added
	// only to directories and to files that someone may execute already.
	OpShare Op = "share"
	// OpMakeDir creates Path, and any missing parent, and gives Path to group 0 with every bit.
	OpMakeDir Op = "mkdir"
	// OpMakeFile creates Path empty, readable and writable by group 0.
	OpMakeFile Op = "touch"
	// OpMakeLink creates Path, which must be missing, as a symbolic link to Value.
	OpMakeLink Op = "link"
	// OpSetMode sets Path's mode to Mode.
	OpSetMode Op = "chmod"
	// OpSetOwner gives Path to the user whose number is Value, and to group 0.
	OpSetOwner Op = "chown"
	// OpDropCapabilities removes Path's file capabilities.
	OpDropCapabilities Op = "drop-capabilities"
	// OpSetEnv sets the variable Name to Value. A pod's env can do the same.
	OpSetEnv Op = "env"
	// OpSetUser sets USER to Value.
	OpSetUser Op = "user"
	// OpReplaceLines replaces Old, the whole lines of the file Path that start at
	// Line, with New. Each ends with a newline unless it is empty. Line counts in
	// the file as it was before any change.
	OpReplaceLines Op = "replace-lines"
	// OpReplaceScript edits a script that is one argument of the container's
	// command, as in sh -c SCRIPT, wherever that is set: in a pod's command or
	// args, or in ENTRYPOINT or CMD. Value is the whole argument as it is now.
	// Line, Old and New are as for OpReplaceLines, in Value with a final newline
	// added. EditCommand applies such changes.
	OpReplaceScript Op = "replace-script"
	// OpReplaceArguments replaces a run of the command's arguments, Old, with New,
	// in the same places. Each argument ends with a newline. EditCommand applies these too.
	OpReplaceArguments Op = "replace-arguments"
)

// EditsCommand reports whether the change is to a container's command, which a pod may set in place of the image.
func (o Op) EditsCommand() bool { return o == OpReplaceScript || o == OpReplaceArguments }

// ReplaceArguments returns the change that puts some arguments in place of others.
// One that spans lines cannot be named, and is never matched.
func ReplaceArguments(old, replacement []string) Change {
	return Change{Op: OpReplaceArguments, Old: asLines(old), New: asLines(replacement)}
}

func asLines(arguments []string) string {
	return strings.Join(append(slices.Clip(arguments), ""), "\n")
}

func fromLines(text string) []string {
	lines := strings.Split(text, "\n")
	return lines[:len(lines)-1]
}

// Change is one edit to an image. Its Op says which fields count.
type Change struct {
	Op        Op     `json:"op"`
	Path      string `json:"path,omitempty"`
	Access    Access `json:"access,omitempty"`
	Recursive bool   `json:"recursive,omitempty"`
	Mode      Mode   `json:"mode,omitempty"`
	Name      string `json:"name,omitempty"`
	Value     string `json:"value,omitempty"`
	Line      int    `json:"line,omitempty"`
	Old       string `json:"old,omitempty"`
	New       string `json:"new,omitempty"`
}

// KeepsVolumeChanges is the comment by which a Dockerfile says that its builder keeps
// what the next RUN does in a VOLUME. Classic Docker and older buildah discard that.
const KeepsVolumeChanges = "This changes a VOLUME, so it needs BuildKit, or buildah 1.37 (podman 5.2) or later."

// Rewrite is the new content of a file on disk: a Dockerfile, or a file of its
// build context.
type Rewrite struct {
	Path          string
	Before, After []byte
}

// ChangesVolume reports whether the new text is a Dockerfile that only some builders carry out.
func (r Rewrite) ChangesVolume() bool { return bytes.Contains(r.After, []byte(KeepsVolumeChanges)) }

// ReplaceLines returns text with New in place of Old, and reports whether it has Old at Line.
func (c Change) ReplaceLines(text string) (string, bool) {
	lines := strings.SplitAfter(text, "\n")
	if c.Line < 1 || c.Line > len(lines) {
		return text, false
	}
	rest, ok := strings.CutPrefix(strings.Join(lines[c.Line-1:], ""), c.Old)
	if !ok {
		return text, false
	}
	return strings.Join(lines[:c.Line-1], "") + c.New + rest, true
}

// HasLines reports whether text has the given lines, starting at line.
func HasLines(text string, line int, lines string) bool {
	_, ok := Change{Line: line, Old: lines}.ReplaceLines(text)
	return ok
}

// EditCommand returns argv with the changes that edit a command applied, and
// reports whether any did apply. Of changes that overlap, one is applied.
func EditCommand(argv []string, changes []Change) ([]string, bool) {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return b.Line - a.Line })
	edited := slices.Clone(argv)
	for i, script := range argv {
		text := script + "\n"
		for _, change := range changes {
			if change.Op == OpReplaceScript && change.Value == script {
				text, _ = change.ReplaceLines(text)
			}
		}
		edited[i] = strings.TrimSuffix(text, "\n")
	}
	for _, change := range changes {
		if change.Op == OpReplaceArguments {
			edited = replaceRun(edited, fromLines(change.Old), fromLines(change.New))
		}
	}
	return edited, !slices.Equal(edited, argv)
}

func replaceRun(argv, old, replacement []string) []string {
	for i := 0; len(old) > 0 && i+len(old) <= len(argv); i++ {
		if slices.Equal(argv[i:i+len(old)], old) {
			return slices.Replace(argv, i, i+len(old), replacement...)
		}
	}
	return argv
}
