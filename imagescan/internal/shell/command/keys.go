package command

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// after returns the argument that follows the last of any of the words, or "".
func after(args []string, words string) string {
	for i := len(args) - 2; i >= 0; i-- {
		if slices.Contains(strings.Fields(words), args[i]) {
			return args[i+1]
		}
	}
	return ""
}

// openssl makes a file that holds a private key for its owner alone.
func openssl(p *proc.Process) {
	if hasAny(p.Args, "s_client s_server verify -checkend") {
		probe(p)
		return
	}
	for option := range strings.FieldsSeq("-in -key -inkey -signkey -CA -CAkey -config -extfile") {
		if file := after(p.Args, option); file != "" {
			readable(p, file)
		}
	}
	write := func(file string, mode model.Mode) {
		stream, err := p.Create(file, mode, true)
		p.Need(err, proc.Note{Log: `Can't open "{path}" for writing, {error}`})
		stream.Print(proc.Unknown + "\n")
	}
	if key := after(p.Args, "-keyout"); key != "" {
		write(key, 0o600)
	}
	switch out := after(p.Args, "-out"); {
	case out == "" || out == "-":
		report(p)
	case hasAny(p.Args, "genrsa genpkey gendsa -genkey rsa ec pkey pkcs8 pkcs12") && p.Args[1] != "req" && !hasAny(p.Args, "-pubout"):
		write(out, 0o600)
	default:
		write(out, 0o666)
	}
}

func htpasswd(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "Cr")
	switch {
	case options.Has("n") || len(operands) == 0:
		report(p)
	case options.Has("v"):
		probe(p)
	default:
		need(p, p.WriteFile(operands[0], proc.Unknown+"\n"), "cannot create file")
	}
}

// keytool changes a key store in place. Where the JVM's own store is, is not followed.
func keytool(p *proc.Process) {
	store := after(p.Args, "-keystore -destkeystore")
	switch {
	case !hasAny(p.Args, "-import -importcert -importkeystore -importpass -genkey -genkeypair -genseckey -delete"):
		probe(p)
	case store == "":
		p.Blind(model.BlindProgram, "which key store keytool changes is not known")
	default:
		p.Need(p.WriteFile(store, proc.Unknown), proc.Note{Log: "keytool error: java.io.FileNotFoundException: {path} ({error})"})
	}
}
