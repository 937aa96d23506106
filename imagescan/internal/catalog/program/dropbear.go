package program

import "github.com/sccfit/sccfit/imagescan/internal/proc"

func dropbearKey(p *proc.Process) {
	flags, _ := getopt(p, "f= t= s= C=")
	if flags.Has("y") {
		readable(p, flags.Last("f"), "Failed reading '{path}'")
	} else {
		need(p, flags.Last("f"), writeKey, proc.Note{Log: "Couldn't create new file {path}: {error}"})
	}
}
