package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// elasticsearch is OpenSearch too. It stands in for the launcher, which is a shell script.
func elasticsearch(p *proc.Process) {
	if !refuseRoot(p, "can not run "+p.Name()+" as root") {
		return
	}
	const denied = "java.nio.file.AccessDeniedException: {path}"
	home := installPrefix(p)
	dir := cmp.Or(p.Getenv("ES_PATH_CONF"), p.Getenv("OPENSEARCH_PATH_CONF"), firstExisting(p, home+"/config"), "/etc/"+p.Name())
	config, ok := reader{parse: conf.YAML, log: denied}.load(p, value(dir+"/"+p.Name()+".yml"))
	if !ok {
		return
	}
	flags, _ := getopt(p, "E= p=")
	config = append(config, variables(p, "", "_")...) // the official images pass on path.data=... and its kin
	for _, flag := range flags.All("E") {
		config = append(config, conf.INI("", flag.Value())...)
	}
	if keystore := dir + "/" + p.Name() + ".keystore"; !p.Exists(keystore) {
		need(p, value(keystore), createBeside, proc.Note{Log: denied})
	}
	directory(p, under(home, config.Last("path.data").Or("data")), model.UseData, denied)
	directory(p, under(home, config.Last("path.logs").Or("logs")), model.UseScratch, denied)
}
