package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// vsftpd reads only a configuration that its user owns. What a login needs is not followed.
func vsftpd(p *proc.Process) {
	p.Blind(model.BlindProgram, "what a login to vsftpd needs was not followed")
	flags, operands := getopt(p, "o=")
	file := value(cmp.Or(operand(operands, 0), firstExisting(p, "/etc/vsftpd.conf", "/etc/vsftpd/vsftpd.conf")))
	config, ok := reader{parse: conf.Properties, log: "500 OOPS: cannot read config file: {path}"}.load(p, file)
	if !ok {
		return
	}
	for _, option := range flags.All("o") {
		config = slices.Concat(config, conf.Properties("", option.Value()))
	}
	need(p, file, (*proc.Process).Own, proc.Note{Log: "500 OOPS: config file not owned by correct user, or not a file"})
	if !strings.EqualFold(config.Last("run_as_launching_user").Value(), "yes") && needRoot(p, "500 OOPS: vsftpd: must be started as root") {
		p.Need(p.Capable("SYS_CHROOT", "confine its sessions"), proc.Note{Log: "500 OOPS: chroot", Doubt: "vsftpd starts, and every connection fails"})
	}
	listen(p, config.Last("listen_port").Or("21"), "500 OOPS: could not bind listening IPv4 socket")
}
