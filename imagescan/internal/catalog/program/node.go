package program

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func node(p *proc.Process) {
	flags, operands := conf.Flags{
		Known: "eval|e= print|p= require|r= import= loader= conditions|C= env-file= run= title=", Ordered: true,
	}.Parse(p.Args[1:])
	if flags.Has("run") {
		readPackage(p).run(p, flags.Last("run").Value(), operands)
		return
	}
	if flags.Has("eval", "print") || len(operands) == 0 {
		application(p, operands, func(p *proc.Process) { evidence.Inline(p, flags.Last("eval", "print").Value(), false) })
		return
	}
	entry := operands[0]
	if p.IsDir(entry) && !p.Exists(entry+".js") {
		manifest, _ := reader{parse: conf.YAML}.loadAny(p, entry+"/package.json")
		entry = path.Join(entry, manifest.Last("main").Or("index.js").Value())
	}
	script(p, cmp.Or(firstExisting(p, entry+".js"), entry), operands[1:], evidence.Node)
}

// nodePackage is the package.json of the working directory.
type nodePackage conf.Settings

func readPackage(p *proc.Process) nodePackage {
	manifest, _ := reader{parse: conf.YAML, log: "npm ERR! Error: EACCES: permission denied, open '{path}'"}.load(p, value("package.json"))
	return nodePackage(manifest)
}

func (n nodePackage) script(name string) conf.Setting {
	return conf.Settings(n).Last("scripts." + name)
}

// run runs a script with its hooks, and reports whether there is one.
func (n nodePackage) run(p *proc.Process, name string, args []string) bool {
	line := n.script(name)
	if name == "start" && p.Exists("server.js") {
		line = line.Or("node server.js")
	}
	if line.Value() == "" {
		return false
	}
	useLocalPrograms(p)
	for _, s := range []conf.Setting{n.script("pre" + name), line.With(line.Value() + " " + strings.Join(args, " ")), n.script("post" + name)} {
		if s.Value() != "" && !p.Adopt(p.At(s.Step).Shell(s.Value())) {
			break
		}
	}
	return true
}

// lacksDependencies reports whether an install has anything to fetch.
func (n nodePackage) lacksDependencies(p *proc.Process, all bool) bool {
	return slices.ContainsFunc(n, func(s conf.Setting) bool {
		name, ok := strings.CutPrefix(s.Name, "dependencies.")
		return ok && (all || !p.Exists("node_modules/"+name))
	})
}

func useLocalPrograms(p *proc.Process) {
	p.Setenv("PATH", p.Abs("node_modules/.bin")+":"+p.Getenv("PATH"))
}

const npmDenied = "npm ERR! Error: EACCES: permission denied, mkdir '{path}'"

// npm needs its cache only to fetch a package: it runs scripts without one.
func npm(p *proc.Process) {
	flags, operands := getopt(p, "prefix|C= cache= global|g registry= workspace|w= omit= loglevel= userconfig=")
	enter(p, flags.Last("prefix"), "")
	command, args := operand(operands, 0), operands[min(1, len(operands)):]
	switch command {
	case "start", "test", "stop", "restart":
		readPackage(p).run(p, command, args)
	case "run", "run-script":
		if flags.Has("workspace", "workspaces") || len(args) == 0 || !readPackage(p).run(p, args[0], args[1:]) {
			evidence.General(p)
		}
	case "install", "i", "add", "ci", "update":
		npmInstall(p, flags, command, args)
	case "exec", "x":
		npmExec(p, flags, args)
	case "config", "set":
		if (command == "set" || operand(args, 0) == "set") && !flags.Has("global", "location") {
			file := npmSettings(p, flags).Last("userconfig").Or(inHome(p, ".npmrc"))
			if need(p, file, (*proc.Process).Touch, proc.Note{Log: "npm ERR! Error: EACCES: permission denied, open '{path}'"}) {
				_ = p.AppendFile(file.Value(), strings.Join(args[max(0, len(args)-2):], "=")+"\n") // it was just opened
			}
		}
	}
}

func npmInstall(p *proc.Process, flags conf.Settings, command string, packages []string) {
	if flags.Has("global") {
		npmCache(p, flags)
		prefix := npmSettings(p, flags).Last("prefix").Or("/usr/local")
		need(p, below(prefix, "lib/node_modules"), makeWritable, proc.Note{Log: npmDenied})
		p.MarkUnknownWrites()
		return
	}
	if len(packages) > 0 || readPackage(p).lacksDependencies(p, command == "ci") {
		npmCache(p, flags)
		installModules(p, npmDenied)
	}
	if command != "ci" && !flags.Has("no-save", "no-package-lock") && (len(packages) > 0 || !p.Exists("package-lock.json")) {
		const log = "npm ERR! Error: EACCES: permission denied, open '{path}'"
		need(p, value("package-lock.json"), (*proc.Process).Touch, proc.Note{Log: log})
		if len(packages) > 0 {
			need(p, value("package.json"), (*proc.Process).Touch, proc.Note{Log: log})
		}
	}
}

func installModules(p *proc.Process, log string) {
	if directory(p, value("node_modules"), "", log) {
		p.Need(p.Fill("node_modules"))
	}
}

func npmSettings(p *proc.Process, flags conf.Settings) conf.Settings {
	files, _ := reader{parse: conf.INI}.loadAny(p, "/usr/local/etc/npmrc", "/etc/npmrc", inHome(p, ".npmrc"), ".npmrc")
	return slices.Concat(files, variables(p, "NPM_CONFIG_", "-"), variables(p, "npm_config_", "-"), flags)
}

func npmCache(p *proc.Process, flags conf.Settings) {
	if cache := npmSettings(p, flags).Last("cache"); cache.Set() {
		ownTree(p, cache, model.UseScratch, npmDenied)
	} else {
		ownTree(p, value(inHome(p, ".npm")), model.UseHome, npmDenied)
	}
}

func npx(p *proc.Process) {
	flags, command := conf.Flags{Known: "package|p= cache= call|c=", Ordered: true}.Parse(p.Args[1:])
	npmExec(p, flags, command)
}

func npmExec(p *proc.Process, flags conf.Settings, command []string) {
	useLocalPrograms(p)
	if _, err := p.LookPath(operand(command, 0)); len(command) > 0 && !errors.Is(err, proc.ErrNotExist) {
		p.Exec(command...)
		return
	}
	npmCache(p, flags)
	evidence.General(p)
}

// corepack is for a package manager that is only Corepack's shim, which fetches the real one into its cache.
func corepack(p *proc.Process) {
	if !strings.Contains(p.Exe.Path, "/corepack/dist/") {
		return
	}
	cache, use := userDirectory(p, "XDG_CACHE_HOME", ".cache", "node/corepack")
	if home := p.Getenv("COREPACK_HOME"); home != "" {
		cache, use = value(home), model.UseScratch
	}
	if names, _ := p.ReadDir(cache.Value()); len(names) == 0 {
		need(p, cache, makeWritable, proc.Note{
			Use: use, Log: "Error: EACCES: permission denied, mkdir '{path}'", Doubt: "this is known from the documentation of Corepack, and was not measured",
		})
	}
}

// yarn falls back to a cache under /tmp. pnpm runs scripts in the same way.
func yarn(p *proc.Process) {
	flags, operands := conf.Flags{Known: "cwd|dir|C= cache-folder= filter=", Ordered: true}.Parse(p.Args[1:])
	enter(p, flags.Last("cwd"), "")
	corepack(p)
	if command := operand(operands, 0); command == "run" || command == "exec" {
		operands = operands[1:]
	}
	switch command := cmp.Or(operand(operands, 0), "install"); {
	case command == "add", command == "install" && readPackage(p).lacksDependencies(p, false):
		installModules(p, "error An unexpected error occurred: \"EACCES: permission denied, mkdir '{path}'\".")
	case command == "install":
	case flags.Has("filter"):
		evidence.General(p)
	case readPackage(p).run(p, command, operands[1:]):
	case p.Exists("node_modules/.bin/" + command):
		useLocalPrograms(p)
		p.Exec(operands...)
	default:
		evidence.General(p)
	}
}
