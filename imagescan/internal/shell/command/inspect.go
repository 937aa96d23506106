package command

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var statField = lazy.Regexp(`%.`)

func stat(p *proc.Process) {
	options, files := Parse(p.Args[1:], "c format printf")
	format, find := options.Value("c", "format")+"\n", p.Lstat
	if options.Has("printf") {
		format = Unescape(options.Value("printf"))
	}
	if options.Has("L", "dereference") {
		find = p.Stat
	}
	for _, file := range files {
		entry, err := find(file)
		switch {
		case errors.Is(err, proc.ErrUnknown), err == nil && (format == "\n" || entry.Unsettled || options.Has("f")):
			p.Print(proc.Unknown + "\n")
			p.MarkUnknownStatus()
		case need(p, err, "cannot stat"):
			p.Print(statField.ReplaceAllStringFunc(format, func(field string) string { return describe(p, file, entry, field[1]) }))
		}
	}
}

func describe(p *proc.Process, name string, entry proc.Entry, field byte) string {
	if strings.IndexByte("ugUG", field) >= 0 {
		p.DependsOnUser()
	}
	switch field {
	case 'u':
		return account.Decimal(entry.UID)
	case 'g':
		return account.Decimal(entry.GID)
	case 'U':
		return p.Accounts().UserName(entry.UID)
	case 'G':
		return p.Accounts().GroupName(entry.GID)
	case 'a':
		return fmt.Sprintf("%o", uint16(entry.Mode))
	case 'n':
		return name
	case '%':
		return "%"
	}
	return proc.Unknown
}

// longListing is what ls -l prints before a name. Of that, the owner and the group are known.
func longListing(p *proc.Process, name string, numeric bool) string {
	fields := slices.Repeat([]string{proc.Unknown}, 8)
	if entry, err := p.Lstat(name); err == nil && !entry.Unsettled {
		if fields[2], fields[3] = account.Decimal(entry.UID), account.Decimal(entry.GID); !numeric {
			accounts := p.Accounts()
			fields[2], fields[3] = accounts.UserName(entry.UID), accounts.GroupName(entry.GID)
		}
	}
	return strings.Join(fields, " ") + " "
}

func ls(p *proc.Process) {
	options, names := Parse(p.Args[1:], "I ignore")
	if len(names) == 0 {
		names = []string{"."}
	}
	show := func(dir, name string) {
		if options.Has("l", "n") {
			p.Print(longListing(p, path.Join(dir, name), options.Has("n")))
		}
		p.Print(name + "\n")
	}
	for _, name := range names {
		entry, err := p.Stat(name)
		if err == nil && (!entry.IsDir() || options.Has("d")) {
			show("", name)
			continue
		}
		children, err := p.ReadDir(name)
		if err == nil && options.Has("a") {
			children = append([]string{".", ".."}, children...)
		}
		for _, child := range children {
			if (child[0] != '.' || options.Has("a", "A", "almost-all")) && child != options.Value("I", "ignore") {
				show(name, child)
			}
		}
		if errors.Is(err, proc.ErrUnknown) {
			p.Print(proc.Maybe)
			p.MarkUnknownStatus()
		}
		need(p, err, "cannot access")
	}
}

// readlink is realpath too.
func readlink(p *proc.Process) {
	options, names := Parse(p.Args[1:], "")
	for _, name := range names {
		if p.Name() == "readlink" && !options.Has("f", "e", "m", "canonicalize") {
			switch entry, err := p.Lstat(name); {
			case errors.Is(err, proc.ErrUnknown):
				p.Print(proc.Maybe)
				p.MarkUnknownStatus()
			case err == nil && entry.Type == model.Symlink:
				p.Print(entry.Link + "\n")
			default:
				p.Exit(1)
			}
			continue
		}
		entry, err := p.Stat(name)
		if errors.Is(err, proc.ErrNotExist) && !options.Has("e") && (options.Has("m") || p.IsDir(path.Dir(entry.Path))) {
			err = nil
		}
		if errors.Is(err, proc.ErrUnknown) && entry.Path == "" {
			entry.Path = proc.Unknown
		}
		if errors.Is(err, proc.ErrUnknown) || need(p, err, "cannot resolve") {
			p.Print(entry.Path + "\n")
		}
	}
}

func dirname(p *proc.Process) {
	_, names := Parse(p.Args[1:], "")
	for _, name := range names {
		root := path.IsAbs(name)
		name = strings.TrimRight(name, "/")
		switch i := strings.LastIndexByte(name, '/'); {
		case !proc.Known(name[i+1:]) && i < 0:
			p.Print(proc.Unknown + "\n")
		case i < 0 && !root:
			p.Print(".\n")
		case i <= 0:
			p.Print("/\n")
		default:
			p.Print(name[:i] + "\n")
		}
	}
}

func basename(p *proc.Process) {
	options, names := Parse(p.Args[1:], "s suffix")
	suffix := options.Value("s", "suffix")
	if len(names) == 2 && len(options) == 0 {
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		if name != "" {
			name = path.Base(name)
		}
		if name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		p.Print(name + "\n")
	}
}

func which(p *proc.Process) {
	_, names := Parse(p.Args[1:], "")
	for _, name := range names {
		file, err := p.LookPath(name)
		if err == nil || errors.Is(err, proc.ErrUnknown) && p.Either("command "+name, true) {
			p.Print(file + "\n")
		} else {
			p.Exit(1)
		}
	}
}

func pwd(p *proc.Process) { p.Print(p.Dir() + "\n") }

func mountpoint(p *proc.Process) {
	_, names := Parse(p.Args[1:], "")
	entry, err := p.Stat(strings.Join(names, ""))
	if err != nil || p.VolumeAt(entry.Path) == p.VolumeAt(path.Dir(entry.Path)) {
		p.Exit(32)
	}
}

func uname(p *proc.Process) {
	if len(p.Args) == 1 || p.Args[1] == "-s" {
		p.Print("Linux\n")
		return
	}
	report(p)
}

// report is any command that succeeds, needs nothing and prints what cannot be known.
func report(p *proc.Process) { p.Print(proc.Unknown + "\n") }

// probe is any command that asks about other processes or hosts.
func probe(p *proc.Process) {
	if options, operands := Parse(p.Args[1:], "pw"); strings.HasPrefix(p.Name(), "nc") && options.Has("l") {
		port, _ := strconv.Atoi(options.Value("p"))
		if port == 0 && len(operands) > 0 {
			port, _ = strconv.Atoi(operands[len(operands)-1])
		}
		p.Need(p.Bind(port))
	}
	p.Print(proc.Maybe)
	p.MarkUnknownStatus()
}

// filter is any command that reads files and prints something made of them.
func filter(p *proc.Process) {
	readOperands(p)
	report(p)
}

// query is filter for a command that picks from what it reads, and so may print nothing.
func query(p *proc.Process) {
	readOperands(p)
	p.Print(proc.Maybe)
}

func readOperands(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "")
	for _, name := range operands {
		if _, err := p.Open(name); proc.Denied(err) {
			need(p, err, "cannot open")
		}
	}
	if p.Stdin.ReadAll(); options.Has("c", "check") {
		p.MarkUnknownStatus()
	}
}

func compare(p *proc.Process) {
	_, files := Parse(p.Args[1:], "")
	if len(files) != 2 || p.IsDir(files[0]) {
		p.MarkUnknownStatus()
		return
	}
	switch a, b := contents(p, files[:1]), contents(p, files[1:]); {
	case !proc.Known(a + b):
		p.MarkUnknownStatus()
	case a != b:
		p.Exit(1)
		report(p)
	}
}

func sleep(p *proc.Process) { p.Pause() }
