package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// socat takes two addresses, each TYPE:PARAMETERS,OPTIONS.
func socat(p *proc.Process) {
	for _, arg := range p.Args[1:] {
		address, _, _ := strings.Cut(arg, ",")
		kind, where, _ := strings.Cut(address, ":")
		switch kind = strings.ToLower(kind); {
		case matches("unix-l unix-listen unix-recv*", kind):
			socket(p, value(where), `socat E bind("{path}"): {error}`)
		case matches("tcp*-l tcp*-listen udp*-l udp*-listen udp*-recv* *ssl-l *ssl-listen", kind):
			listen(p, value(where), "socat E bind(5, {AF=2 0.0.0.0:{port}}, 16): {error}")
		case matches("exec system shell open gopen create pty tun", kind):
			p.Blind(model.BlindProgram, "what socat does with an address of type "+kind+" was not followed")
		}
	}
}
