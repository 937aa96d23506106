package evidence

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// setting is a flag, a variable or a line of configuration.
type setting struct {
	name, value string
	step        model.Step
	// given is true if the program is known to read the setting.
	given bool
}

var notLetter = lazy.Regexp(`[^a-z]`)

// key is the name in lower case, without its punctuation.
func (s setting) key() string { return notLetter.ReplaceAllString(strings.ToLower(s.name), "") }

func (s setting) isFlag() bool { return s.step == model.Step{} }

func (s setting) doubt(p *proc.Process) string {
	return "it is only the name " + s.name + " that says " + p.Name() + " does so"
}

func flagsOf(args []string) []setting {
	var flags []setting
	for i := 1; i < len(args); i++ {
		name, value, attached := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			name, value = "", args[i]
		case !attached && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			i++
			value = args[i]
		}
		flags = append(flags, setting{name: name, value: value, given: true})
	}
	return flags
}

var (
	configFlag  = lazy.Regexp(`^(c|f|conf|cfg|config|(conf|config|configuration|settings)(file|path))$`)
	configTypes = []string{".conf", ".cfg", ".ini", ".toml", ".yaml", ".yml", ".json", ".properties", ".xml"}

	// configLines are the ways to write a setting, the most particular first.
	configLines = []*lazy.Pattern{
		lazy.Regexp(`^\s*<([A-Za-z][\w.-]*)>\s*([^\s<]+)\s*</[^>]*>`),
		lazy.Regexp(`^\s*([A-Za-z]+(?: [A-Za-z]+){1,2})\s*=\s*["']?([^\s"',;]+)`),
		lazy.Regexp(`^\s*(?:set\s+)?"?([A-Za-z][\w.-]*)"?\s*(?:[:=]\s*|\s+)["']?([^\s"',;]+)`),
	}
)

func (s setting) namesConfig(p *proc.Process) bool {
	looksSo := slices.Contains(configTypes, path.Ext(s.value)) || path.Base(s.value) == "config" || strings.HasSuffix(s.value, "rc")
	return (configFlag.MatchString(s.key()) || looksSo && !writtenFile.MatchString(s.key())) && p.Exists(s.value) && !p.IsDir(s.value)
}

// settingsOf returns the flags, and then the lines of each configuration file
// that a flag names or, failing that, that is named for the program.
func settingsOf(p *proc.Process) [][]setting {
	sources := [][]setting{nil}
	for _, flag := range flagsOf(p.Args) {
		if flag.namesConfig(p) {
			sources = append(sources, readConfig(p, flag.value, true))
		} else {
			sources[0] = append(sources[0], flag)
		}
	}
	if len(sources) > 1 {
		return sources
	}
	owner := p.AsImageUser()
	for _, file := range usualConfigs(p.Name()) {
		if p.Exists(file) && !p.IsDir(file) && (owner == nil || opens(owner, file) || opens(p, file)) {
			sources = append(sources, readConfig(p, file, isAuthors(p, file)))
		}
	}
	return sources
}

// isAuthors reports whether a file was mounted or copied in by itself, which
// shows that it is meant to be read. A package's may be only a sample.
func isAuthors(p *proc.Process, file string) bool {
	found, err := p.Files().Resolve(file, tree.Lookup{})
	if err != nil {
		return false
	}
	made := madeBy(found.Node)
	return p.Mounted(found.Path) || strings.HasPrefix(made, "COPY") && !strings.Contains(made, "--from")
}

// madeBy is the instruction that last set an entry, if that is known.
func madeBy(node *tree.Node) string {
	if node.Origin == nil {
		return ""
	}
	return node.Origin.Instruction
}

// usualConfigs allows for a daemon's "d", which its files may have or lack.
func usualConfigs(program string) []string {
	var files []string
	for _, name := range []string{program, program + "d", strings.TrimSuffix(program, "d")} {
		files = append(files, "/etc/"+name+"/config")
		for _, stem := range []string{name, name + "/" + name, name + "/" + program, name + "/config"} {
			for _, extension := range configTypes {
				files = append(files, "/etc/"+stem+extension)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func readConfig(p *proc.Process, file string, given bool) []setting {
	text, err := p.ReadFile(file)
	if proc.Denied(err) {
		var note proc.Note
		if !given {
			note.Doubt = "it is only its name that says " + p.Name() + " reads this file"
		}
		p.Need(err, note)
	}
	if given {
		p.Use(file)
	}
	entry, _ := p.Stat(file)
	if path.Ext(file) == ".xml" {
		text = xmlComment.ReplaceAllStringFunc(text, onlyNewlines)
	}
	var settings []setting
	for i, line := range strings.Split(text, "\n") {
		for _, form := range configLines {
			if parts := form.FindStringSubmatch(line); parts != nil && p.SpendOn(len(line)) {
				step := model.Step{File: entry.Path, Line: i + 1, Text: strings.TrimSpace(parts[0])}
				settings = append(settings, setting{name: parts[1], value: parts[2], step: step, given: given})
				break
			}
		}
	}
	return settings
}

var (
	xmlComment = lazy.Regexp(`(?s)<!--.*?-->`)
	// Variables of toolchains are left over from the build more often than not.
	buildVariable = lazy.Regexp(`(?i)^(PIP|POETRY|UV|NPM|YARN|PNPM|CARGO|GO|GRADLE|MAVEN|COMPOSER|BUNDLE|GEM|XDG)_`)
)

// variablesOf returns the variables that may name a place or a port of the program's own.
func variablesOf(p *proc.Process) []setting {
	var variables []setting
	env := p.Variables("places and ports", func(name, value string) bool {
		return !buildVariable.MatchString(name) && (path.IsAbs(value) || setting{name: name, value: value}.isAddress())
	})
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, setting{name: name, value: env[name], step: model.Step{Text: "$" + name}})
	}
	return variables
}

// judgeSettings judges those of one source together, because a host's name says whose a port is.
func judgeSettings(p *proc.Process, settings []setting) {
	settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.value == "" || !proc.Known(s.value) })
	for _, s := range settings {
		switch {
		case s.isAddress():
			judgePort(p, s, settings)
		case runAs.MatchString(s.key()):
			judgeUser(p, s, settings)
		default:
			judgePath(p, s)
		}
	}
}

var runAs = lazy.Regexp(`^(u|user|uid|setuid|runas|runasuser|serveruid|daemonuser)$`)

// judgeUser doubts a daemon that was made to start as root and become one of the image's accounts.
func judgeUser(p *proc.Process, s setting, beside []setting) {
	owner := p.AsImageUser()
	user, listed := p.Accounts().User(s.value)
	if s.given && listed && user.UID != 0 && !p.IsRoot() && user.UID != p.UID() && owner != nil && owner.IsRoot() && !slices.ContainsFunc(beside, setting.isPeer) {
		p.Need(p.Fork().SwitchUser(s.value), proc.Note{Step: s.step, Doubt: "some programs insist on the change, and others make it only as root"})
	}
}
