package program

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// traefik takes its static configuration from the first of a file, flags and variables that has any.
func traefik(p *proc.Process) {
	config, _ := goFlags(p, "configFile= configfile=")
	file := config.Last("configFile").Or(firstExisting(p,
		"/etc/traefik/traefik.toml", "/etc/traefik/traefik.yaml", "/etc/traefik/traefik.yml", "traefik.toml", "traefik.yaml", "traefik.yml"))
	if file.Value() != "" {
		var ok bool
		if config, ok = (reader{parse: yamlOrTOML, log: "command traefik error: open {path}: {reason}"}).load(p, file); !ok {
			return
		}
	} else if len(config) == 0 {
		config = variables(p, "TRAEFIK_", ".")
	}
	named := func(pattern string) conf.Settings {
		return config.Where(func(s conf.Setting) bool { return matches(pattern, strings.ToLower(s.Name)) })
	}
	addresses := named("entrypoints.*.address")
	if len(addresses) == 0 {
		addresses = conf.Settings{value(":80")}
	}
	for _, s := range addresses {
		address, _, _ := strings.Cut(s.Value(), "/")
		listen(p, s.With(address), "error opening listener: listen tcp :{port}: bind: {reason}")
	}
	for _, s := range named("certificatesresolvers.*.acme.storage") {
		need(p, s, (*proc.Process).Touch, proc.Note{Use: model.UseData, Log: "unable to get ACME account: open {path}: {reason}"})
	}
}

func yamlOrTOML(file, text string) conf.Settings {
	if path.Ext(file) == ".toml" {
		return conf.Dotted(file, text)
	}
	return conf.YAML(file, text)
}
