package program

import (
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// The functions in this file are the things that a server cannot start without.
// Each takes the setting that asks for it, and does nothing if its value is
// empty. Each takes the message that the program logs when it is denied, in which
// {path}, {port}, {errno}, {error} and, in lower case, {reason} are filled in.

// A call is something that a process does with a path or an address.
type call func(p *proc.Process, value string) error

// need makes a call that the program fails without, and reports whether it was done.
func need(p *proc.Process, s conf.Setting, do call, note proc.Note) bool {
	if s.Value() == "" {
		return true
	}
	p = p.At(s.Step)
	err := do(p, s.Value())
	if denial := proc.Cause(err); denial != nil {
		note.Log = strings.ReplaceAll(note.Log, "{port}", strconv.Itoa(denial.Fault.Port))
		note.Log = strings.ReplaceAll(note.Log, "{errno}", strconv.Itoa(int(denial.Fault.Kind.Definition().Errno)))
		note.Log = strings.ReplaceAll(note.Log, "{reason}", strings.ToLower(denial.Error()))
		if !proc.Denied(err) {
			note.Log = "" // the call failed of something else: a missing directory, say
		}
	}
	return p.Need(err, note)
}

// enter changes the working directory, and reports whether it could.
func enter(p *proc.Process, s conf.Setting, log string) bool {
	return need(p, s, func(_ *proc.Process, dir string) error { return p.Chdir(dir) }, proc.Note{Step: s.Step, Log: log})
}

// listen binds a port, given alone or in an address.
func listen(p *proc.Process, s conf.Setting, log string) {
	need(p, s, (*proc.Process).Listen, proc.Note{Log: log})
}

// socket listens on a Unix socket.
func socket(p *proc.Process, s conf.Setting, log string) {
	need(p, s, func(p *proc.Process, name string) error {
		p.Serve()
		return p.Socket(name)
	}, proc.Note{Use: model.UseScratch, Log: log})
}

// listenOrSocket takes a value that starts with "unix:" or a slash for a socket.
func listenOrSocket(p *proc.Process, s conf.Setting, log string) {
	name, unix := strings.CutPrefix(s.Value(), "unix:")
	if unix || path.IsAbs(name) {
		socket(p, s.With(strings.TrimPrefix(name, "//")), strings.ReplaceAll(log, "{address}", "{path}"))
	} else {
		listen(p, s, strings.ReplaceAll(log, "{address}", s.Value()))
	}
}

// scratchFile opens a log, a lock or a PID file for writing.
func scratchFile(p *proc.Process, s conf.Setting, log string) {
	need(p, s, (*proc.Process).Touch, proc.Note{Use: model.UseScratch, Log: log})
}

// replacedFile is scratchFile for one that is made under another name and then
// renamed, so that a writable file in a closed directory is not enough.
func replacedFile(p *proc.Process, s conf.Setting, log string) {
	need(p, s, createBeside, proc.Note{
		Action: "create " + p.Abs(s.Value()), Use: model.UseScratch, Log: strings.ReplaceAll(log, "{path}", s.Value()),
	})
}

func createBeside(p *proc.Process, name string) error { return p.CreateIn(path.Dir(name)) }

// readable opens a key, a password file or the like. One that is not in the
// image is passed over: it may be made by a step that was not followed.
func readable(p *proc.Process, s conf.Setting, log string) {
	need(p, s, openIfThere, proc.Note{Log: log})
}

func openIfThere(p *proc.Process, name string) error {
	if entry, err := p.Open(name); proc.Cause(err) != nil && (p.Exists(name) || !proc.Denied(err) || p.VolumeAt(entry.Path) != "") {
		return err
	}
	return nil
}

// directory makes a directory if it is missing, and needs to create files in it.
func directory(p *proc.Process, s conf.Setting, use model.Use, log string) bool {
	return need(p, s, makeWritable, proc.Note{Use: use, Log: log})
}

// later is directory for what is first written after start-up. The doubt says when.
func later(p *proc.Process, s conf.Setting, use model.Use, log, doubt string) {
	need(p, s, makeWritable, proc.Note{Use: use, Log: log, Doubt: doubt})
}

// ownTree is directory for one that holds nothing but the program's own files,
// so that it needs to write all that an earlier run has left there.
func ownTree(p *proc.Process, s conf.Setting, use model.Use, log string) {
	need(p, s, makeTreeWritable, proc.Note{Use: use, Log: log, Repairs: shareTree(p, s.Value(), use)})
}

func makeTreeWritable(p *proc.Process, dir string) error {
	if err := makeWritable(p, dir); err != nil {
		return err
	}
	// One closed entry stands for all: they have one fix.
	if closed, want := firstClosed(p, dir); closed != "" {
		return p.Access(closed, want)
	}
	return nil
}

// servable doubts a site whose front page is in the image and cannot be read.
func servable(p *proc.Process, root conf.Setting) {
	need(p, below(root, "index.html"), openIfThere, proc.Note{Doubt: p.Name() + " starts, but cannot serve the page"})
}

func makeDirectory(p *proc.Process, dir string) error { return p.MkdirAll(dir, 0o755) }

// touchAll opens a file for writing, after making its directory.
func touchAll(p *proc.Process, name string) error {
	if err := makeDirectory(p, path.Dir(name)); err != nil {
		return err
	}
	return p.Touch(name)
}

func makeWritable(p *proc.Process, dir string) error {
	if err := makeDirectory(p, dir); err != nil {
		return err
	}
	return p.CreateIn(dir)
}

// firstClosed finds an entry below dir that the process cannot use as its own.
// Files that their owner cannot write need only be read, and root's files in
// another user's directory were left there by an installer, not by the program.
func firstClosed(p *proc.Process, dir string) (closed string, want model.Access) {
	top, err := p.Files().Resolve(p.Abs(dir), tree.Lookup{})
	if err != nil || top.Path == "/" || top.Node.Mode&model.Sticky != 0 {
		return "", 0
	}
	_ = p.Files().Walk(top.Path, func(at string, node *tree.Node) error {
		want = model.Access(node.Mode>>6) & (model.Read | model.Write)
		switch {
		case at == top.Path:
			return nil
		case node.Unsettled, node.Type == model.Symlink, node.UID == 0 && top.Node.UID != 0,
			p.VolumeAt(at) != p.VolumeAt(top.Path), path.Base(at) == "lost+found":
			return fs.SkipDir
		case node.IsDir():
			want |= model.Execute
		}
		if want&^p.Allowed(at) != 0 {
			closed = at
			return fs.SkipAll
		}
		return nil
	})
	return closed, want
}

// temporaryFiles needs a directory for temporary files. It tries those that Python does.
func temporaryFiles(p *proc.Process, log string) {
	for _, dir := range []string{p.Getenv("TEMP"), p.Getenv("TMP"), "/tmp", "/var/tmp", "/usr/tmp", "."} {
		if dir != "" && p.Allowed(dir)&model.Write != 0 {
			return
		}
	}
	need(p, value(p.TempDir()), (*proc.Process).CreateIn, proc.Note{Use: model.UseScratch, Log: log})
}

// ignoreMissing drops the error of a path that is simply not there.
func ignoreMissing(err error) error {
	if errors.Is(err, proc.ErrNotExist) && proc.Cause(err) == nil {
		return nil
	}
	return err
}
