package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

// lighttpd writes its PID file and binds as root, and opens its logs after it has dropped root.
func lighttpd(p *proc.Process) {
	flags, _ := getopt(p, "f= m= i=")
	variables := lighttpdVariables{p, map[string]string{}}
	config, ok := reader{
		parse: conf.Lines, visit: variables.visit, include: includes("include"),
		log: "(configfile.c) opening configfile {path} failed: {error}",
	}.load(p, flags.Last("f"))
	if !ok || flags.Has("t", "p") {
		return
	}
	scratchFile(p, config.Last("server.pid-file"), "(server.c) opening pid-file failed: {path}: {error}")
	address := config.Last("server.bind")
	if !path.IsAbs(address.Value()) {
		address = config.Last("server.port").Or("80")
	}
	for _, s := range append(config.All("$SERVER[socket]"), address) {
		listenOrSocket(p, s, "(network.c) bind() {address}: {error}")
	}
	for _, s := range config.All("ssl.pemfile", "ssl.privkey") {
		readable(p, s, "(mod_openssl.c) SSL: cannot read {path}: {error}")
	}
	dropRoot(p, config.Last("server.username"))
	for _, s := range append(config.All("accesslog.filename"), config.Last("server.errorlog"), config.Last("server.breakagelog")) {
		if !strings.HasPrefix(s.Value(), "|") {
			scratchFile(p, s, "(configfile.c) opening log '{path}' failed: {error}")
		}
	}
}

type lighttpdVariables struct {
	p      *proc.Process
	values map[string]string
}

var (
	lighttpdAssignment = lazy.Regexp(`^(\$SERVER\["socket"\]|[\w.-]+)\s*(?:==|:=|=|\s)\s*((?:"[^"]*"|[\w.]+|[\s+])+)`)
	lighttpdTerm       = lazy.Regexp(`"[^"]*"|[\w.]+`)
)

// visit works out a value, which is strings, numbers and variables joined with "+".
func (v lighttpdVariables) visit(s *conf.Setting) bool {
	match := lighttpdAssignment.FindStringSubmatch(s.Step.Text)
	if match == nil {
		return !known(*s)
	}
	var text strings.Builder
	for _, term := range lighttpdTerm.FindAllString(match[2], -1) {
		switch name, fromEnv := strings.CutPrefix(term, "env."); {
		case term[0] == '"' || isNumber(term):
			text.WriteString(strings.Trim(term, `"`))
		case fromEnv:
			text.WriteString(cmp.Or(v.p.Getenv(name), proc.Unknown))
		default:
			text.WriteString(cmp.Or(v.values[term], v.values["var."+term], proc.Unknown))
		}
	}
	s.Name, s.Args = strings.ReplaceAll(match[1], `"`, ""), []string{proc.Clip(text.String())}
	v.values[s.Name] = s.Value()
	return true
}
