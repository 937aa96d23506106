// Package command stands for the standard commands that scripts are made of:
// what each does to files and accounts, what it prints where that can be known,
// and what it needs in order to succeed.
package command

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// standard maps names, several to a key, to commands.
var standard = index(map[string]proc.Program{
	"mkdir": mkdir, "rmdir": rmdir, "touch": touch, "rm unlink": rm, "ln": ln, "mv": mv, "cp": cp, "install": install,
	"fallocate": fallocate, "shred": shred, "mktemp": mktemp, "mkfifo": mkfifo, "truncate": truncate, "dd": dd, "tee": tee, "cat": cat,
	"chown": chown, "chgrp": chown, "chmod": chmod, "setcap": setcap, "setfacl": setfacl,
	"stat": stat, "ls": ls, "readlink realpath": readlink, "dirname": dirname, "basename": basename, "which": which, "pwd": pwd,
	"find": find, "xargs": xargs, "run-parts": runParts, "mountpoint": mountpoint,
	"test [": test, "true sync": func(*proc.Process) {}, "false": func(p *proc.Process) { p.Exit(1) },
	"echo": echo, "printf": printf, "seq": seq, "expr": expr, "printenv": printenv,
	"grep egrep fgrep": grep, "sed": sed, "awk gawk mawk": awk, "envsubst": envsubst,
	"cut": cut, "tr": tr, "sort": sortLines, "uniq": uniq, "head": head, "tail": tail, "wc": wc,
	"id": id, "whoami": whoami, "groups": groups, "getent": getent,
	"useradd adduser": addUser, "groupadd addgroup": addGroup, "usermod": modifyUser, "groupmod": modifyGroup,
	"userdel deluser groupdel delgroup": deleteAccount, "passwd chpasswd gpasswd chsh chage": editShadow,
	"gosu su-exec setuidgid s6-setuidgid setuser setpriv su runuser sudo doas chroot chpst":                                                                                      switchUser,
	"tini tini-static docker-init dumb-init catatonit nice nohup timeout setsid stdbuf ionice time taskset numactl unbuffer eatmydata with-contenv chrt unshare nsenter prlimit": wrapper,
	"env": env, "sg": switchGroup, "flock": flock, "busybox toybox coreutils": multiCall, "start-stop-daemon": startStopDaemon,
	"tar": tar, "unzip": unzip, "gzip gunzip xz unxz bzip2 bunzip2": compress, "curl": curl, "wget": wget,
	"sleep usleep": sleep, "uname": uname, "date": date, "hostname": hostname,
	"nproc getconf uuidgen pwgen df du free ps uptime locale tput arch ldd getcap dpkg-query lsb_release yes logger clear":         report,
	"kill pkill killall pgrep pidof nc ncat netstat ss nslookup dig host tty":                                                      probe,
	"base64 od xxd hexdump md5sum sha1sum sha256sum sha512sum cksum fold rev tac paste nl column fmt shuf strings iconv zcat file": filter,
	"cmp diff": compare, "openssl": openssl, "htpasswd": htpasswd, "keytool": keytool,
})

// index gives each name its own key.
func index(groups map[string]proc.Program) map[string]proc.Program {
	byName := map[string]proc.Program{}
	for names, program := range groups {
		for name := range strings.FieldsSeq(names) {
			byName[name] = program
		}
	}
	return byName
}

// Standard returns the command of that name, or nil.
func Standard(name string) proc.Program { return standard[name] }

// Find returns the command that an executable is, or nil. An application's own
// script or binary is not a command, whatever its name.
func Find(exe proc.Executable) proc.Program {
	if !mayBeCommand(exe) {
		return nil
	}
	return standard[exe.Name]
}

// downloaded are the commands that images fetch by themselves, and put anywhere.
var downloaded = strings.Fields(`tini tini-static docker-init dumb-init catatonit gosu su-exec setuidgid s6-setuidgid with-contenv
	busybox toybox coreutils curl wget openssl keytool htpasswd envsubst jq`)

func mayBeCommand(exe proc.Executable) bool {
	if exe.Interpreter != "" {
		return packaged(exe)
	}
	installed := func(dir string) bool {
		return slices.Contains(strings.Split(proc.DefaultPath, ":"), dir) || strings.HasPrefix(dir, "/nix/store/")
	}
	return installed(exe.Dir) || installed(path.Dir(exe.Path)) || exe.Holder != "" || exe.Dir == "/busybox" ||
		slices.Contains(downloaded, exe.Name) || slices.Contains(downloaded, path.Base(exe.Path))
}

// packaged reports whether a file is where a distribution puts its commands.
func packaged(exe proc.Executable) bool {
	return slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, path.Dir(exe.Path))
}
