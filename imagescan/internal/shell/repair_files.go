package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// words are those of the command, as they are written.
func (at site) words() []string {
	var words []string
	for _, word := range at.stmt.Cmd.(*syntax.CallExpr).Args {
		words = append(words, at.script.slice(word.Pos(), word.End()))
	}
	return words
}

// inEtc reports whether a write is denied by /etc or /, which are never opened.
func inEtc(fault model.Fault) bool {
	return fault.Kind == model.FaultWrite && fault.Blocker != nil && (fault.Blocker.Path == "/etc" || fault.Blocker.Path == "/")
}

// aroundEtc respells a command that adds or replaces an entry there.
func (at site) aroundEtc(fault model.Fault, argv []string) *edit {
	if !inEtc(fault) || len(at.starts) != len(argv) {
		return nil
	}
	switch name := path.Base(argv[0]); {
	case name == "mkdir" && fault.Marker:
		return at.mkdirBehindLink(fault)
	case fault.Blocker.Path != path.Dir(fault.Path):
	case name == "sed":
		return at.sedThrough(fault.Path, argv)
	case name == "ln" && fault.Path == "/etc/localtime":
		return at.zoneByVariable()
	case fault.Marker: // with the entry made beforehand, start-up would take another branch
	case name == "ln":
		return at.linkBeforehand(fault.Path, argv)
	case name == "mkdir":
		return at.tolerantMkdir(argv)
	}
	return nil
}

// tolerantMkdir accepts a directory that is there, so that the image can bring it.
func (at site) tolerantMkdir(argv []string) *edit {
	if options, _ := command.Parse(argv[1:], "m mode"); options.Has("p", "parents") {
		return nil
	}
	name := at.stmt.Cmd.(*syntax.CallExpr).Args[0]
	return at.replace(name.Pos(), name.End(), at.words()[0]+" -p", "let mkdir accept a directory that is there")
}

// linkBeforehand has the image bring a link that is the same at every start.
func (at site) linkBeforehand(name string, argv []string) *edit {
	options, operands := command.Parse(argv[1:], "tS target-directory")
	words := at.words()
	varies := strings.ContainsAny(strings.Join(words, " "), "$`*?[~")
	if varies || !options.Has("s", "symbolic") || len(operands) != 2 || operands[1] != name || argv[len(argv)-1] != name || !path.IsAbs(operands[0]) {
		return nil
	}
	from, to := at.stmt.Cmd.Pos(), at.stmt.Cmd.End()
	guarded := at.replace(from, to, "if [ ! -L "+words[len(words)-1]+" ]; then "+at.script.slice(from, to)+"; fi", "make the link "+name+" in the image")
	guarded.needs = []model.Change{{Op: model.OpMakeLink, Path: name, Value: operands[0]}}
	return guarded
}

// sedThrough writes into the one file that sed -i would replace, which needs nothing of its directory.
func (at site) sedThrough(file string, argv []string) *edit {
	words := at.words()
	flag := slices.IndexFunc(words, func(word string) bool {
		return word == "--in-place" || strings.HasPrefix(word, "-") && strings.Trim(word[1:], "rE") == "i"
	})
	if files := command.ParseSed(argv[1:]).Files; flag < 0 || len(files) != 1 || files[0] != argv[len(argv)-1] {
		return nil
	}
	if words[flag] = strings.NewReplacer("--in-place", "-", "i", "").Replace(words[flag]); words[flag] == "-" {
		words = slices.Delete(words, flag, flag+1)
	}
	through := "sed_output=$(" + strings.Join(words, " ") + `) && printf '%s\n' "$sed_output" > ` + words[len(words)-1]
	if strings.Contains(strings.ReplaceAll(through, "\\\n", ""), "\n") {
		return nil
	}
	return at.guard(at.stmt.Cmd.Pos(), at.stmt.Cmd.End(), "sed", through, "write into "+file+" instead of replacing it")
}

var plainVariable = lazy.Regexp(`^"?\$\{?(\w+)\}?"?$`)

// zoneByVariable sets TZ, which the C library and the JVM prefer to /etc/localtime.
func (at site) zoneByVariable() *edit {
	const zones = "/usr/share/zoneinfo/"
	for i, word := range at.words() {
		if name := plainVariable.FindStringSubmatch(word); name != nil && strings.HasPrefix(at.argv[i], zones) {
			word = `"` + zones + "${" + name[1] + "#" + zones + `}"`
		}
		if strings.Contains(word, zones) {
			export := "export TZ"
			if zone := strings.Replace(word, zones, "", 1); strings.Trim(zone, `"${}`) != "TZ" || !strings.Contains(zone, "$") {
				export += "=" + zone
			}
			return at.guard(at.stmt.Cmd.Pos(), at.stmt.Cmd.End(), "ln", export, "set the time zone through TZ, unless it runs as root")
		}
	}
	return nil
}

// plainCopy copies without the owners and times, which cp cannot set on what is there already.
func (at site) plainCopy() *edit {
	written := at.words()
	start := indexOfProgram(written, "cp") + 1
	words := slices.Clone(written[:start])
	for _, text := range written[start:] {
		switch {
		case text == "--archive":
			text = "-RP"
		case strings.HasPrefix(text, "--preserve"):
			continue
		case strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--"):
			if text = strings.NewReplacer("a", "RP", "p", "").Replace(text); text == "-" {
				continue
			}
		}
		words = append(words, text)
	}
	if slices.Equal(words, written) {
		return nil
	}
	return at.guard(at.stmt.Cmd.Pos(), at.stmt.Cmd.End(), "cp", strings.Join(words, " "), "let cp keep owners and times only as root")
}

// tarWithoutTop unpacks all but the member ".". Without --no-recursion, that pattern would match every member.
func (at site) tarWithoutTop() *edit {
	if indexOfProgram(at.words(), "tar") < 0 {
		return nil
	}
	plain := strings.Join(append(at.words(), "--no-recursion", "--exclude=."), " ")
	return at.guard(at.stmt.Cmd.Pos(), at.stmt.Cmd.End(), "tar", plain, "let tar set the mode of its target directory only as root")
}

// indexOfProgram finds the word that names a program, which a wrapper such as env may come before.
func indexOfProgram(words []string, name string) int {
	return slices.IndexFunc(words, func(word string) bool { return path.Base(word) == name })
}

// isReadOnlyFile reports whether a write is denied by the mode of the file itself.
func isReadOnlyFile(fault model.Fault) bool {
	return fault.Kind == model.FaultWrite && fault.Blocker != nil && fault.Blocker.Path == fault.Path &&
		fault.Blocker.Type == model.Regular && fault.Blocker.Mode&0o200 == 0
}

// forcedCopy has cp replace a file that it cannot open. Root can open any, so nothing changes for root.
func (at site) forcedCopy() *edit {
	i := indexOfProgram(at.words(), "cp")
	if i < 0 {
		return nil
	}
	name := at.stmt.Cmd.(*syntax.CallExpr).Args[i]
	return at.replace(name.Pos(), name.End(), at.words()[i]+" -f", "let cp replace a read-only file")
}

// writableFirst lets a redirection write to a read-only file of the process's own, as root may anyway.
func (at site) writableFirst() *edit {
	i := slices.IndexFunc(at.stmt.Redirs, func(r *syntax.Redirect) bool {
		return r.N == nil && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut)
	})
	if i < 0 {
		return nil
	}
	from, to, ok := at.extent()
	file := at.script.slice(at.stmt.Redirs[i].Word.Pos(), at.stmt.Redirs[i].Word.End())
	if !ok || strings.Contains(file, "$(") || strings.Contains(file, "`") { // naming it again would run that again
		return nil
	}
	text := "{ " + conditional("[ -O "+file+" ]", "chmod u+w "+file, "") + "; " + at.script.slice(from, to) + "; }"
	return at.replace(from, to, text, "make its own read-only file writable before writing to it")
}

// plainInstall keeps what install creates, and leaves out whose it is to be.
func (at site) plainInstall(fault model.Fault) *edit {
	var words []string
	for all, i := at.words(), 0; i < len(all); i++ {
		switch text := all[i]; {
		case text == "-o" || text == "-g" || text == "--owner" || text == "--group":
			i++
		case strings.HasPrefix(text, "-o"), strings.HasPrefix(text, "-g"), strings.HasPrefix(text, "--owner="), strings.HasPrefix(text, "--group="):
		default:
			words = append(words, text)
		}
	}
	// install -d sets the mode even of a directory that is there, which only its owner may.
	if options, operands := command.Parse(words[1:], "m mode"); options.Has("d", "directory") {
		words = append([]string{"mkdir", "-p"}, operands...)
	} else if fault.Kind != model.FaultChown || slices.Equal(words, at.words()) {
		return nil
	}
	return at.guard(at.stmt.Cmd.Pos(), at.stmt.Cmd.End(), "install", strings.Join(words, " "), "let install set the owner only as root")
}
