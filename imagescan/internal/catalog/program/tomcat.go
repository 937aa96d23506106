package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// tomcat starts without its logs and its work directory, and stays up when a
// connector cannot bind.
func tomcat(p *proc.Process) {
	p.Serve()
	properties := systemProperties(p.Args)
	base := properties.Last("catalina.base").Or(properties.Last("catalina.home").Or(".").Value())
	config, ok := reader{
		parse: conf.XML, log: "SEVERE [main] Cannot start server: java.io.FileNotFoundException: {path} ({error})",
	}.load(p, below(base, "conf/server.xml"))
	for _, name := range []string{"catalina.properties", "context.xml", "web.xml", "tomcat-users.xml", "logging.properties", "jaspic-providers.xml"} {
		need(p, below(base, "conf/"+name), openIfThere, proc.Note{
			Log: "java.io.FileNotFoundException: {path} ({error})", Doubt: "Tomcat starts without " + name + ", but its applications may not",
		})
	}
	if !ok {
		return
	}
	config = config.Expand(substitute(bracedVariable, func(name string) (string, bool) {
		return properties.Last(name).Value(), properties.Has(name)
	}))
	for _, port := range config.Inside("Connector").All("port") {
		listen(p, port, "SEVERE [main] Failed to initialize component [Connector[{port}]]: java.net.BindException: {error}")
	}
	host := config.Inside("Host")
	apps := under(base.Value(), host.Last("appBase").Or("webapps"))
	wars, _ := p.Glob(apps.Value() + "/*.war")
	if len(wars) > 0 {
		evidence.Hosted(p, "")
	}
	for _, war := range wars {
		if unpacked := strings.TrimSuffix(war, ".war"); host.Last("unpackWARs").Or("true").On() && !p.Exists(unpacked) {
			need(p, apps, (*proc.Process).CreateIn, proc.Note{
				Log:   "java.io.IOException: Unable to create the directory [" + unpacked + "]",
				Doubt: "Tomcat starts, but cannot unpack " + path.Base(war),
			})
		}
	}
	if pages, _ := p.Glob(apps.Value() + "/*/*.jsp"); len(pages)+len(wars) > 0 {
		later(p, below(base, "work"), model.UseScratch, "The scratchDir you specified: [{path}] is unusable.", "Tomcat starts, but cannot compile a JSP")
	}
}
