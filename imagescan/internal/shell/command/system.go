package command

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// tools are the commands that set a system up. Unlike the standard ones, they
// give way to a family of the same name, and in a build they are installers.
var tools = index(map[string]proc.Program{
	"mount umount swapoff swapon": privileged("SYS_ADMIN", "change mounts"),
	"modprobe insmod":             privileged("SYS_MODULE", "load a kernel module"),
	"mknod":                       mknod, "renice": renice, "crontab": crontab, "perl": perl,
	"iptables ip6tables iptables-restore iptables-legacy iptables-nft nft ipset tc": privileged("NET_ADMIN", "change the network's set-up"),
	"ip ifconfig route": network, "sysctl": sysctl, "rsync": rsync,
	"apt-get apt dpkg dpkg-reconfigure apk yum dnf microdnf rpm zypper": packageManager,

	"update-ca-certificates": updateCertificates, "update-ca-trust": updateTrust, "certutil": certutil, "c_rehash": rehash,
	"zip": zip, "cpio": cpio, "7z 7za 7zr": sevenZip, "zstd unzstd": compress, "split csplit": split,
	"ldconfig": fills("/etc"), "locale-gen": fills("/usr/lib/locale"), "debconf-set-selections": fills("/var/cache/debconf"), "update-alternatives": fills("/etc/alternatives"),
	"jq": jq,
})

// Tool returns the command that an executable is, among those that set a system up, or nil.
func Tool(exe proc.Executable) proc.Program {
	// pip and a download put an editor in any bin directory. An application may have an ed or a patch of its own.
	anywhere := !slices.Contains([]string{"ed", "ex", "patch"}, exe.Name) && !exe.IsShellScript() && (path.Base(exe.Dir) == "bin" || exe.Dir == "/")
	if editor := editors[exe.Name]; editor != nil && (anywhere || mayBeCommand(exe)) {
		return editor
	}
	if !mayBeCommand(exe) {
		return nil
	}
	return tools[exe.Name]
}

func privileged(capability, action string) proc.Program {
	return func(p *proc.Process) {
		if len(p.Args) > 1 && p.Args[1] != "--version" {
			p.Need(p.Capable(capability, action))
		}
		report(p)
	}
}

func fills(dir string) proc.Program {
	return func(p *proc.Process) {
		if slices.ContainsFunc(p.Args, func(arg string) bool { return arg == "-p" || arg == "--list" || arg == "--query" }) {
			report(p)
		} else {
			need(p, p.CreateIn(dir), "cannot create files in")
		}
	}
}

func hasAny(args []string, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return slices.Contains(args, word) })
}

func network(p *proc.Process) {
	if hasAny(p.Args, "add del delete set replace flush up down") {
		p.Need(p.Capable("NET_ADMIN", "change the network's set-up"))
	}
	report(p)
}

func hostname(p *proc.Process) {
	if len(p.Args) == 2 && !strings.HasPrefix(p.Args[1], "-") {
		p.Need(p.Capable("SYS_ADMIN", "set the host name"))
	}
	report(p)
}

func date(p *proc.Process) {
	if options, _ := Parse(p.Args[1:], "sdr set date"); options.Has("s", "set") {
		p.Need(p.Capable("SYS_TIME", "set the clock"))
	}
	report(p)
}

func mknod(p *proc.Process) {
	_, operands := Parse(p.Args[1:], "m mode")
	if len(operands) > 1 && (operands[1] == "p" || p.Need(p.Capable("MKNOD", "create a device"))) {
		need(p, p.Socket(operands[0]), "cannot create")
	}
}

func renice(p *proc.Process) {
	if slices.ContainsFunc(p.Args, func(arg string) bool { n, _ := strconv.Atoi(arg); return n < 0 }) {
		p.Need(p.Capable("SYS_NICE", "raise a process's priority"))
	}
}

// crontab reaches its directory through a setuid or setgid bit, where those count.
func crontab(p *proc.Process) {
	if hasAny(p.Args, "-l") {
		probe(p)
		return
	}
	for _, dir := range []string{"/var/spool/cron/crontabs", "/var/spool/cron"} {
		if p.IsDir(dir) {
			need(p, p.CreateIn(dir), "cannot create a file in")
			return
		}
	}
	p.Blind(model.BlindProgram, "where crontab keeps its files is not known")
}

// sysctl can write only in a privileged container, the one kind in which /proc/sys is not read-only.
func sysctl(p *proc.Process) {
	writes := hasAny(p.Args, "-w -p --system") || strings.Contains(strings.Join(p.Args, " "), "=")
	if writes && (p.MountedReadOnly("/proc/sys") || !p.IsRoot()) {
		denial := p.Deny(model.Fault{Kind: model.FaultCapability, Action: "set a kernel parameter, which takes root in a privileged container"})
		p.Need(denial, proc.Note{Log: "sysctl: setting key: Read-only file system"})
	}
	report(p)
}

func changesPackages(p *proc.Process) bool {
	return p.Name() == "dpkg-reconfigure" || hasAny(p.Args, "install update upgrade dist-upgrade add del remove purge autoremove reinstall -i -U -ivh -Uvh --install")
}

func packageManager(p *proc.Process) {
	switch {
	case !changesPackages(p):
		probe(p)
	case !p.IsRoot():
		p.Need(p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: "install packages, which only root may"}),
			proc.Note{Log: p.Name() + ": unable to lock the package database: Permission denied"})
	case need(p, p.CreateIn("/usr/bin"), "cannot create files in"):
		for _, dir := range []string{"/usr/bin", "/usr/sbin"} {
			p.Unlist(dir)
		}
		p.MarkUnknownWrites()
		p.Blind(model.BlindProgram, "what "+p.Name()+" installs is not known")
	}
}

// jq tells by its status, with -e, what its last result is.
func jq(p *proc.Process) {
	if query(p); hasAny(p.Args, "-e -er -re --exit-status") {
		p.MarkUnknownStatus()
	}
}
