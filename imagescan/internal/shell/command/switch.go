package command

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// Switch is a command line that runs another command as some user.
type Switch struct {
	Start     int    // the argument at which that command starts
	Script    bool   // that argument is a text for a shell
	Shell     string // the shell, if one is named
	Arguments int    // where the script's own arguments start; 0 for none

	user     string // "user" or "user:group"; empty for no change
	inline   string // the script
	login    bool
	keepHome bool
}

// ParseSwitch reads the command line of gosu, su, sudo or one of their kin.
func ParseSwitch(argv []string) (Switch, bool) {
	if len(argv) < 2 {
		return Switch{}, false
	}
	leading := func(valued string) (Options, int) {
		options, rest := ParseLeading(argv[1:], valued)
		return options, len(argv) - len(rest)
	}
	switch name := path.Base(argv[0]); name {
	case "gosu", "su-exec", "setuidgid", "s6-setuidgid", "setuser":
		return Switch{user: argv[1], Start: 2, keepHome: strings.HasSuffix(name, "setuidgid")}, !strings.HasPrefix(argv[1], "-")
	case "setpriv":
		options, start := leading(" reuid regid euid egid groups inh-caps ambient-caps bounding-set")
		user := withGroup(options.Value("reuid", "euid"), options.Value("regid", "egid"))
		return Switch{user: user, Start: start, keepHome: !options.Has("reset-env")}, true
	case "chpst":
		options, start := leading("uUbe/nlLmdopfc")
		return Switch{user: strings.TrimPrefix(options.Value("u"), ":"), Start: start, keepHome: true}, true
	case "chroot":
		options, start := leading(" userspec groups")
		return Switch{user: options.Value("userspec"), Start: min(start+1, len(argv)), keepHome: true}, true
	case "sudo", "doas":
		options, start := leading("ugCDhpRTU user group")
		user := strings.TrimPrefix(cmp.Or(options.Value("u", "user"), "root"), "#")
		return Switch{user: withGroup(user, options.Value("g", "group")), Start: start, login: options.Has("i"), keepHome: options.Has("E") && !options.Has("H")}, true
	case "su", "runuser":
		if options, start := leading("ugGcs user group"); options.Has("u", "user") {
			return Switch{user: options.Value("u", "user"), Start: start}, true
		}
		return parseSu(argv), true
	}
	return Switch{}, false
}

// FindSwitch finds where the program of that name changes user in a command line,
// which may be after a wrapper such as tini. The Switch counts arguments from there.
func FindSwitch(argv []string, name string) (at int, s Switch, ok bool) {
	if at = slices.IndexFunc(argv, func(arg string) bool { return path.Base(arg) == name }); at >= 0 {
		s, ok = ParseSwitch(argv[at:])
	}
	return at, s, ok
}

// User is the name or number that the command is to run as.
func (s Switch) User() string {
	user, _, _ := strings.Cut(s.user, ":")
	return user
}

func withGroup(user, group string) string {
	if group == "" || user == "" {
		return user
	}
	return user + ":" + group
}

func parseSu(argv []string) Switch {
	options, operands := Parse(argv[1:], "csgGw command shell session-command group")
	s := Switch{user: "root", Start: len(argv), Script: true, Shell: options.Value("s", "shell")}
	s.login, s.keepHome = options.Has("l", "login"), options.Has("m", "p", "preserve-environment")
	if len(operands) > 0 && operands[0] == "-" {
		s.login, operands = true, operands[1:]
	}
	if len(operands) > 0 {
		s.user, operands = operands[0], operands[1:]
	}
	s.inline = options.Value("c", "command", "session-command")
	for i := 2; i < len(argv); i++ {
		if flag := argv[i-1]; argv[i] == s.inline && strings.HasPrefix(flag, "-") && (strings.HasSuffix(flag, "c") || strings.HasSuffix(flag, "command")) {
			s.Start = i
		}
	}
	if len(operands) > 0 {
		s.Arguments = len(argv) - len(operands)
	}
	return s
}

func switchUser(p *proc.Process) {
	s, ok := ParseSwitch(p.Args)
	if !ok {
		report(p) // --version
		return
	}
	if !maySwitch(p, s) {
		return
	}
	argv := p.Args[s.Start:]
	if s.Script {
		argv = []string{cmp.Or(s.Shell, loginShell(p))}
		if s.inline != "" {
			argv = append(argv, "-c", s.inline)
		}
		if s.Arguments > 0 {
			argv = append(argv, p.Args[s.Arguments:]...)
		}
	} else if p.Name() == "sudo" {
		argv = setVariables(p, argv)
	}
	p.Exec(argv...)
}

func loginShell(p *proc.Process) string {
	if user, _ := p.Accounts().UserByID(p.UID()); proc.IsShell(path.Base(user.Shell)) {
		return user.Shell
	}
	return "/bin/sh"
}

// maySwitch makes the switch, and reports whether the command goes on.
func maySwitch(p *proc.Process, s Switch) bool {
	name, before, user := p.Name(), p.UID(), s.User()
	uid, listed := p.Accounts().UID(user)
	log := name + ": failed switching to \"" + user + "\": {error}"
	switch name {
	case "chroot":
		if !p.Can("SYS_CHROOT") && !chrootsToRoot(p.Args[s.Start-1], s) {
			return p.Need(p.Capable("SYS_CHROOT", "change the root directory"))
		}
	case "sudo", "doas":
		if log = "sudo: unable to change to root gid: {error}"; p.NoNewPrivileges() {
			log = `sudo: The "no new privileges" flag is set, which prevents sudo from running as root.`
		}
		if p.Exe.Assumed {
			p.BecomeRoot()
		}
		// A UID that the runtime made up is in no sudoers file.
		if p.HasNoOwnAccount() && p.Can("SETUID") {
			log = "sudo: a password is required"
		}
		if p.HasNoOwnAccount() || !p.Can("SETUID") {
			p.Become(p.RealUID(), p.GID(), p.Groups())
			before = p.UID()
		}
	case "su":
		if log = "su: Authentication failure"; p.RealUID() != 0 {
			p.Become(p.RealUID(), p.GID(), p.Groups()) // no script can type the password
			before = p.UID()
		}
	case "gosu":
		log = "error: failed switching to \"" + user + "\": operation not permitted"
	case "setpriv":
		if listed && uid == before && !slices.ContainsFunc(p.Args[:s.Start], func(arg string) bool { return strings.Contains(arg, "-groups") }) {
			return true
		}
	}
	if s.user != "" && !p.Need(p.SwitchUser(s.user), proc.Note{Log: log}) {
		return false
	}
	if entry, ok := p.Accounts().UserByID(p.UID()); ok && p.UID() != before && !s.keepHome {
		if p.Setenv("HOME", entry.Home); s.login {
			_ = p.Chdir(entry.Home) // su only warns
		}
	}
	return true
}

// chrootsToRoot recognises chroot --userspec=USER /, which only changes user.
func chrootsToRoot(dir string, s Switch) bool { return dir == "/" && s.user != "" }

// housekeeping lists the commands that only set owners, modes and accounts.
var housekeeping = strings.Fields(`chown chgrp chmod setfacl useradd adduser usermod userdel deluser
	groupadd addgroup groupmod groupdel delgroup passwd chpasswd gpasswd`)

var mayNeedRoot = strings.Fields("find xargs install cp ln mkdir sed tar tee start-stop-daemon")

// NeedsRoot reports whether a command of that name may change owners, accounts, user or what is in /etc.
func NeedsRoot(name string) bool {
	_, switches := ParseSwitch([]string{name, "user"})
	return switches || slices.Contains(housekeeping, path.Base(name)) || slices.Contains(mayNeedRoot, path.Base(name))
}

// OnlyHousekeeping reports whether a command line does nothing but set owners,
// modes or accounts, so that skipping it skips no work of the application's.
func OnlyHousekeeping(argv []string) bool {
	switch {
	case len(argv) == 0:
		return false
	case path.Base(argv[0]) == "xargs":
		_, inner := ParseLeading(argv[1:], "InPdLsa")
		return OnlyHousekeeping(inner)
	case path.Base(argv[0]) != "find":
		return slices.Contains(housekeeping, path.Base(argv[0]))
	}
	for i, arg := range argv {
		if arg == "-delete" || strings.HasPrefix(arg, "-print") || strings.HasPrefix(arg, "-exec") && !OnlyHousekeeping(argv[i+1:]) {
			return false
		}
	}
	return true
}
