package command

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// readable checks a file, and for a directory all that is below it.
func readable(p *proc.Process, name string) {
	if p.Exists(name) {
		descend(p, name, true, func(name string, link bool) error {
			if link {
				return nil
			}
			_, err := p.Open(name)
			return err
		}, "cannot open")
	}
}

// unpack fills a directory with what is not known.
func unpack(p *proc.Process, dir string) {
	if _, err := p.Assume(dir, true); need(p, err, "cannot open") && need(p, p.Fill(dir), "cannot create files in") && p.Building() {
		unlistBelow(p, dir, nil)
	}
}

// save writes content that is not known to a file, or to standard output for "-".
func save(p *proc.Process, file string) {
	if file == "-" || file == "" {
		p.Print(proc.Unknown)
	} else {
		need(p, p.WriteFile(file, proc.Unknown), "cannot write to")
	}
}

func tar(p *proc.Process) {
	args := slices.Clone(p.Args[1:])
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // the old style: letters first, then their values in order
		var modern []string
		rest := args[1:]
		for _, letter := range args[0] {
			if modern = append(modern, "-"+string(letter)); strings.ContainsRune("fC", letter) && len(rest) > 0 {
				modern, rest = append(modern, rest[0]), rest[1:]
			}
		}
		args = slices.Concat(modern, rest)
	}
	options, members := Parse(args, "fCTX file directory exclude strip-components owner group transform")
	file, dir := options.Value("f", "file"), cmp.Or(options.Value("C", "directory"), ".")
	if options.Has("c", "create", "r", "u") {
		saveArchive(p, file, members)
		for _, member := range members {
			if !path.IsAbs(member) {
				member = dir + "/" + member
			}
			if !options.Has("exclude", "X", "ignore-failed-read") {
				readable(p, member)
			}
		}
		return
	}
	if readable(p, file); options.Has("x", "extract") && !options.Has("O") {
		unpack(p, dir)
		if options.Has("same-owner") && !p.IsRoot() && !p.Building() {
			need(p, p.Chown(dir, proc.UnknownID, proc.Keep), "cannot change ownership in")
		}
		if len(members) == 0 && !options.Has("strip-components", "skip-old-files") && !slices.Contains(options.Values("exclude"), ".") {
			setTopDirectory(p, file, dir, options.Has("no-overwrite-dir"))
		}
	} else {
		report(p)
	}
}

// saveArchive writes an archive of which only the start is known: the name of its first member.
func saveArchive(p *proc.Process, file string, members []string) {
	text := proc.Unknown
	if len(members) > 0 {
		text = path.Clean(members[0]) + "/" + text
	}
	if file == "-" || file == "" {
		p.Print(text)
	} else {
		need(p, p.WriteFile(file, text), "cannot write to")
	}
}

// setTopDirectory is what GNU tar does with the member ".": it sets the mode and the time
// of the directory that it unpacks into, and fails unless that is its own.
func setTopDirectory(p *proc.Process, file, dir string, noOverwrite bool) {
	if p.Building() || p.IsBusyBox() {
		return
	}
	text, _ := p.ReadFile(file) // then its members are not known
	if file == "-" || file == "" {
		text = p.Stdin.ReadAll()
	}
	note := proc.Note{Log: "tar: .: Cannot change mode: {error}", BlindSpot: model.BlindValue}
	switch first, _, known := strings.Cut(proc.KnownPrefix(text), "/"); {
	case known && first != ".":
		return
	case !known:
		note.Doubt = `tar does so if the archive has the member ".", as one made of a whole directory does`
	case noOverwrite && !setsModeAllTheSame(p):
		note.Doubt = "GNU tar 1.34 does so even with --no-overwrite-dir"
	}
	if err := p.AsOwner(dir); proc.Denied(err) {
		p.Need(err, note)
	}
}

// setsModeAllTheSame reports whether tar is the version that was seen to disregard --no-overwrite-dir.
func setsModeAllTheSame(p *proc.Process) bool {
	status, _ := p.Files().ReadFile("/var/lib/dpkg/status") // without it the version is not known
	_, entry, _ := strings.Cut(string(status), "\nPackage: tar\n")
	_, version, _ := strings.Cut(entry, "\nVersion: ")
	return strings.HasPrefix(version, "1.34")
}

func zip(p *proc.Process) {
	if _, operands := Parse(p.Args[1:], "Pxi"); len(operands) > 0 && operands[0] != "-" && p.Exists(operands[0]) {
		replace(p, operands[0], proc.Unknown)
	} else if len(operands) > 0 {
		save(p, operands[0])
	}
}

func cpio(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "DFHIOR directory file format owner")
	switch {
	case options.Has("p", "pass-through") && len(operands) > 0:
		unpack(p, operands[0])
	case options.Has("i", "extract") && !options.Has("t", "list", "to-stdout"):
		unpack(p, cmp.Or(options.Value("D", "directory"), "."))
	case options.Has("o", "create"):
		save(p, options.Value("O", "F", "file"))
	default:
		report(p)
	}
}

func sevenZip(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "op")
	switch dir := cmp.Or(options.Value("o"), "."); {
	case len(operands) > 1 && operands[0] == "a":
		save(p, operands[1])
	case len(operands) == 0 || operands[0] != "x" && operands[0] != "e" || hasAny(p.Args, "-so"):
		report(p)
	case need(p, p.MkdirAll(dir, 0o777), "cannot create"):
		unpack(p, dir)
	}
}

// split makes files whose names start with a prefix, by default in the working directory.
func split(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "abflnC prefix suffix-format lines bytes")
	prefix := options.Value("f", "prefix")
	if p.Name() == "split" && len(operands) > 1 {
		prefix = operands[1]
	}
	unpack(p, path.Dir(prefix))
}

func unzip(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "dP")
	dir := cmp.Or(options.Value("d"), ".")
	if len(operands) > 0 {
		readable(p, operands[0])
	}
	if options.Has("l", "p", "t") {
		report(p)
	} else if need(p, p.MkdirAll(dir, 0o777), "cannot create") {
		unpack(p, dir)
	}
}

// compress is gzip and its kin, either way.
func compress(p *proc.Process) {
	options, files := Parse(p.Args[1:], "So")
	if len(files) == 0 || options.Has("c", "t", "l", "stdout") {
		filter(p)
		return
	}
	for _, file := range files {
		result := file + map[byte]string{'g': ".gz", 'x': ".xz", 'b': ".bz2", 'z': ".zst"}[p.Name()[0]]
		if options.Has("d", "decompress") || strings.Contains(p.Name(), "un") {
			result = strings.TrimSuffix(file, path.Ext(file))
		}
		if save(p, cmp.Or(options.Value("o"), result)); !options.Has("k", "keep") && (!strings.Contains(p.Name(), "zstd") || options.Has("rm")) {
			need(p, p.Remove(file), "cannot remove")
		}
	}
}

func remoteName(urls []string) string {
	if len(urls) == 0 {
		return proc.Unknown
	}
	name, _, _ := strings.Cut(urls[len(urls)-1], "?")
	return path.Base(name)
}

func curl(p *proc.Process) {
	options, urls := Parse(p.Args[1:], "oHXduAemwFTxKbcD output output-dir header request data user retry max-time connect-timeout cacert retry-delay")
	file := options.Value("o", "output")
	if options.Has("O", "remote-name") {
		file = remoteName(urls)
	}
	if dir := options.Value("output-dir"); dir != "" && file != "" {
		file = dir + "/" + file
	}
	if !options.Has("create-dirs") || need(p, p.MkdirAll(path.Dir(file), 0o750), "cannot create") {
		save(p, file)
	}
	p.MarkUnknownStatus()
}

func wget(p *proc.Process) {
	options, urls := Parse(p.Args[1:], "OPoTtUn output-document directory-prefix header timeout tries")
	dir := cmp.Or(options.Value("P", "directory-prefix"), ".")
	switch {
	case options.Has("spider", "version"):
	case options.Has("O", "output-document"):
		save(p, options.Value("O", "output-document"))
	case need(p, p.MkdirAll(dir, 0o777), "cannot create"):
		save(p, dir+"/"+remoteName(urls))
	}
	p.MarkUnknownStatus()
}
