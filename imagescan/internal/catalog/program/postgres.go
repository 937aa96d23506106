package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func initdb(p *proc.Process) {
	flags, operands := getopt(p, "pgdata|D= waldir|X= pwfile= username|U= auth|A= encoding|E= locale= auth-host= auth-local= set|c=")
	initCluster(p, clusterDir(p, flags.Last("pgdata").Or(operand(operands, 0))))
	readable(p, flags.Last("pwfile"), `initdb: error: could not open file "{path}" for reading: {error}`)
	if wal := flags.Last("waldir"); wal.Set() {
		ownDirectory(p, wal.Value())
	}
}

func clusterDir(p *proc.Process, given conf.Setting) string {
	return cmp.Or(given.Value(), p.Getenv("PGDATA"), proc.Unknown)
}

func initCluster(p *proc.Process, dir string) {
	if !refuseRoot(p, "initdb: error: cannot be run as root") {
		return
	}
	lookUpSelf(p, "initdb: could not look up effective user ID "+account.Decimal(p.UID())+": user does not exist")
	if !ownDirectory(p, dir) {
		return
	}
	for _, name := range []string{"postgresql.conf", "postgresql.auto.conf", "pg_hba.conf", "pg_ident.conf"} {
		p.Need(p.WriteFile(dir+"/"+name, "# PostgreSQL\n"))
	}
	p.Need(p.WriteFile(dir+"/PG_VERSION", proc.Unknown+"\n"))
	p.Need(p.Fill(dir))
}

// ownDirectory mirrors initdb, which makes a directory, or sets the mode of one
// that is there. Only its owner may, so no mode and no group can help.
func ownDirectory(p *proc.Process, dir string) bool {
	if !p.Exists(dir) {
		return need(p, value(dir), func(p *proc.Process, dir string) error { return p.MkdirAll(dir, 0o700) },
			proc.Note{Use: model.UseData, Log: `initdb: error: could not create directory "{path}": {error}`})
	}
	note := proc.Note{Use: model.UseData, Log: `initdb: error: could not change permissions of directory "{path}": {error}`}
	if p.Allowed(dir)&model.Read == 0 {
		note.Log = `initdb: error: could not access directory "{path}": Permission denied`
	}
	if dir == p.Getenv("PGDATA") {
		below := path.Join(dir, "pgdata")
		note.Repairs = setEnv("keep the database in "+below+", which initdb makes and so owns", "PGDATA", below)
	}
	if !p.Need(p.Chmod(dir, 0o700), note) {
		return false
	}
	// After a waived denial, go on as with the directory that the fix gives.
	if entry, err := p.Stat(dir); err == nil {
		p.Amend(entry.Path, func(meta *tree.Meta) { meta.UID, meta.Mode = p.UID(), 0o700 })
	}
	return true
}

var postgresFlags = conf.Flags{Known: "pgdata|D= c= unix_socket_directories|k= port|p= C= h= B= N= d= S= r="}

func postgres(p *proc.Process) { servePostgres(p, p.Args[1:]) }

func servePostgres(p *proc.Process, args []string) {
	flags, _ := postgresFlags.Parse(args)
	if flags.Has("C", "describe-config") || !refuseRoot(p, `"root" execution of the PostgreSQL server is not permitted.`) {
		return
	}
	for i, flag := range flags {
		if name, text, ok := strings.Cut(flag.Value(), "="); ok && flag.Name == "c" {
			flags[i] = conf.Setting{Name: name, Args: []string{text}}
		}
	}
	flags = flags.Rename(strings.NewReplacer("-", "_").Replace)
	dir := clusterDir(p, flags.Last("pgdata"))
	config, ok := reader{
		parse: postgresSettings, include: includes("include", "include_if_exists", "include_dir"),
		log: `postgres: could not access the server configuration file "{path}": {error}`,
	}.load(p, flags.Last("config_file").Or(dir+"/postgresql.conf"))
	config = append(config, flags...)
	data := config.Last("data_directory").Or(dir)
	need(p, data, func(p *proc.Process, dir string) error { return ignoreMissing(p.Own(dir)) },
		proc.Note{Use: model.UseData, Log: `FATAL:  data directory "{path}" has wrong ownership`})
	need(p, data, closedToOthers, proc.Note{Use: model.UseData, Log: `FATAL:  data directory "{path}" has invalid permissions`})
	if !ok || flags.Has("single") {
		return
	}
	need(p, data, (*proc.Process).CreateIn, proc.Note{Use: model.UseData, Log: `FATAL:  could not create lock file "postmaster.pid": {error}`})
	if config.Last("ssl").On() {
		postgresKey(p, under(data.Value(), config.Last("ssl_key_file")))
	}
	port := config.Last("port").Or(cmp.Or(p.Getenv("PGPORT"), "5432"))
	listen(p, port, "FATAL:  could not create any TCP/IP sockets")
	sockets := config.Last("unix_socket_directories").Or(postgresSocketDir(p))
	for dir := range strings.FieldsSeq(strings.ReplaceAll(sockets.Value(), ",", " ")) {
		if path.IsAbs(dir) {
			replacedFile(p, sockets.With(dir+"/.s.PGSQL."+port.Value()+".lock"), `FATAL:  could not create lock file "{path}": {error}`)
		}
	}
	if config.Last("logging_collector").On() {
		need(p, under(data.Value(), config.Last("log_directory")), makeWritable,
			proc.Note{Use: model.UseScratch, Log: `FATAL:  could not open log file in "{path}": {error}`})
	}
}

// closedToOthers mirrors the server's check that its own data directory is 0700
// or 0750. An fsGroup undoes that whenever the volume is mounted again.
func closedToOthers(p *proc.Process, dir string) error {
	entry, err := p.Stat(dir)
	if err != nil || entry.Unsettled || entry.UID != p.UID() || entry.Mode&0o027 == 0 {
		return nil //nolint:nilerr // the check of its owner reports that
	}
	return p.Deny(model.Fault{Kind: model.FaultNotOwner, Action: "use " + entry.Path + ", which it insists is 0700 or 0750", Path: dir})
}

// postgresSettings reads postgresql.conf, in which "=" is optional.
func postgresSettings(file, text string) conf.Settings {
	settings := conf.INI(file, text)
	for i, s := range settings {
		if words := conf.Words(s.Name); len(words) > 1 {
			settings[i].Name, settings[i].Args = words[0], words[1:]
		}
	}
	return settings
}

// postgresSocketDir is /tmp in PostgreSQL's own source. Every distribution, and
// the official image, patches that.
func postgresSocketDir(p *proc.Process) string {
	packaged := model.Within(p.Exe.Path, "/usr") && !model.Within(p.Exe.Path, "/usr/local")
	if packaged || installPrefix(p) == "/usr/local" && p.Exists("/var/run/postgresql") {
		return "/var/run/postgresql"
	}
	return "/tmp"
}

func pgCtl(p *proc.Process) {
	flags, operands := getopt(p, "pgdata|D= log|l= options|o= mode|m= timeout|t= p=")
	dir := clusterDir(p, flags.Last("pgdata"))
	switch operand(operands, 0) {
	case "init", "initdb":
		initCluster(p, dir)
	case "start", "restart":
		scratchFile(p, flags.Last("log"), "/bin/sh: 1: cannot create {path}: {error}")
		args := []string{"-D", dir}
		for _, options := range flags.All("options") {
			args = append(args, conf.Words(options.Value())...)
		}
		servePostgres(p, args)
	}
}

// pgCtlCluster stands in for Debian's wrapper, which runs a cluster as its owner.
func pgCtlCluster(p *proc.Process) {
	_, operands := getopt(p, "o= m=")
	words := strings.FieldsFunc(strings.Join(operands, " "), func(r rune) bool { return strings.ContainsRune(" /-", r) })
	if !value(operand(words, 2)).Is("start", "restart") {
		return
	}
	p.Serve()
	file := path.Join("/etc/postgresql", words[0], words[1], "postgresql.conf")
	config, _ := reader{parse: postgresSettings}.load(p, value(file))
	data, err := p.Stat(config.Last("data_directory").Value())
	if !p.Need(err) {
		return
	}
	owner := p.Accounts().UserName(data.UID)
	dropRoot(p, value(owner))
	if p.UID() != data.UID {
		p.Need(p.Deny(model.Fault{
			Kind: model.FaultUserCheck, Action: "start a cluster that belongs to " + owner, Path: data.Path,
			Log: "Error: You must run this program as the cluster owner (" + owner + ") or root",
		}))
		return
	}
	scratchFile(p, value("/var/log/postgresql/postgresql-"+words[0]+"-"+words[1]+".log"), "Error: Could not open logfile {path}")
	servePostgres(p, []string{"-D", data.Path, "-c", "config_file=" + file})
}

// postgresClient looks its user up only to find a default for -U.
func postgresClient(p *proc.Process) {
	flags, operands := getopt(p, "username|U= file|f= dbname|d= host|h= port|p= command|c= set|v=")
	address := flags.Last("dbname").Or(operand(operands, 0)).Value()
	if !flags.Has("username") && p.Getenv("PGUSER") == "" && proc.Known(address) && !strings.ContainsAny(address, "@=") {
		lookUpSelf(p, p.Name()+": error: local user with ID "+account.Decimal(p.UID())+" does not exist")
	}
	if file := unless(flags.Last("file"), "-"); p.Name() == "psql" {
		readable(p, file, "psql: error: {path}: {error}")
	} else {
		need(p, file, (*proc.Process).Touch, proc.Note{Use: model.UseData, Log: p.Name() + `: error: could not open output file "{path}": {error}`})
	}
}
