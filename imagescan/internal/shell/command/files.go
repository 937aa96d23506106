package command

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// need is Process.Need with a message in the manner of coreutils. What is not
// known to exist is taken to, since the script's author has seen it work.
func need(p *proc.Process, err error, doing string) bool {
	if errors.Is(err, proc.ErrUnknown) {
		return false
	}
	return p.Need(err, proc.Note{Log: p.Name() + ": " + doing + " '{path}': {error}"})
}

// contents reads files, or standard input for none or "-".
func contents(p *proc.Process, files []string) string {
	if len(files) == 0 {
		return p.Stdin.ReadAll()
	}
	var all strings.Builder
	for _, file := range files {
		if file == "-" {
			all.WriteString(p.Stdin.ReadAll())
			continue
		}
		text, err := p.ReadFile(file)
		need(p, err, "cannot open")
		if all.WriteString(text); all.Len() > proc.MaxText {
			break
		}
	}
	return proc.Clip(all.String())
}

func cat(p *proc.Process) {
	_, files := Parse(p.Args[1:], "")
	p.Print(contents(p, files))
}

func tee(p *proc.Process) {
	options, files := Parse(p.Args[1:], "")
	text := p.Stdin.ReadAll()
	for _, file := range files {
		stream, err := p.Create(file, 0o666, !options.Has("a", "append"))
		need(p, err, "cannot write to")
		stream.Print(text)
	}
	p.Print(text)
}

func mkdir(p *proc.Process) {
	options, dirs := Parse(p.Args[1:], "m mode")
	for _, dir := range dirs {
		existed, create := p.Exists(dir), p.Mkdir
		if options.Has("p", "parents") {
			create = p.MkdirAll
		}
		if need(p, create(dir, 0o777), "cannot create directory") && !existed && options.Has("m", "mode") {
			if change, ok := ParseMode(options.Value("m", "mode"), 0); ok {
				need(p, p.ChangeMode(dir, func(old model.Mode, _ bool) model.Mode { return change(old|0o777, true) }), "cannot set the mode of")
			}
		}
	}
}

func rmdir(p *proc.Process) {
	options, dirs := Parse(p.Args[1:], "")
	for _, dir := range dirs {
		if err := p.Remove(dir); !errors.Is(err, proc.ErrNotEmpty) || !options.Has("ignore-fail-on-non-empty") {
			need(p, err, "failed to remove")
		}
	}
}

func touch(p *proc.Process) {
	options, files := Parse(p.Args[1:], "drt date reference")
	for _, file := range files {
		entry, err := p.Stat(file)
		switch {
		case err != nil && options.Has("c", "no-create"):
		case err != nil:
			need(p, p.Touch(file), "cannot touch")
		case options.Has("d", "r", "t", "date", "reference"): // only its owner may set times of its own choice
			need(p, p.AsOwner(file), "setting times of")
		default: // a file's owner may set its times, whatever its mode
			if err := p.Access(file, model.Write); entry.UID != p.UID() && !p.Can("FOWNER") || proc.Denied(err) && proc.Cause(err).Fault.Kind == model.FaultReadOnly {
				need(p, err, "cannot touch")
			}
		}
	}
}

func rm(p *proc.Process) {
	options, files := Parse(p.Args[1:], "")
	for _, file := range files {
		entry, err := p.Lstat(file)
		switch {
		case (errors.Is(err, proc.ErrNotExist) || errors.Is(err, proc.ErrNotDir)) && options.Has("f", "force"):
			continue
		case err != nil:
		case options.Has("r", "R", "recursive"):
			err = p.RemoveAll(file)
		case entry.IsDir() && !entry.Unsettled && !options.Has("d"):
			err = proc.ErrIsDir
		default:
			err = p.Remove(file)
		}
		need(p, err, "cannot remove")
	}
}

// transfers pairs each source with its destination, for cp, mv, ln and install.
func transfers(p *proc.Process, options Options, operands []string, each func(from, to string)) {
	dir, into := options.Value("t", "target-directory"), true
	if dir == "" {
		if len(operands) < 2 {
			p.Exit(1)
			return
		}
		dir, operands = operands[len(operands)-1], operands[:len(operands)-1]
		into = p.IsDir(dir) || len(operands) > 1 || strings.HasSuffix(dir, "/") && !p.IsDir(operands[0])
		if entry, err := p.Lstat(dir); options.Has("T", "no-target-directory") ||
			err == nil && entry.Type == model.Symlink && p.Name() == "ln" && options.Has("n", "no-dereference") {
			into = false
		}
	}
	for _, from := range operands {
		if into {
			each(from, strings.TrimSuffix(dir, "/")+"/"+path.Base(from))
		} else {
			each(from, dir)
		}
	}
}

func ln(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "tS target-directory")
	if len(operands) == 1 && !options.Has("t", "target-directory") {
		operands = append(operands, ".")
	}
	transfers(p, options, operands, func(target, name string) {
		if _, err := p.Lstat(name); err == nil && options.Has("f", "force") && !need(p, p.Remove(name), "cannot remove") {
			return
		}
		if options.Has("r", "relative") {
			target = p.Abs(target)
		}
		if options.Has("s", "symbolic") {
			need(p, p.Symlink(target, name), "failed to create symbolic link")
		} else if source, err := p.Stat(target); err != nil || source.UID == p.UID() || p.Can("FOWNER") || need(p, p.Access(target, model.Read|model.Write), "failed to create hard link to") {
			copier{p: p, attributes: preserving(p, usualAttributes)}.copy(target, name)
		}
	})
}

func mv(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "tS target-directory")
	transfers(p, options, operands, func(from, to string) {
		if !options.Has("n", "no-clobber") || !p.Exists(to) {
			need(p, p.Rename(from, to), "cannot move")
		}
	})
}

func mktemp(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "p suffix")
	name := cmp.Or(strings.Join(operands, ""), "tmp.XXXXXXXXXX")
	if len(operands) == 0 || options.Has("t", "p", "tmpdir") {
		name = cmp.Or(options.Value("p", "tmpdir"), p.TempDir()) + "/" + name
	}
	// Any name will do, so long as it is the same in every run.
	base := name + options.Value("suffix")
	for name = base; p.Exists(name) && p.Spend(); {
		name += "X"
	}
	var err error
	switch {
	case options.Has("u", "dry-run"):
	case options.Has("d", "directory"):
		err = p.Mkdir(name, 0o700)
	default:
		_, err = p.Create(name, 0o600, true)
	}
	if p.Need(err, proc.Note{Use: model.UseScratch, Log: "mktemp: failed to create '" + base + "': {error}"}) {
		p.Print(name + "\n")
	}
}

func mkfifo(p *proc.Process) {
	_, names := Parse(p.Args[1:], "m mode")
	for _, name := range names {
		need(p, p.Socket(name), "cannot create fifo")
	}
}

func truncate(p *proc.Process) {
	options, files := Parse(p.Args[1:], "sr size")
	text := proc.Unknown
	if options.Value("s", "size") == "0" {
		text = ""
	}
	for _, file := range files {
		need(p, p.WriteFile(file, text), "cannot open")
	}
}

func dd(p *proc.Process) {
	out := p.Stdout
	for _, arg := range p.Args[1:] {
		var err error
		switch key, file, _ := strings.Cut(arg, "="); key {
		case "if":
			_, err = p.Open(file)
		case "of":
			out, err = p.Create(file, 0o666, true)
		}
		need(p, err, "failed to open")
	}
	out.Print(proc.Unknown)
}

func fallocate(p *proc.Process) {
	_, files := Parse(p.Args[1:], "lo length offset")
	for _, file := range files {
		need(p, p.AppendFile(file, proc.Unknown), "cannot open")
	}
}

func shred(p *proc.Process) {
	options, files := Parse(p.Args[1:], "ns iterations size")
	for _, file := range files {
		if _, err := p.Stat(file); need(p, err, "failed to open") && overwrite(p, file, proc.Unknown) && options.Has("u", "remove") {
			need(p, p.Remove(file), "failed to remove")
		}
	}
}
