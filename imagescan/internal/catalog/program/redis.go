package program

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// redis is also Valkey, and the sentinel of either. It does without its PID file.
func redis(p *proc.Process) {
	file, flags := redisArguments(p.Args[1:])
	config, ok := reader{
		parse: conf.Lines, log: "Fatal error, can't open config file '{path}': {error}",
		include: func(s conf.Setting) []string { return conf.Settings{s}.Last("include").Args },
	}.load(p, unless(file, "-"))
	if !ok {
		return
	}
	included, _ := reader{parse: conf.Lines}.loadAny(p, flags.Last("include").Value())
	config = slices.Concat(config, included, flags)
	sentinel := flags.Has("sentinel") || strings.HasSuffix(p.Name(), "sentinel")
	if sentinel {
		const log = "Sentinel config file {path} is not writable: {error}. Exiting..."
		need(p, file, (*proc.Process).Touch, proc.Note{Log: log})
		need(p, file, createBeside, proc.Note{Log: "WARNING: Sentinel was not able to save the new configuration on disk!!!: {error}"})
	}
	// It enters each directory as it reads of it, so an override comes too late.
	for _, dir := range config.All("dir") {
		if !enter(p, dir, "*** FATAL CONFIG FILE ERROR *** 'dir {path}': {error}") {
			return
		}
	}
	scratchFile(p, config.Last("logfile"), "*** FATAL CONFIG FILE ERROR *** Can't open the log file: {error}")
	listen(p, config.Last("port").Or("6379"), "Warning: Could not create server TCP listening socket *:{port}: bind: {error}")
	socket(p, config.Last("unixsocket"), "Failed opening Unix socket: bind: {error}")
	readable(p, config.Last("aclfile"), "Aborting Redis startup because of ACL errors: Error loading ACLs, opening file '{path}': {error}")
	readable(p, config.Last("tls-key-file"), "Failed to load private key: {path}: {error}")
	if !sentinel {
		redisPersistence(p, config)
	}
}

// redisArguments reads "[FILE] --name value... --name value...".
func redisArguments(args []string) (file conf.Setting, flags conf.Settings) {
	for _, arg := range args {
		name, isFlag := strings.CutPrefix(arg, "--")
		switch last := len(flags) - 1; {
		case isFlag:
			flags = append(flags, conf.Lines("", name)...)
		case last >= 0:
			flags[last].Args = append(flags[last].Args, arg)
		default:
			file = value(arg)
		}
	}
	for i := range flags {
		flags[i].Step = model.Step{}
	}
	return file, flags
}

// redisPersistence works in the current directory.
func redisPersistence(p *proc.Process, config conf.Settings) {
	if cluster := config.Last("cluster-enabled"); cluster.On() {
		need(p, cluster.With(config.Last("cluster-config-file").Or("nodes.conf").Value()), createBeside,
			proc.Note{Use: model.UseData, Log: "Can't open nodes.conf in order to acquire a lock: {error}"})
	}
	if journal := config.Last("appendonly"); journal.On() {
		name := config.Last("appenddirname").Or("appendonlydir").Value()
		ownTree(p, journal.With(name), model.UseData, "Can't open or create append-only dir "+name+": {error}")
		return
	}
	readable(p, config.Last("dbfilename").Or("dump.rdb"), "Fatal error loading the DB: {error}. Exiting.")
	if save := config.Last("save"); !save.Set() || save.Value() != "" {
		need(p, config.Last("dir").With("."), (*proc.Process).CreateIn, proc.Note{
			Use: model.UseData, Log: "Failed opening the temp RDB file (in server root dir {path}) for saving: {error}",
			Doubt: p.Name() + " starts, but its first save fails, and it then refuses writes",
		})
	}
}
