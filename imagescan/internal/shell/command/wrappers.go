package command

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// wrapperOptions names the options that take a value, of the wrappers that have any.
var wrapperOptions = map[string]string{
	"tini": "pe", "tini-static": "pe", "docker-init": "pe", "dumb-init": "r rewrite", "nice": "n adjustment",
	"timeout": "skt signal kill-after", "stdbuf": "ioe", "ionice": "cn", "time": "fo", "numactl": "imNC",
}

// wrapper is any command that runs another one as it is.
func wrapper(p *proc.Process) {
	options, argv := ParseLeading(p.Args[1:], wrapperOptions[p.Name()])
	if len(argv) > 0 && (p.Name() == "timeout" && !options.Has("t") || p.Name() == "taskset" || p.Name() == "chrt") {
		argv = argv[1:]
	}
	realTime := p.Name() == "chrt" && !options.Has("o", "b", "i", "other", "batch", "idle", "m") || p.Name() == "ionice" && options.Value("c") == "1" && !options.Has("t")
	if realTime && !p.Need(p.Capable("SYS_NICE", "ask for real-time priority")) ||
		(p.Name() == "unshare" || p.Name() == "nsenter") && !p.Need(p.Capable("SYS_ADMIN", "change its namespaces")) {
		return
	}
	if p.Name() == "nsenter" {
		p.Blind(model.BlindProgram, "what nsenter runs in other namespaces is not known")
		return
	}
	p.Exec(argv...)
}

// switchGroup is sg, which is setuid.
func switchGroup(p *proc.Process) {
	_, operands := Parse(p.Args[1:], "")
	if len(operands) < 2 {
		return
	}
	if !p.Can("SETGID") && p.NoNewPrivileges() &&
		!p.Need(p.Deny(model.Fault{Kind: model.FaultSwitchUser, Action: "switch to group " + operands[0], Capabilities: []string{"SETGID"}})) {
		return
	}
	p.Exec("/bin/sh", "-c", operands[1])
}

func env(p *proc.Process) {
	options, argv := ParseLeading(p.Args[1:], "uC unset chdir")
	if options.Has("i", "ignore-environment") || len(argv) > 0 && argv[0] == "-" {
		p.SetEnviron(nil)
	}
	for _, name := range options.Values("u", "unset") {
		p.Unsetenv(name)
	}
	if argv = setVariables(p, argv); len(argv) == 0 {
		printEnvironment(p)
	} else if dir := options.Value("C", "chdir"); dir == "" || need(p, p.Chdir(dir), "cannot change directory to") {
		p.Exec(argv...)
	}
}

// setVariables applies leading NAME=value arguments, and returns the rest.
func setVariables(p *proc.Process, argv []string) []string {
	for ; len(argv) > 0 && (strings.Contains(argv[0], "=") || argv[0] == "-"); argv = argv[1:] {
		if name, value, ok := strings.Cut(argv[0], "="); ok {
			p.Setenv(name, value)
		}
	}
	return argv
}

func flock(p *proc.Process) {
	_, argv := ParseLeading(p.Args[1:], "wE timeout")
	if len(argv) < 2 {
		return // a descriptor
	}
	if _, err := p.Open(argv[0]); err != nil && !need(p, p.Touch(argv[0]), "cannot open lock file") {
		return
	}
	if argv = argv[1:]; argv[0] == "-c" {
		argv = append([]string{"/bin/sh"}, argv...)
	}
	p.Exec(argv...)
}

// multiCall is a binary that holds many commands, called by its own name.
func multiCall(p *proc.Process) {
	if len(p.Args) > 1 && !strings.HasPrefix(p.Args[1], "-") && path.Base(p.Args[1]) != p.Name() {
		p.Applet(p.Args[1:]...)
	}
}

func xargs(p *proc.Process) {
	options, argv := ParseLeading(p.Args[1:], "InPdLsa max-args delimiter")
	if len(argv) == 0 {
		argv = []string{"echo"}
	}
	text := p.Stdin.ReadAll()
	var items []string
	switch delimiter := Unescape(options.Value("d", "delimiter")); {
	case options.Has("0", "null"):
		items = strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
	case delimiter != "" || options.Has("I", "i"):
		items = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(cmp.Or(delimiter, "\n"), r) })
	default:
		for _, word := range xargsWord.FindAllString(text, -1) {
			items = append(items, strings.NewReplacer(`"`, "", "'", "").Replace(word))
		}
	}
	size, _ := strconv.Atoi(options.Value("n", "max-args"))
	switch {
	case options.Has("I", "i"):
		for _, item := range items {
			p.Adopt(p.Spawn(replaced(argv, cmp.Or(options.Value("I"), "{}"), item)...))
		}
	case len(items) > 0:
		for batch := range slices.Chunk(items, cmp.Or(max(size, 0), len(items))) {
			p.Adopt(p.Spawn(slices.Concat(argv, batch)...))
		}
	case !options.Has("r", "no-run-if-empty"):
		p.Adopt(p.Spawn(argv...))
	}
}

var (
	xargsWord = lazy.Regexp(`(?:"[^"]*"|'[^']*'|\S)+`)
	partName  = lazy.Regexp(`^[\w-]+$`)
)

func runParts(p *proc.Process) {
	options, dirs := Parse(p.Args[1:], "au arg regex umask")
	allowed := partName.Compiled()
	if custom, err := regexp.Compile(Expression(options.Value("regex"), true)); err == nil && (options.Has("regex") || p.IsBusyBox()) {
		allowed = custom
	}
	for _, dir := range dirs {
		names, err := p.ReadDir(dir)
		p.Need(err)
		for _, name := range names {
			file := path.Join(dir, name)
			switch {
			case !allowed.MatchString(name) || p.IsDir(file):
			case options.Has("list"):
				p.Print(file + "\n")
			case p.Allowed(file)&model.Execute == 0:
			case options.Has("test"):
				p.Print(file + "\n")
			case !p.Adopt(p.Spawn(append([]string{file}, options.Values("a", "arg")...)...)) && options.Has("exit-on-error"):
				return
			}
		}
	}
}

// startStopDaemon is what Debian's init scripts start servers with.
func startStopDaemon(p *proc.Process) {
	options, args := Parse(p.Args[1:], "xapcugdnkNRs exec startas pidfile chuid user group chdir name umask nicelevel retry signal")
	if !options.Has("S", "start") {
		p.Exit(1) // nothing is running yet
		return
	}
	if options.Has("t", "test") {
		return
	}
	p.Serve()
	if file := options.Value("p", "pidfile"); options.Has("m", "make-pidfile") && !need(p, p.WriteFile(file, proc.Unknown), "unable to open pidfile") {
		return
	}
	user := options.Value("c", "chuid")
	name, _, _ := strings.Cut(user, ":")
	if uid, ok := p.Accounts().UID(name); user != "" && (!ok || uid != p.UID()) {
		if err := p.SwitchUser(user); !errors.Is(err, proc.ErrUnknown) && !p.Need(err, proc.Note{Log: "start-stop-daemon: unable to set gid: {error}"}) {
			return
		}
	}
	p.Exec(append([]string{cmp.Or(options.Value("a", "startas"), options.Value("x", "exec"))}, args...)...)
}
