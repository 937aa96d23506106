package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// dropbear does without its PID file.
func dropbear(p *proc.Process) {
	flags, _ := getopt(p, "p= r= P= b= c= G= I= K= T= W=")
	for _, key := range flags.All("r") {
		readable(p, key, "Early exit: No hostkeys available.")
	}
	for _, port := range flags.AllOr("p", "22") {
		listen(p, port, "Failed listening on '{port}': Error listening: {error}")
	}
	p.Blind(model.BlindProgram, "which of its default keys Dropbear finds was not followed")
}

func dropbearKey(p *proc.Process) {
	flags, _ := getopt(p, "f= t= s= C=")
	if flags.Has("y") {
		readable(p, flags.Last("f"), "Failed reading '{path}'")
	} else {
		need(p, flags.Last("f"), writeKey, proc.Note{Log: "Couldn't create new file {path}: {error}"})
	}
}
