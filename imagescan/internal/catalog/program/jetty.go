package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func jetty(p *proc.Process) {
	args, _ := goFlags(p, "")
	properties := slices.Concat(systemProperties(p.Args), args)
	for _, arg := range p.Args[1:] {
		if name, text, ok := strings.Cut(arg, "="); ok {
			properties = append(properties, conf.Setting{Name: name, Args: []string{text}})
		}
	}
	base := properties.Last("jetty.base").Or(".").Value()
	files, _ := p.Glob(base + "/start.d/*.ini")
	config, ok := reader{parse: conf.INI, log: "java.nio.file.AccessDeniedException: {path}"}.loadAny(p, append([]string{base + "/start.ini"}, files...)...)
	if !ok {
		return
	}
	config = append(config, properties...)
	listen(p, config.Last("jetty.http.port", "jetty.port").Or("8080"), "java.io.IOException: Failed to bind to 0.0.0.0/0.0.0.0:{port}")
	if wars, _ := p.Glob(base + "/webapps/*.war"); len(wars) > 0 {
		work := cmp.Or(firstExisting(p, base+"/work"), config.Last("java.io.tmpdir").Or("/tmp").Value())
		need(p, value(work), (*proc.Process).CreateIn, proc.Note{
			Use: model.UseScratch, Log: "Failed startup of context: Parent for temp dir not configured correctly: writeable=false",
			Doubt: "Jetty starts, but cannot unpack " + path.Base(wars[0]),
		})
	}
}
