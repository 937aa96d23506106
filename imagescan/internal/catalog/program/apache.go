package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// apacheBuild holds the paths that are compiled into Apache httpd.
type apacheBuild struct{ root, config, pid string }

func findApacheBuild(p *proc.Process) apacheBuild {
	for _, build := range []apacheBuild{
		{installPrefix(p), "conf/httpd.conf", "logs/httpd.pid"}, // from source, the official image, Bitnami
		{"/etc/apache2", "apache2.conf", "/run/apache2.pid"},    // Debian
		{"/etc/httpd", "conf/httpd.conf", "/run/httpd/httpd.pid"},
		{"/etc/apache2", "httpd.conf", "/run/apache2/httpd.pid"}, // Alpine
	} {
		if p.Exists(build.root + "/" + build.config) {
			return build
		}
	}
	return apacheBuild{root: proc.Unknown}
}

// httpd tells Apache from the applet of BusyBox, which may be a hard link or a copy.
func httpd(p *proc.Process) {
	if p.IsBusyBox() {
		busyboxHTTPD(p)
	} else {
		apache(p)
	}
}

var apacheSyntax = conf.Remembering(conf.Tagged)

func apache(p *proc.Process) {
	flags, _ := getopt(p, "D= d= f= C= c= k= e= E=")
	if flags.Last("k").Is("stop", "graceful-stop") {
		return
	}
	build := findApacheBuild(p)
	state := apacheState{p: p, root: flags.Last("d").Or(build.root).Value(), defined: map[string]string{}, modules: map[string]bool{}}
	for _, s := range flags.All("D") {
		state.defined[s.Value()] = ""
	}
	file := under(state.root, flags.Last("f").Or(cmp.Or(build.config, proc.Unknown)))
	config, ok := reader{
		parse: apacheSyntax, visit: state.visit, include: state.include, additive: true,
		log: p.Name() + ": Could not open configuration file {path}: {error}",
	}.load(p, file)
	if !ok || flags.Has("t", "S", "M") {
		return
	}
	config = slices.Concat(apacheDirectives(flags.All("C")), config, apacheDirectives(flags.All("c"))).Flat()
	for _, s := range config.All("Listen") {
		listen(p, s, "({errno}){error}: AH00072: make_sock: could not bind to address 0.0.0.0:{port}")
	}
	for _, s := range config.All("SSLCertificateFile", "SSLCertificateKeyFile") {
		readable(p, under(state.root, s), "AH00526: "+s.Name+": file '{path}' does not exist or is empty")
	}
	state.openLogs(config)
	pid := config.Last("PidFile").Or(build.pid)
	if run := config.Last("DefaultRuntimeDir"); run.Set() && !config.Has("PidFile") && !path.IsAbs(build.pid) {
		pid = below(run, "httpd.pid")
	}
	replacedFile(p, under(state.root, pid), "({errno}){error}: AH00099: could not create {path}")
	for _, s := range config.All("Mutex") {
		if _, dir, ok := strings.Cut(s.Value(), ":"); ok {
			need(p, under(state.root, s.With(dir)), (*proc.Process).CreateIn,
				proc.Note{Use: model.UseScratch, Log: "({errno}){error}: AH00023: Couldn't create the mutex in {path}"})
		}
	}
	worker := p.Fork()
	dropRoot(worker, config.Last("User"))
	for _, root := range config.All("DocumentRoot") {
		servable(worker, under(state.root, root))
	}
	if slices.ContainsFunc(config.All("LoadModule"), func(s conf.Setting) bool {
		return matches("php* wsgi perl passenger cgi cgid fcgid", moduleName(s.Value()))
	}) {
		var roots []string
		for _, root := range config.All("DocumentRoot") { // a framework keeps its state beside the public directory
			roots = append(roots, strings.TrimSuffix(strings.TrimSuffix(path.Clean(under(state.root, root).Value()), "/public"), "/web"))
		}
		evidence.Hosted(p, config.Last("User").Value(), roots...)
	}
}

func apacheDirectives(flags conf.Settings) (directives conf.Settings) {
	for _, flag := range flags {
		directives = append(directives, conf.Lines("", flag.Value())...)
	}
	return directives
}

// apacheState is what earlier directives have settled for later ones.
type apacheState struct {
	p       *proc.Process
	root    string
	defined map[string]string
	modules map[string]bool
}

func (a *apacheState) visit(s *conf.Setting) bool {
	s.Args = conf.Settings{{Args: s.Args}}.Expand(substitute(bracedVariable, a.lookUp))[0].Args
	name, negated := strings.CutPrefix(s.Value(), "!")
	switch strings.ToLower(s.Name) {
	case "serverroot":
		a.root = s.Value()
	case "define":
		a.defined[s.Value()] = s.Arg(1)
	case "loadmodule":
		a.modules[moduleName(s.Value())] = true
	case "ifdefine":
		_, defined := a.defined[name]
		return defined != negated
	case "ifmodule":
		// These are linked into the server in the usual builds.
		linked := value(moduleName(name)).Is("core", "so", "http", "unixd", "log_config", "logio", "version", "watchdog")
		return (linked || a.modules[moduleName(name)]) != negated
	case "iffile":
		return a.p.Exists(under(a.root, value(name)).Value()) != negated
	case "macro":
		return false
	}
	return true
}

// moduleName gives "ssl" for both ssl_module and mod_ssl.c.
func moduleName(name string) string {
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(name, "_module"), ".c"), "mod_")
}

func (a *apacheState) lookUp(name string) (string, bool) {
	if text := a.defined[name]; text != "" {
		return text, true
	}
	return a.p.LookupEnv(name)
}

func (a *apacheState) include(s conf.Setting) []string {
	if value(s.Name).Is("Include", "IncludeOptional") {
		return []string{under(a.root, s).Value()}
	}
	return nil
}

func (a *apacheState) openLogs(config conf.Settings) {
	// The main server and each virtual host have one error log: the last that is named.
	var logs conf.Settings
	inHost := map[model.Step]bool{}
	for _, host := range config.All("VirtualHost") {
		logs = append(logs, host.Block.Flat().Last("ErrorLog"))
		for _, s := range host.Block.Flat() {
			inHost[s.Step] = true
		}
	}
	mainLog := config.Where(func(s conf.Setting) bool { return !inHost[s.Step] }).Last("ErrorLog")
	for _, s := range slices.Concat(conf.Settings{mainLog}, logs, config.All("CustomLog", "TransferLog", "GlobalLog")) {
		log := "({errno}){error}: AH00649: could not open transfer log file {path}."
		if strings.EqualFold(s.Name, "ErrorLog") {
			log = "({errno}){error}: AH00091: " + a.p.Name() + ": could not open error log file {path}."
		}
		if !strings.HasPrefix(s.Value(), "|") && !strings.HasPrefix(s.Value(), "syslog") {
			scratchFile(a.p, under(a.root, s), log)
		}
	}
}
