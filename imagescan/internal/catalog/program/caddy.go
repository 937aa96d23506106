package program

import (
	"cmp"
	"net"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var caddyVariable = lazy.Regexp(`\{\$(\w+)(?::([^}]*))?\}`)

const caddyBindFailed = "Error: loading initial config: listening on :{port}: listen tcp :{port}: bind: {reason}"

func caddy(p *proc.Process) {
	flags, operands := goFlags(p, "config|c= adapter= pidfile= envfile= listen|l= from|f= to|t= domain|d= root|r=")
	switch operand(operands, 0) {
	case "run", "start":
		caddyRun(p, flags.Last("config").Or(firstExisting(p, "Caddyfile")))
	case "file-server":
		listen(p, flags.Last("listen").Or(":80"), caddyBindFailed)
	case "reverse-proxy":
		caddySite(p, flags.Last("from").Or("localhost"), nil)
	case "respond":
		listen(p, flags.Last("listen"), caddyBindFailed)
	}
}

func caddyRun(p *proc.Process, file conf.Setting) {
	p.Serve()
	r := reader{log: "Error: reading config file: open {path}: {reason}", include: includes("import"), additive: true}
	r.parse = func(file, text string) conf.Settings {
		return conf.LineBraces(file, substitute(caddyVariable, p.LookupEnv)(text))
	}
	isJSON := path.Ext(file.Value()) == ".json"
	if isJSON {
		r.parse = conf.YAML
	}
	config, ok := r.load(p, file)
	if !ok {
		return
	}
	global := config.Inside("{")
	sites := config.Where(func(s conf.Setting) bool {
		return s.Name != "{" && s.Name != "import" && !strings.HasPrefix(s.Name, "(")
	})
	if !isJSON && len(sites) > 1 && len(sites[0].Block) == 0 { // one site, without braces
		sites[0].Block, sites = sites[1:], sites[:1]
	}
	for _, site := range sites {
		if !isJSON {
			for address := range strings.FieldsSeq(strings.ReplaceAll(site.Name+" "+strings.Join(site.Args, " "), ",", " ")) {
				caddySite(p, site.With(address), global)
			}
		} else if strings.HasSuffix(site.Name, ".listen") {
			listen(p, site, caddyBindFailed)
		}
	}
	for _, s := range config.Anywhere("output") {
		if s.Is("file") {
			need(p, s.With(s.Arg(1)), touchAll, proc.Note{
				Use: model.UseScratch, Log: "opening log writer: open {path}: {reason}",
				Doubt: "older releases of Caddy start all the same, and lose the log",
			})
		}
	}
}

// caddySite mirrors automatic HTTPS: a site with a name gets TLS, a certificate,
// and a redirect from the HTTP port.
func caddySite(p *proc.Process, site conf.Setting, global conf.Settings) {
	scheme, address, hasScheme := strings.Cut(site.Value(), "://")
	if !hasScheme {
		scheme, address = "", scheme
	}
	address, _, _ = strings.Cut(address, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	if !proc.Known(address) && port == "" {
		p.Blind(model.BlindValue, "the address of a site of Caddy's is not known")
		return
	}
	httpPort := global.Last("http_port").Or("80").Value()
	if scheme == "http" || port == httpPort || host == "" && scheme == "" {
		listen(p, site.With(cmp.Or(port, httpPort)), caddyBindFailed)
		return
	}
	listen(p, site.With(cmp.Or(port, global.Last("https_port").Or("443").Value())), caddyBindFailed)
	automatic, tls := global.Last("auto_https"), site.Block.Last("tls")
	if !automatic.Is("off", "disable_redirects") {
		listen(p, site.With(httpPort), caddyBindFailed)
	}
	const log = "Error: loading initial config: saving root certificate: mkdir {path}: {reason}"
	storage, use := caddyStorage(p, global)
	switch {
	case len(tls.Args) == 2:
		readable(p, tls.With(tls.Arg(1)), "Error: loading initial config: loading certificates: open {path}: {reason}")
	case automatic.Is("off", "disable_certs"):
	case tls.Is("internal") || global.Has("local_certs") || host == "localhost" || net.ParseIP(host) != nil:
		directory(p, site.With(storage), use, log)
	default:
		later(p, site.With(storage), use, "could not get certificate: mkdir {path}: {reason}", "Caddy starts, but cannot keep a certificate for "+host)
	}
}

func caddyStorage(p *proc.Process, global conf.Settings) (string, model.Use) {
	if storage := global.Last("storage"); storage.Set() {
		return cmp.Or(storage.Arg(1), storage.Block.Last("root").Value()), model.UseData
	}
	if data := p.Getenv("XDG_DATA_HOME"); data != "" {
		return data + "/caddy", model.UseData
	}
	return inHome(p, ".local/share/caddy"), model.UseHome
}
