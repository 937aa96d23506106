package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func mongod(p *proc.Process) {
	flags, _ := getopt(p, "config|f= storage.dbPath|dbpath= systemLog.path|logpath= processManagement.pidFilePath|pidfilepath= "+
		"net.port|port= net.unixDomainSocket.pathPrefix|unixSocketPrefix= security.keyFile|keyFile=")
	config, ok := reader{parse: conf.YAML, log: "Error opening config file '{path}': {error}"}.load(p, flags.Last("config"))
	if !ok {
		return
	}
	config = append(config, flags...)
	scratchFile(p, config.Last("systemLog.path"), "Failed to open {path}")
	scratchFile(p, config.Last("processManagement.pidFilePath"), "Cannot write pid file to {path}: {error}")
	closedKey(p, config.Last("security.keyFile"), "Error reading file {path}: {error}", "permissions on {path} are too open")
	directory(p, config.Last("storage.dbPath").Or("/data/db"), model.UseData, "Attempted to create a lock file on a read-only directory: {path}")
	listen(p, config.Last("net.port").Or("27017"), "Error setting up listener: {error}")
	if !flags.Has("nounixsocket") && config.Last("net.unixDomainSocket.enabled").Or("true").On() {
		need(p, config.Last("net.unixDomainSocket.pathPrefix").Or("/tmp"), (*proc.Process).CreateIn,
			proc.Note{Use: model.UseScratch, Log: "Error setting up listener in {path}: {error}"})
	}
}
