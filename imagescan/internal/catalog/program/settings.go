package program

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// value is a setting that is written nowhere: a default, or an operand.
func value(text string) conf.Setting { return conf.Setting{}.With(text) }

// getopt parses the command line of a program in which -abc is three flags.
// conf.Flags explains known.
func getopt(p *proc.Process, known string) (flags conf.Settings, operands []string) {
	return conf.Flags{Known: known}.Parse(p.Args[1:])
}

// goFlags parses the command line of a program in which -abc is one flag.
func goFlags(p *proc.Process, known string) (flags conf.Settings, operands []string) {
	return conf.Flags{Known: known, Words: true}.Parse(p.Args[1:])
}

// operand returns an operand, or "" if there are not that many.
func operand(operands []string, i int) string { return conf.Setting{Args: operands}.Arg(i) }

// variables turns those that start with prefix into settings, with separator in
// place of each underscore: ETCD_DATA_DIR becomes DATA-DIR, and names match in any case.
func variables(p *proc.Process, prefix, separator string) conf.Settings {
	var settings conf.Settings
	env := p.VariablesStarting(prefix)
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		if name, ok := strings.CutPrefix(variable, prefix); ok && env[variable] != "" {
			settings = append(settings, conf.Setting{Name: strings.ReplaceAll(name, "_", separator), Args: []string{env[variable]}})
		}
	}
	return settings
}

var bracedVariable = lazy.Regexp(`\$\{([\w.]+)(?::?-([^}]*))?\}`)

// substitute returns a function that replaces what pattern matches. Its first
// group is a name, and its second, if any, a default. A name that has no value
// makes the text unknown, so that nothing is concluded from it.
func substitute(pattern *lazy.Pattern, lookUp func(name string) (string, bool)) func(string) string {
	return func(text string) string {
		return pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := pattern.FindStringSubmatch(match)
			if found, ok := lookUp(groups[1]); ok {
				return found
			}
			if fallback := operand(groups, 2); fallback != "" {
				return fallback
			}
			return proc.Unknown
		})
	}
}

// under resolves a setting's relative path against dir.
func under(dir string, s conf.Setting) conf.Setting {
	if name := s.Value(); proc.KnownPrefix(name) != "" && !path.IsAbs(name) {
		return s.With(path.Join(dir, name))
	}
	return s
}

// below returns the setting with a name added to its path.
func below(s conf.Setting, name string) conf.Setting {
	if s.Value() == "" {
		return s
	}
	return s.With(path.Join(s.Value(), name))
}

// unless empties a setting whose value is one of the words that name no file.
func unless(s conf.Setting, words ...string) conf.Setting {
	if s.Is(words...) {
		return s.With("")
	}
	return s
}

// inHome returns a path below HOME.
func inHome(p *proc.Process, name string) string { return path.Join(p.Getenv("HOME"), name) }

// userDirectory is a name in the directory that a variable gives, or else in one below HOME.
func userDirectory(p *proc.Process, variable, inPlaceOf, name string) (conf.Setting, model.Use) {
	if dir := p.Getenv(variable); dir != "" {
		return value(path.Join(dir, name)), model.UseScratch
	}
	return value(inHome(p, path.Join(inPlaceOf, name))), model.UseHome
}

// builtHome is the HOME of the image's last RUN lines, or "".
func builtHome(p *proc.Process) string {
	for _, pair := range slices.Backward(p.Config().Env) {
		if home, ok := strings.CutPrefix(pair, "HOME="); ok {
			return home
		}
	}
	owner := p.AsImageUser()
	if owner == nil {
		return ""
	}
	user, _ := p.Accounts().UserByID(owner.UID())
	return user.Home
}

// missesHome is a program's failure to find what the build left in another HOME. A variable can point to it.
func missesHome(p *proc.Process, what, variable, text string, note proc.Note) {
	note.Repairs = setEnv("set "+variable+" to "+text, variable, text)
	p.Need(p.Deny(model.Fault{Kind: model.FaultRead, Action: "find " + what + ", since HOME is " + p.Getenv("HOME")}), note)
}

// firstExisting returns the first path that is in the image, or "". It is how a
// family finds a default that differs from one distribution to the next.
func firstExisting(p *proc.Process, paths ...string) string {
	if i := slices.IndexFunc(paths, p.Exists); i >= 0 {
		return paths[i]
	}
	// A package may have brought its configuration, which reading will then show as unread.
	if i := slices.IndexFunc(paths, func(name string) bool { return strings.HasPrefix(name, "/etc/") && p.MayExist(name) }); i >= 0 {
		return paths[i]
	}
	return ""
}

// installPrefix is the directory above the program's own: /usr/local for /usr/local/bin/x.
func installPrefix(p *proc.Process) string {
	if p.Exe.Path == "" {
		return proc.Unknown
	}
	return path.Dir(path.Dir(p.Exe.Path))
}

// fromDebian reports whether a package of Debian or Ubuntu is installed.
func fromDebian(p *proc.Process, pkg string) bool {
	return p.Exists("/var/lib/dpkg/info/" + pkg + ".list")
}
