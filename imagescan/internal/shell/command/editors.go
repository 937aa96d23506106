package command

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// editors are the tools that change a file in place, or write one. They differ in
// whether they open the file or rename another over it, and so in what a fix must open.
var editors = index(map[string]proc.Program{
	"xmlstarlet": xmlstarlet, "crudini": crudini, "yq xq tomlq": yq, "sponge": sponge, "dos2unix unix2dos": dos2unix,
	"ed ex": ed, "patch": patch, "augtool": augtool, "xsltproc xmllint": filterTo("o output"),
	"j2 jinja2 jinja": jinja, "envtpl": envtpl, "erb": erb, "gomplate": gomplate, "dockerize": dockerize,
})

// overwrite opens a file for writing.
func overwrite(p *proc.Process, file, text string) bool {
	return need(p, p.WriteFile(file, text), "cannot write to")
}

// replace renames a new file over one that is there.
func replace(p *proc.Process, file, text string) {
	need(p, p.Rewrite(file, text), "cannot make a temporary file beside")
}

// replaceOrOverwrite does whichever it may.
func replaceOrOverwrite(p *proc.Process, file, text string) {
	if p.Exists(file) && p.Allowed(path.Dir(file))&model.Write != 0 {
		replace(p, file, text)
	} else {
		overwrite(p, file, text)
	}
}

// replaceAsOwner is replace for a tool that gives up if it cannot keep the file's owner.
func replaceAsOwner(p *proc.Process, file, text string) {
	if entry, err := p.Stat(file); err == nil && entry.UID != p.UID() && !entry.Unsettled && p.Allowed(path.Dir(file))&model.Write != 0 && !p.Can("CHOWN") {
		need(p, p.Own(file), "cannot keep the owner of")
		return
	}
	replace(p, file, text)
}

// filterTo is filter for a command that writes a file if one of the options names it.
func filterTo(names string) proc.Program {
	return func(p *proc.Process) {
		options, _ := Parse(p.Args[1:], names)
		if file := options.Value(strings.Fields(names)...); file != "" && file != "-" {
			overwrite(p, file, proc.Maybe)
		} else {
			filter(p)
		}
	}
}

// xmlstarlet prints an error for a file that it cannot save, and succeeds.
func xmlstarlet(p *proc.Process) {
	if !hasAny(p.Args, "ed edit") || !hasAny(p.Args, "-L --inplace") {
		query(p)
		p.MarkUnknownStatus()
		return
	}
	for i, file := range slices.Backward(p.Args) {
		if i < 2 || i < len(p.Args)-1 && (!p.Exists(file) || strings.HasPrefix(p.Args[i-1], "-")) {
			break
		}
		p.Ignore(p.Try(func(p *proc.Process) { overwrite(p, file, proc.Maybe) }))
	}
}

// crudini opens the file for writing, and then renames a copy over it.
func crudini(p *proc.Process) {
	options, operands := Parse(p.Args[1:], " output format ini-options list-sep")
	if !options.Has("set", "del", "merge") || len(operands) == 0 {
		probe(p)
		return
	}
	file := cmp.Or(options.Value("output"), operands[0])
	text, _ := p.ReadFile(operands[0]) // it makes one that is missing
	change := proc.Maybe
	if options.Has("set") && len(operands) == 4 && operands[1] != "" {
		change = "[" + operands[1] + "]\n" + operands[2] + " = " + operands[3]
	}
	text += "\n" + change + "\n" // the last setting wins
	if file == "-" {
		p.Print(text)
	} else if overwrite(p, file, text) && !options.Has("inplace", "output") {
		replace(p, file, text)
	}
}

// yq is two programs. The one in Python opens the file, and the one in Go first tries to rename.
func yq(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "opI output-format input-format indent")
	if !options.Has("i", "inplace", "in-place") {
		query(p)
		return
	}
	files := slices.DeleteFunc(slices.Clone(operands), func(name string) bool { return !p.Exists(name) || p.IsDir(name) })
	if len(files) == 0 && len(operands) > 0 {
		files = operands[len(operands)-1:]
	}
	for _, file := range files {
		if p.Exe.Interpreter == "" {
			replaceOrOverwrite(p, file, proc.Maybe)
			return
		}
		overwrite(p, file, proc.Maybe)
	}
}

func sponge(p *proc.Process) {
	options, files := Parse(p.Args[1:], "")
	text := p.Stdin.ReadAll()
	if len(files) == 0 {
		p.Print(text)
		return
	}
	if options.Has("a") {
		before, _ := p.ReadFile(files[0]) // it makes one that is missing
		text = before + text
	}
	replaceOrOverwrite(p, files[0], text)
}

// dos2unix rewrites a file even if its line ends are right.
func dos2unix(p *proc.Process) {
	options, files := Parse(p.Args[1:], "c convmode")
	convert := func(files ...string) string { return strings.ReplaceAll(contents(p, files), "\r\n", "\n") }
	switch {
	case len(files) == 0 || options.Has("i", "info", "O", "to-stdout"):
		p.Print(convert(files...))
	case options.Has("n", "newfile") && len(files) > 1:
		overwrite(p, files[1], convert(files[0]))
	default:
		for _, file := range files {
			if options.Has("allow-chown") || p.IsBusyBox() {
				replace(p, file, convert(file))
			} else {
				replaceAsOwner(p, file, convert(file))
			}
		}
	}
}

var saves = lazy.Regexp(`(?m)(^|\|)\s*(wq?|x)!?\s*$`)

func ed(p *proc.Process) {
	options, files := Parse(p.Args[1:], "cp")
	script := strings.Join(options.Values("c"), "\n") + "\n" + p.Stdin.ReadAll()
	if len(files) > 0 && (saves.MatchString(script) || !proc.Known(script)) {
		overwrite(p, files[len(files)-1], proc.Maybe)
	}
}

var patchedFile = lazy.Regexp(`(?m)^\+\+\+ (\S+)`)

func patch(p *proc.Process) {
	options, files := Parse(p.Args[1:], "pdioFr strip directory input output")
	if dir := options.Value("d", "directory"); options.Has("dry-run") || dir != "" && !need(p, p.Chdir(dir), "can't change to directory") {
		p.MarkUnknownStatus()
		return
	}
	if out := options.Value("o", "output"); out != "" {
		save(p, out)
		return
	}
	if len(files) == 0 {
		files = patchedFiles(contents(p, options.Values("i", "input")), options.Value("p", "strip"))
	} else {
		files = files[:1]
	}
	if len(files) == 0 {
		p.Blind(model.BlindStep, "which files patch changes is not known")
	}
	for _, file := range files {
		if _, err := p.Stat(file); errors.Is(err, proc.ErrNotExist) {
			overwrite(p, file, proc.Maybe)
		} else {
			replace(p, file, proc.Maybe)
		}
	}
}

// patchedFiles lists the files of a unified diff, without as many leading directories as -p says.
func patchedFiles(diff, strip string) (files []string) {
	leading, err := regexp.Compile(`^([^/]*/){` + cmp.Or(strip, "0,") + `}`)
	for _, match := range patchedFile.FindAllStringSubmatch(diff, -1) {
		if err == nil && match[1] != "/dev/null" {
			files = append(files, leading.ReplaceAllString(match[1], ""))
		}
	}
	return files
}

var (
	augeasChange = lazy.Regexp(`\b(?:set|setm|rm|clear|ins .*?|mv) ["']?/files(/[^\s"'\[]+)`)
	augeasSave   = lazy.Regexp(`(?m)^\s*save\s*$`)
)

func augtool(p *proc.Process) {
	options, words := Parse(p.Args[1:], "trIfl transform root include file load-file")
	script := strings.Join(words, " ")
	if script == "" {
		script = contents(p, options.Values("f", "file"))
	}
	if !options.Has("s", "autosave") && !augeasSave.MatchString(script) && len(words) == 0 && proc.Known(script) {
		probe(p)
		return
	}
	for _, match := range augeasChange.FindAllStringSubmatch(script, -1) {
		file := path.Join(options.Value("r", "root"), match[1])
		for !p.Exists(file) && path.IsAbs(file) {
			file = path.Dir(file)
		}
		if !p.IsDir(file) {
			replaceAsOwner(p, file, proc.Maybe)
		}
	}
	p.Print(proc.Maybe)
}
