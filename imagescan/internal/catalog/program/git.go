package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func git(p *proc.Process) {
	flags, operands := conf.Flags{Known: "C= c= git-dir= work-tree=", Ordered: true}.Parse(p.Args[1:])
	for _, dir := range flags.All("C") {
		if !enter(p, dir, "fatal: cannot change to '{path}': {error}") {
			return
		}
	}
	if len(operands) == 0 {
		return
	}
	options, args := conf.Flags{Known: "branch|b= depth= origin|o= config|c= file|f= filter= reference= initial-branch= template= m="}.Parse(operands[1:])
	switch command := operands[0]; {
	case command == "config" && options.Has("global", "system", "file"):
		gitConfig(p, options, args)
	case command == "clone":
		source := operand(args, 0)
		if strings.HasPrefix(source, "ssh://") || strings.Contains(source, "@") && !strings.Contains(source, "://") {
			sshHome(p)
		}
		gitInit(p, cmp.Or(operand(args, 1), strings.TrimSuffix(path.Base(source), ".git")), true)
	case command == "init":
		gitInit(p, cmp.Or(operand(args, 0), "."), false)
	case value(command).Is("version", "help", "ls-remote", "config", "daemon", "lfs"), flags.Has("git-dir"), p.Getenv("GIT_DIR") != "":
		p.MarkUnknownStatus()
	default:
		p.MarkUnknownStatus()
		gitInRepository(p, command, flags)
	}
}

func gitGlobalFile(p *proc.Process) string {
	return cmp.Or(p.Getenv("GIT_CONFIG_GLOBAL"), inHome(p, ".gitconfig"))
}

func gitConfig(p *proc.Process, options conf.Settings, args []string) {
	if value(operand(args, 0)).Is("set") {
		args = args[1:]
	}
	if len(args) < 2 || options.Has("get", "get-all", "get-regexp") || args[0] == "get" {
		p.MarkUnknownStatus()
		return
	}
	file, use := options.Last("file").Or("/etc/gitconfig"), model.Use("")
	if options.Has("global") {
		if file = value(gitGlobalFile(p)); p.Getenv("GIT_CONFIG_GLOBAL") == "" {
			use = model.UseHome
		}
	}
	if need(p, file, createBeside, proc.Note{Use: use, Action: "write " + file.Value(), Log: "error: could not lock config file " + file.Value() + ": {error}"}) {
		before, _ := p.ReadFile(file.Value())
		section, key, _ := strings.Cut(args[0], ".")
		_ = p.Remove(file.Value()) // it is replaced, whoever owns it
		_ = p.WriteFile(file.Value(), before+"["+section+"]\n"+key+" = "+args[1]+"\n")
	}
}

func gitInit(p *proc.Process, dir string, checkOut bool) {
	const log = "fatal: could not create work tree dir '{path}': {error}"
	if need(p, value(dir+"/.git"), makeWritable, proc.Note{Log: log}) && checkOut {
		p.Need(p.Fill(dir))
	}
}

// gitInRepository mirrors the check of git 2.35.2 and later: a repository must
// belong to the user, or be listed in safe.directory.
func gitInRepository(p *proc.Process, command string, flags conf.Settings) {
	top := p.Dir()
	for !p.Exists(top + "/.git") {
		if dir, err := p.Stat(top); err == nil && dir.UID != p.UID() && p.MayExist(top+"/.git") && !gitTrusts(p, top, flags) {
			p.Blind(model.BlindFile, "whether "+top+" is a git repository, which would be another user's, is not known")
			return
		}
		if top == path.Dir(top) {
			return
		}
		top = path.Dir(top)
	}
	if !gitTrusts(p, top, flags) {
		note := proc.Note{Log: "fatal: detected dubious ownership in repository at '" + top + "'"}
		if p.Getenv("GIT_CONFIG_COUNT") == "" {
			note.Repairs = setEnv("tell git that "+top+" is safe", "GIT_CONFIG_COUNT", "1", "GIT_CONFIG_KEY_0", "safe.directory", "GIT_CONFIG_VALUE_0", top)
		}
		p.Need(cmp.Or(p.Own(top), p.Own(top+"/.git")), note)
	}
	const log = "fatal: Unable to create '{path}/index.lock': {error}"
	checksOut := value(command).Is("pull", "checkout", "switch", "merge", "rebase", "reset")
	if checksOut {
		directory(p, value(top), model.UseData, log)
	}
	if (checksOut || value(command).Is("add", "commit", "fetch", "gc")) && p.IsDir(top+"/.git") {
		directory(p, value(top+"/.git"), model.UseData, log)
		ownTree(p, value(top+"/.git/objects"), model.UseData, "error: insufficient permission for adding an object to repository database")
		ownTree(p, value(top+"/.git/refs"), model.UseData, "fatal: cannot lock ref: {error}")
	}
}

func gitTrusts(p *proc.Process, top string, flags conf.Settings) bool {
	config, ok := reader{parse: conf.Dotted}.loadAny(p, "/etc/gitconfig", inHome(p, ".config/git/config"), gitGlobalFile(p))
	for _, flag := range flags.All("c") {
		config = append(config, conf.INI("", flag.Value())...)
	}
	for _, key := range variables(p, "GIT_CONFIG_KEY_", "_") {
		config = append(config, conf.Setting{Name: key.Value(), Args: []string{p.Getenv("GIT_CONFIG_VALUE_" + key.Name)}})
	}
	return !ok || slices.ContainsFunc(config.All("safe.directory"), func(s conf.Setting) bool {
		parent, wildcard := strings.CutSuffix(s.Value(), "*")
		return proc.CouldEqual(path.Clean(s.Value()), top) || wildcard && strings.HasPrefix(top, parent)
	})
}
