package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func varnish(p *proc.Process) {
	flags, _ := getopt(p, "a= b= f= n= P= S= T= s= p= j= h= i= l= t= r= M= I= W=")
	for _, s := range flags.AllOr("a", ":80") {
		address, _, _ := strings.Cut(s.Value(), ",")
		if _, rest, named := strings.Cut(address, "="); named {
			address = rest
		}
		listenOrSocket(p, s.With(address), "Error: Could not get socket {address}: {error}")
	}
	readable(p, flags.Last("f"), "Error: Cannot read -f file '{path}' ({error})")
	readable(p, unless(flags.Last("S"), "none"), "Error: Cannot open -S file ({path}): {error}")
	state := cmp.Or(firstExisting(p, "/var/lib/varnish", installPrefix(p)+"/var/varnish", "/var/run/varnish"), proc.Unknown)
	work := flags.Last("n").Or(cmp.Or(p.Getenv("VARNISH_DEFAULT_N"), "varnishd"))
	ownTree(p, under(state, work), model.UseScratch, "Error: Cannot create working directory '{path}': {error}")
	scratchFile(p, flags.Last("P"), "Error: Could not open pid-file ({path}): {error}")
}
