package command

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func updateCertificates(p *proc.Process) {
	fills(cmp.Or(after(p.Args, "--etccertsdir"), "/etc/ssl/certs"))(p)
}

func updateTrust(p *proc.Process) {
	if dir := after(p.Args, "-o --output"); dir != "" {
		unpack(p, dir)
	} else {
		fills("/etc/pki/ca-trust/extracted/pem")(p)
	}
}

// rehash links each certificate of a directory by its hash.
func rehash(p *proc.Process) {
	_, dirs := Parse(p.Args[1:], "")
	if len(dirs) == 0 {
		dirs = []string{cmp.Or(p.Getenv("SSL_CERT_DIR"), "/etc/ssl/certs")}
	}
	for _, dir := range dirs {
		need(p, p.CreateIn(dir), "cannot create links in")
	}
}

// certutil keeps NSS's databases in a directory.
func certutil(p *proc.Process) {
	dir := after(p.Args, "-d")
	if dir == "" || !hasAny(p.Args, "-N -A -D -M -S -G") {
		probe(p)
		return
	}
	dir = dir[strings.IndexByte(dir, ':')+1:]
	if need(p, p.CreateIn(dir), "cannot create a database in") {
		overwrite(p, dir+"/cert9.db", proc.Unknown)
	}
}

// keytool changes a key store in place.
func keytool(p *proc.Process) {
	store := after(p.Args, "-keystore -destkeystore")
	if home := path.Dir(path.Dir(p.Exe.Path)); hasAny(p.Args, "-cacerts") && p.Exists(home+"/lib/security/cacerts") {
		store = home + "/lib/security/cacerts"
	} else if user, err := p.LookupSelf(); store == "" && !hasAny(p.Args, "-cacerts") && err == nil && !slices.Contains(p.Args, proc.Maybe) {
		store = path.Join(user.Home, ".keystore")
	}
	switch {
	case !hasAny(p.Args, "-import -importcert -importkeystore -importpass -genkey -genkeypair -genseckey -delete -storepasswd"):
		if file := after(p.Args, "-file"); file != "" && hasAny(p.Args, "-export -exportcert -certreq") {
			save(p, file)
		}
		probe(p)
	case store == "":
		p.Blind(model.BlindStep, "which key store keytool changes is not known")
	default:
		p.Need(p.WriteFile(store, proc.Unknown), proc.Note{Log: "keytool error: java.io.FileNotFoundException: {path} ({error})"})
	}
}
