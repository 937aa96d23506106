package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// findFPMConfig returns php-fpm's compiled-in configuration file, and the
// directories that relative includes and relative state files are under.
func findFPMConfig(p *proc.Process) (file, prefix, state string) {
	prefix = installPrefix(p)
	version := strings.TrimPrefix(path.Base(cmp.Or(p.Exe.Path, p.Name())), "php-fpm")
	file = firstExisting(p,
		"/etc/php/"+version+"/fpm/php-fpm.conf", // Debian
		"/etc/php"+version+"/php-fpm.conf",      // Alpine
		prefix+"/etc/php-fpm.conf",              // from source, the official image, Bitnami
		"/etc/php-fpm.conf",
	)
	if prefix == "/usr" {
		return file, prefix, "/var"
	}
	return file, prefix, prefix + "/var"
}

func phpFPM(p *proc.Process) {
	flags, _ := getopt(p, "fpm-config|y= pid|g= prefix|p= c= d= test|t")
	file, prefix, state := findFPMConfig(p)
	if s := flags.Last("prefix"); s.Set() {
		prefix, state = s.Value(), s.Value()
	}
	config, ok := reader{parse: conf.INI, log: "ERROR: failed to open configuration file '{path}': {error} ({errno})", include: func(s conf.Setting) []string {
		if s.Name != "include" {
			return nil
		}
		return []string{under(prefix, s).Value()}
	}}.load(p, flags.Last("fpm-config").Or(cmp.Or(file, proc.Unknown)))
	if !ok {
		return
	}
	config = config.Expand(substitute(bracedVariable, p.LookupEnv))
	global, defaultLog := append(config.In("", "global"), flags...), "log/php-fpm.log"
	if dir := path.Dir(file); p.Exists("/etc/alpine-release") && prefix == "/usr" {
		defaultLog = "log/" + path.Base(dir) + "/error.log"
	}
	scratchFile(p, under(state, unless(global.Last("error_log").Or(defaultLog), "syslog")), "ERROR: failed to open error_log ({path}): {error} ({errno})")
	if flags.Has("test") {
		return
	}
	for _, name := range config.Sections() {
		if !value(name).Is("", "global") {
			fpmPool(p, name, prefix, config.In(name).Expand(strings.NewReplacer("$pool", name).Replace))
		}
	}
	scratchFile(p, under(state, global.Last("pid")), "ERROR: Unable to create the PID file ({path}).: {error} ({errno})")
	evidence.Hosted(p, config.Last("user").Value(), "/var/www")
}

func fpmPool(p *proc.Process, name, prefix string, pool conf.Settings) {
	scratchFile(p, under(prefix, pool.Last("access.log")), "ERROR: failed to open access log ({path}): {error} ({errno})")
	if timeout := pool.Last("request_slowlog_timeout"); timeout.Set() && !timeout.Is("0", "0s") {
		scratchFile(p, under(prefix, pool.Last("slowlog")), "ERROR: Unable to create or open slowlog({path}): {error} ({errno})")
	}
	address := pool.Last("listen")
	if strings.Contains(address.Value(), "/") {
		address = under(prefix, address)
	}
	listenOrSocket(p, address, "ERROR: unable to bind listening socket for address '{address}': {error} ({errno})")
	owners := pool.All("listen.owner", "listen.group")
	if path.IsAbs(address.Value()) && len(owners) > 0 && !pool.Has("listen.acl_users", "listen.acl_groups") {
		need(p, owners[0].With(address.Value()), func(p *proc.Process, socket string) error {
			return giveTo(p, socket, owners.Last("listen.owner").Value(), owners.Last("listen.group").Value())
		}, proc.Note{
			Log:     "ERROR: [pool " + name + "] failed to chown() the socket '{path}': {error} ({errno})",
			Repairs: dropLines(p, "leave the socket to the user that the container starts as", owners...),
		})
	}
	dropRoot(p.Fork(), pool.Last("user"))
}

func php(p *proc.Process) {
	flags, operands := conf.Flags{Known: "server|S= docroot|t= file|f= run|r= d= c=", Ordered: true}.Parse(p.Args[1:])
	server := flags.Last("server")
	listen(p, server, "Failed to listen on "+server.Value()+" (reason: {error})")
	file := flags.Last("file").Or(operand(operands, 0))
	readable(p, file, "Could not open input file: {path}")
	switch {
	case flags.Has("run"):
		application(p, operands, func(p *proc.Process) { evidence.InlinePHP(p, flags.Last("run").Value()) })
	case server.Set() || !p.Exists(file.Value()):
		application(p, operands, evidence.General)
	default:
		application(p, operands, func(p *proc.Process) { evidence.PHP(p, file.Value()) })
	}
}
