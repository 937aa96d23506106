package program

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// nginxBuild holds the paths that are compiled into nginx.
type nginxBuild struct {
	prefix, config, pid, errorLog, accessLog string
	body, temp                               string // temp has %s for a module's name
}

// findNginxBuild tells the builds apart by files that no volume is likely to hide.
func findNginxBuild(p *proc.Process) (build nginxBuild, found bool) {
	build = nginxBuild{"/usr/share/nginx", "/etc/nginx/nginx.conf", "/run/nginx.pid",
		"/var/log/nginx/error.log", "/var/log/nginx/access.log", "/var/lib/nginx/tmp/client_body", "/var/lib/nginx/tmp/%s"}
	switch prefix := installPrefix(p); {
	case p.Exists(prefix + "/conf/nginx.conf"): // from source, OpenResty, Bitnami
		return nginxBuild{prefix, "conf/nginx.conf", "logs/nginx.pid", "logs/error.log", "logs/access.log", "client_body_temp", "%s_temp"}, true
	case fromDebian(p, "nginx-common"):
		build.errorLog, build.body, build.temp = "stderr", "/var/lib/nginx/body", "/var/lib/nginx/%s"
	case p.Exists("/usr/sbin/nginx-debug"): // nginx.org's packages, and so the official images
		build.prefix, build.body, build.temp = "/etc/nginx", "/var/cache/nginx/client_temp", "/var/cache/nginx/%s_temp"
	case p.Exists("/etc/alpine-release") && prefix == "/usr":
		build.prefix, build.pid = "/var/lib/nginx", "/run/nginx/nginx.pid"
	case p.Exists("/etc/redhat-release") && prefix == "/usr":
	default:
		return nginxBuild{prefix: proc.Unknown, config: build.config}, false
	}
	return build, true
}

const nginxOpenFailed = `nginx: [emerg] open() "{path}" failed ({errno}: {error})`

var nginxSyntax = conf.Remembering(conf.Braces)

// nginx does the same for -t as for a start: it makes its directories, opens
// its files and binds its ports.
func nginx(p *proc.Process) {
	flags, _ := getopt(p, "c= p= g= e= s=")
	if flags.Has("s") {
		return
	}
	build, found := findNginxBuild(p)
	if !found {
		defer evidence.Configured(p)
	}
	build.prefix = flags.Last("p").Or(build.prefix).Value()
	file := under(build.prefix, flags.Last("c").Or(build.config))
	config, ok := reader{parse: nginxSyntax, log: nginxOpenFailed, additive: true, include: func(s conf.Setting) []string {
		if s.Name != "include" {
			return nil
		}
		return []string{under(path.Dir(file.Value()), s).Value()}
	}}.load(p, file)
	if !ok {
		return
	}
	config = append(conf.Braces("", flags.Last("g").Value()), config...)
	for _, s := range config.Anywhere("ssl_certificate", "ssl_certificate_key") {
		readable(p, under(path.Dir(file.Value()), s), `nginx: [emerg] cannot load certificate "{path}": {error}`)
	}
	user := config.Last("user").Or("nobody")
	build.makeDirectories(p, config, user.Value())
	build.openLogs(p, config, flags.Last("e").Or(build.errorLog))
	nginxListen(p, config)
	scratchFile(p, under(build.prefix, config.Last("pid").Or(build.pid)), nginxOpenFailed)
	if !flags.Has("t", "T") {
		worker := p.Fork()
		dropRoot(worker, user)
		for _, root := range config.Anywhere("root") {
			servable(worker, under(build.prefix, root))
		}
	}
}

// inherited lists every directive of a name, and the default if some server is left without one.
func inherited(config conf.Settings, name, fallback string) conf.Settings {
	all, http := config.Anywhere(name), config.Inside("http")
	if !http.Has(name) && slices.ContainsFunc(http.All("server"), func(s conf.Setting) bool { return !s.Block.Has(name) }) {
		return append(all, value(fallback))
	}
	return all
}

func (b nginxBuild) makeDirectories(p *proc.Process, config conf.Settings, user string) {
	dirs := inherited(config, "client_body_temp_path", b.body)
	for _, module := range []string{"proxy", "fastcgi", "uwsgi", "scgi"} {
		dirs = append(dirs, inherited(config, module+"_temp_path", strings.Replace(b.temp, "%s", module, 1))...)
		dirs = append(dirs, config.Anywhere(module+"_cache_path")...)
	}
	for _, dir := range dirs {
		dir = under(b.prefix, dir)
		made := need(p, dir, func(p *proc.Process, name string) error {
			if err := p.Mkdir(name, 0o700); !errors.Is(err, proc.ErrExist) {
				return err
			}
			return nil
		}, proc.Note{Use: model.UseScratch, Log: `nginx: [emerg] mkdir() "{path}" failed ({errno}: {error})`})
		switch {
		case made && p.IsRoot():
			need(p, dir, func(p *proc.Process, name string) error {
				if entry, err := p.Stat(name); err == nil && p.Accounts().UserName(entry.UID) == user {
					return nil
				}
				return giveTo(p, name, user, "")
			}, proc.Note{Log: `nginx: [emerg] chown("{path}") failed ({errno}: {error})`})
		case made:
			need(p, dir, (*proc.Process).CreateIn, proc.Note{
				Use: model.UseScratch, Log: `[crit] open() "{path}/0000000001" failed ({errno}: {error})`,
				Doubt: "nginx starts, and fails the first request that is too large for its buffers",
			})
		}
	}
}

func (b nginxBuild) openLogs(p *proc.Process, config conf.Settings, errorLog conf.Setting) {
	logs := append(config.Anywhere("error_log"), inherited(config, "access_log", b.accessLog)...)
	if !config.Has("error_log") {
		logs = append(logs, errorLog)
	}
	for _, log := range logs {
		// A name with a variable is opened for each request, and a colon marks syslog: or memory:.
		if !strings.ContainsAny(log.Value(), "$:") {
			scratchFile(p, under(b.prefix, unless(log, "off", "stderr")), nginxOpenFailed)
		}
	}
}

func nginxListen(p *proc.Process, config conf.Settings) {
	const log = "nginx: [emerg] bind() to {address} failed ({errno}: {error})"
	for _, server := range config.Inside("http", "stream", "mail").All("server") {
		if !server.Block.Has("listen") && p.IsRoot() {
			listenOrSocket(p, server.With("0.0.0.0:80"), log)
		}
		for _, s := range server.Block.All("listen") {
			switch address := s.Value(); {
			case isNumber(address):
				s = s.With("0.0.0.0:" + address)
			case proc.Known(address) && (!strings.Contains(address, ":") || strings.HasSuffix(address, "]")):
				s = s.With(address + ":80")
			}
			listenOrSocket(p, s, log)
		}
	}
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}
