package program

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// nsd does without its PID file, and changes its user as Unbound does. The files that zone transfers write are not followed.
func nsd(p *proc.Process) {
	p.Blind(model.BlindProgram, "the files that NSD's zone transfers write were not followed")
	flags, _ := getopt(p, "c= ip-address:|a= port:|p= database:|f= username:|u= i= I= l= N= n= P= s= t= V=")
	config, ok := reader{parse: conf.Lines, include: includes("include:"), log: "error: Could not open {path}: {error}"}.
		loadAny(p, flags.Last("c").Or("/etc/nsd/nsd.conf").Value())
	if !ok {
		return
	}
	config = slices.Concat(config, flags)
	for _, address := range config.AllOr("ip-address:", "0.0.0.0") {
		port := config.Last("port:").Or("53")
		if _, own, ok := strings.Cut(address.Value(), "@"); ok {
			port = address.With(own)
		}
		listen(p, port, "error: can't bind udp socket 0.0.0.0@{port}: {error}")
	}
	// Debian's build turns remote control on, and makes this key for it.
	if !config.Last("control-enable:").Is("no") && !path.IsAbs(config.Last("control-interface:").Value()) {
		readable(p, config.Last("server-key-file:").Or("/etc/nsd/nsd_server.key"), "error: error for private key file: {path}")
	}
	user := config.Last("username:").Or("nsd")
	become(p, user, proc.Note{Log: "error: unable to set group id of " + user.Value() + ": {error}", Repairs: clearUsername(p, config)})
	database := proc.Note{Use: model.UseData, Log: "error: unable to open the database {path}: {error}"}
	if !config.Has("database:") {
		database.Doubt = "only NSD before 4.8 keeps this database"
	}
	need(p, config.Last("database:").Or("/var/lib/nsd/nsd.db"), (*proc.Process).Touch, database)
}
