package program

import "github.com/sccfit/sccfit/imagescan/internal/proc"

func busyboxHTTPD(p *proc.Process) {
	flags, _ := getopt(p, "p= h= u= c= r= m= e= d=")
	if flags.Has("m", "e", "d") {
		return
	}
	enter(p, flags.Last("h"), "httpd: can't change directory to '{path}': {error}")
	listen(p, flags.Last("p").Or("80"), "httpd: bind: {error}")
	switchUser(p, flags.Last("u"), "httpd: setgroups: {error}")
	servable(p, value("."))
}

// ping needs nothing where it can use an ICMP socket, which OpenShift allows every
// group. BusyBox asks for a raw socket, unless it has Alpine's patch.
func ping(p *proc.Process) {
	if p.IsBusyBox() && !p.Exists("/etc/alpine-release") {
		p.Need(p.Capable("NET_RAW", "open a raw socket"), proc.Note{Log: "ping: permission denied (are you root?)"})
	}
}
