package command

import (
	"cmp"
	"path"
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
	if len(p.Args) > 1 && p.Args[1] == "rehash" {
		p.Args = p.Args[1:]
		rehash(p)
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
	if authority := after(p.Args, "-CA"); hasAny(p.Args, "-CAcreateserial") && authority != "" {
		write(cmp.Or(after(p.Args, "-CAserial"), strings.TrimSuffix(authority, path.Ext(authority))+".srl"), 0o666)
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
