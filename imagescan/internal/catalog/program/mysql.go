package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

const mysqlDenied = `[ERROR] Can't create/write to file '{path}' (Errcode: {errno} "{error}")`

// mysqlSettings reads the option files, and lays the flags over them. A file
// that cannot be read is passed over, unless a flag names it.
func mysqlSettings(p *proc.Process, groups ...string) (conf.Settings, bool) {
	flags, _ := getopt(p, "user|u= datadir|h= port|P= tmpdir|t= basedir|b= socket= pid-file=")
	r := reader{parse: conf.INI, include: func(s conf.Setting) []string {
		switch words := strings.Fields(s.Name); operand(words, 0) {
		case "!include":
			return words[1:]
		case "!includedir":
			return []string{path.Join(operand(words, 1), "*.cnf")}
		}
		return nil
	}}
	var config conf.Settings
	ok := true
	if file := flags.Last("defaults-file"); file.Set() {
		r.log = "Could not open required defaults file: {path}"
		config, ok = r.load(p, file)
	} else if !flags.Has("no-defaults") {
		config, ok = r.loadAny(p, "/etc/my.cnf", "/etc/mysql/my.cnf", flags.Last("defaults-extra-file").Value(), inHome(p, ".my.cnf"))
	}
	config = config.In(append(groups, "mysqld", "server", "mariadb", "mariadbd", "client-server")...)
	return append(config, flags...).Rename(strings.NewReplacer("_", "-").Replace), ok
}

func mysqlData(p *proc.Process, config conf.Settings) conf.Setting {
	if prefix := installPrefix(p); prefix != "/usr" {
		return config.Last("datadir", "ldata").Or(prefix + "/data")
	}
	return config.Last("datadir", "ldata").Or("/var/lib/mysql")
}

func mysqlSocket(p *proc.Process, config conf.Settings) conf.Setting {
	fallback := "/tmp/mysql.sock"
	if installPrefix(p) == "/usr" {
		if fallback = "/run/mysqld/mysqld.sock"; p.Exists("/etc/redhat-release") {
			fallback = "/var/lib/mysql/mysql.sock"
		}
	}
	return under(mysqlData(p, config).Value(), config.Last("socket").Or(fallback))
}

// mysqld takes --user only as root.
func mysqld(p *proc.Process) {
	config, ok := mysqlSettings(p)
	if !ok || config.Has("validate-config", "print-defaults") {
		return
	}
	if config.Has("user") || refuseRoot(p, "Please consult the Knowledge Base to find out how to run mysqld as root!") {
		serveMySQL(p, config)
	}
}

func serveMySQL(p *proc.Process, config conf.Settings) {
	data := mysqlData(p, config)
	setUp := config.Has("initialize", "initialize-insecure", "bootstrap")
	if !setUp && !config.Last("skip-networking").On() {
		listen(p, config.Last("port").Or("3306"), "[ERROR] Can't start server: Bind on TCP/IP port. Got error: {errno}: {error}")
	}
	dropRoot(p, config.Last("user"))
	ownTree(p, data, model.UseData, mysqlDenied)
	tmp := config.Last("tmpdir").Or(p.TempDir())
	first, _, _ := strings.Cut(tmp.Value(), ":")
	need(p, tmp.With(first), (*proc.Process).CreateIn, proc.Note{Use: model.UseScratch, Log: mysqlDenied})
	// MariaDB logs to standard error instead.
	if log := config.Last("log-error", "skip-log-error"); !strings.HasPrefix(path.Base(p.Exe.Path), "mariadb") {
		need(p, under(data.Value(), unless(log, "stderr")), (*proc.Process).Touch, proc.Note{
			Use: model.UseScratch, Log: "[ERROR] Could not open file '{path}' for error logging: {error}",
			Doubt: "MySQL stops at this, and MariaDB does not",
		})
	}
	if setUp {
		fillDataDir(p, data)
		return
	}
	socket(p, mysqlSocket(p, config), "[ERROR] Can't start server : Bind on unix socket: {error}")
	scratchFile(p, under(data.Value(), config.Last("pid-file")), "[ERROR] Can't start server: can't create PID file: {error}")
}

func fillDataDir(p *proc.Process, data conf.Setting) {
	if need(p, below(data, "mysql"), makeDirectory, proc.Note{Use: model.UseData, Log: mysqlDenied}) {
		p.Need(p.Fill(data.Value()))
	}
}

// mysqldSafe stands in for a script that asks another program for its settings.
func mysqldSafe(p *proc.Process) {
	config, ok := mysqlSettings(p, "mysqld_safe", "safe_mysqld", "mariadbd-safe", "mariadb_safe")
	if !ok {
		return
	}
	config = append(conf.Settings{{Name: "user", Args: []string{"mysql"}}}, config...)
	unix := mysqlSocket(p, config)
	if dir := path.Dir(unix.Value()); !p.Exists(dir) {
		made := need(p, unix.With(dir), makeDirectory, proc.Note{Use: model.UseScratch, Log: "Fatal error Can't create database directory '{path}'"})
		if made && p.IsRoot() {
			p.Need(giveTo(p, dir, config.Last("user").Value(), ""))
		}
	}
	serveMySQL(p, config)
}

// mysqlInstall stands in for such a script too. Given a user, by a flag or in
// an option file, it hands the data directory to that user, root or not.
func mysqlInstall(p *proc.Process) {
	config, ok := mysqlSettings(p, "mysql_install_db", "mariadb-install-db")
	data := mysqlData(p, config)
	if !ok || !need(p, data, makeDirectory, proc.Note{Use: model.UseData, Log: "Fatal error Can't create database directory '{path}'"}) {
		return
	}
	if user := config.Last("user"); user.Value() != "" {
		err := giveTo(p, data.Value(), user.Value(), "")
		repairs := dropUserFlag(p, err)
		if user.Step.File != "" {
			repairs = dropLines(p, "keep the user that the container starts as", user)
		}
		p.Need(err, proc.Note{Step: user.Step, Log: "chown: changing ownership of '{path}': {error}", Repairs: repairs})
	}
	serveMySQL(p, append(config, conf.Setting{Name: "bootstrap"}))
}
