package program

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// sshHome looks the user up, as every program of OpenSSH does before anything else.
func sshHome(p *proc.Process) string {
	return lookUpSelf(p, "No user exists for uid "+account.Decimal(p.UID()))
}

var hostKeyTypes = []string{"rsa", "ecdsa", "ed25519"}

func sshKeygen(p *proc.Process) {
	home := sshHome(p)
	flags, _ := getopt(p, "f= t= N= C= b= P= F= R= E= m= s= I= n= V= O= a= Y=")
	switch {
	case flags.Has("A"):
		// It succeeds without the keys, and sshd then misses them.
		for _, kind := range hostKeyTypes {
			if key := flags.Last("f").Value() + "/etc/ssh/ssh_host_" + kind + "_key"; !p.Exists(key) {
				_ = writeKey(p, key)
			}
		}
	case flags.Has("l", "y", "e", "i", "L", "B", "F", "R", "H", "s", "Y", "p"):
		readable(p, unless(flags.Last("f"), "-"), "{path}: {error}")
	case flags.Has("f"):
		need(p, flags.Last("f"), writeKey, proc.Note{Log: `Saving key "{path}" failed: {error}`})
	default:
		need(p, value(path.Join(home, ".ssh")), makeWritable, proc.Note{Use: model.UseHome, Log: "Could not create directory '{path}': {error}"})
	}
}

func writeKey(p *proc.Process, name string) error {
	key, err := p.Create(name, 0o600, true)
	if err != nil {
		return err
	}
	key.Print(proc.Unknown)
	return p.WriteFile(name+".pub", proc.Unknown)
}

// sshd does without its PID file.
func sshd(p *proc.Process) {
	flags, _ := getopt(p, "f= Port|p= HostKey|h= o= E= g= u= c= C=")
	config, ok := reader{parse: conf.Lines, include: includes("Include"), log: "{path}: {error}"}.load(p, flags.Last("f").Or("/etc/ssh/sshd_config"))
	if !ok {
		return
	}
	for _, option := range flags.All("o") {
		config = append(config, conf.Lines("", strings.Replace(option.Value(), "=", " ", 1))...)
	}
	keys := append(config, flags...).All("HostKey")
	if len(keys) == 0 {
		for _, kind := range hostKeyTypes {
			keys = append(keys, value("/etc/ssh/ssh_host_"+kind+"_key"))
		}
	}
	anyPrivateKey(p, keys, "sshd: no hostkeys available -- exiting.", "Permissions for '{path}' are too open.")
	if flags.Has("t", "T") {
		return
	}
	scratchFile(p, flags.Last("E"), "Couldn't open logfile {path}: {error}")
	if flags.Has("Port") {
		config = flags
	}
	for _, port := range config.AllOr("Port", "22") {
		listen(p, port, "Bind to port {port} on 0.0.0.0 failed: {error}.")
	}
	sshdLogins(p, keys)
}

// sshdLogins doubts an sshd that was set up to run as root, and lacks what each login needs.
func sshdLogins(p *proc.Process, keys conf.Settings) {
	built := p.AsImageUser()
	rootsKey := slices.ContainsFunc(keys, func(key conf.Setting) bool {
		entry, err := p.Stat(key.Value())
		return err == nil && entry.UID == 0 && !p.Mounted(entry.Path)
	})
	switch {
	case p.IsRoot():
		p.Need(p.Capable("SYS_CHROOT", "confine a connection"), proc.Note{Log: `chroot("/run/sshd"): {error} [preauth]`, Doubt: "sshd starts, but drops every connection"})
	case rootsKey || built != nil && built.IsRoot():
		p.Need(p.Fork().SwitchUser("root"), proc.Note{Action: "log users in", Doubt: "sshd starts, but can let in only the user that it runs as"})
	}
}
