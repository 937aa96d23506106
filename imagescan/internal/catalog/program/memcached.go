package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// memcached does without its PID file, and takes -u only as root.
func memcached(p *proc.Process) {
	flags, _ := getopt(p, "user|u= port|p= unix-socket|s= memory-file|e= pidfile|P= listen|l= U= m= c= t= I= extended|o= a= f= n= R= b= B=")
	if !flags.Has("user") && !refuseRoot(p, "can't run as root without the -u switch") {
		return
	}
	dropRoot(p, flags.Last("user"))
	scratchFile(p, flags.Last("memory-file"), "failed to open file for mmap: {error}")
	for _, options := range flags.All("extended") {
		for option := range strings.SplitSeq(options.Value(), ",") {
			if store, ok := strings.CutPrefix(option, "ext_path="); ok {
				file, _, _ := strings.Cut(store, ":")
				scratchFile(p, value(file), "extstore open: {error}")
			}
		}
	}
	if unix := flags.Last("unix-socket"); unix.Set() {
		socket(p, unix, "bind(): {error}")
	} else {
		listen(p, flags.Last("port").Or("11211"), "failed to listen on TCP port {port}: {error}")
	}
}
