package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// gpg keeps locks and sockets beside its keys, even to list them.
func gpg(p *proc.Process) {
	flags, _ := getopt(p, "homedir= output|o= recipient|r= local-user|u= keyring= passphrase= passphrase-file=")
	if !flags.Has("dearmor", "enarmor", "no-options") {
		home, use := flags.Last("homedir").Or(p.Getenv("GNUPGHOME")), model.Use("")
		if home.Value() == "" {
			home, use = value(inHome(p, ".gnupg")), model.UseHome
		}
		note := proc.Note{Use: use, Log: "gpg: Fatal: can't create directory '{path}': {error}"}
		if p.Exists(home.Value()) {
			note.Log, note.Doubt = "gpg: failed to create temporary file in '{path}': {error}", "gpg does some of its work without writing there"
		}
		need(p, home, makeWritable, note)
	}
	need(p, unless(flags.Last("output"), "-"), (*proc.Process).Touch, proc.Note{Log: "gpg: can't create '{path}': {error}"})
}
