package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// mosquitto drops root before it opens anything. It does without its log file.
func mosquitto(p *proc.Process) {
	flags, _ := getopt(p, "config-file|c= port|p=")
	config, ok := reader{parse: conf.Lines, log: "Error: Unable to open config file {path}.", include: func(s conf.Setting) []string {
		if s.Name != "include_dir" {
			return nil
		}
		return []string{s.Value() + "/*.conf"}
	}}.load(p, flags.Last("config-file"))
	if !ok {
		return
	}
	p.Serve()
	dropRoot(p, config.Last("user").Or("mosquitto"))
	scratchFile(p, config.Last("pid_file"), "Error: Unable to write pid file.")
	for _, s := range config.All("password_file", "acl_file", "keyfile", "certfile") {
		readable(p, s, `Error: Unable to open "{path}".`)
	}
	for _, s := range append(config, flags...).All("listener", "port") {
		listen(p, s, "Error: {error}")
	}
	if persistence := config.Last("persistence"); persistence.On() {
		need(p, config.Last("persistence_location").Or("."), (*proc.Process).CreateIn, proc.Note{
			Use: model.UseData, Log: "Error saving in-memory database, unable to open {path}/mosquitto.db.new for writing.",
			Doubt: "Mosquitto starts, but cannot save its database",
		})
	}
}
