package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func envoy(p *proc.Process) {
	flags, _ := getopt(p, "config-path|c= log-path= log-level|l= mode=")
	config, ok := reader{parse: conf.YAML, log: "unable to read file: {path}"}.load(p, flags.Last("config-path"))
	if !ok || flags.Last("mode").Is("validate") {
		return
	}
	scratchFile(p, flags.Last("log-path"), "unable to open file '{path}': {error}")
	for _, s := range config.All("static_resources.listeners.address.socket_address.port_value", "admin.address.socket_address.port_value") {
		listen(p, s, "cannot bind '0.0.0.0:{port}': {error}")
	}
	for _, s := range config {
		if s.Name == "admin.access_log_path" || strings.HasSuffix(s.Name, "access_log.typed_config.path") {
			scratchFile(p, s, "unable to open file '{path}': {error}")
		}
	}
}
