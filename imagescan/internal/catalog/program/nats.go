package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var natsEntry = lazy.Regexp(`(?:^|[\s{,])"?(\w+)"?(?:\s*[:=]\s*|\s+|\b)("[^"]*"|'[^']*'|[^\s{},#]*)`)

func nats(p *proc.Process) {
	flags, _ := goFlags(p, "config|c= port|p= http_port|m= store_dir|sd= log_file|log|l= pid_file|pid|P= jetstream|js addr|a= name|n=")
	config, ok := reader{parse: natsSettings, include: includes("include"), log: "nats-server: open {path}: {reason}"}.load(p, flags.Last("config"))
	if !ok {
		return
	}
	config = append(config.Expand(substitute(natsVariable, p.LookupEnv)), flags...)
	scratchFile(p, config.Last("log_file", "logfile"), "error opening file: open {path}: {reason}")
	scratchFile(p, config.Last("pid_file", "pidfile"), "[FTL] Could not write pidfile: open {path}: {reason}")
	if jetstream := config.Last("jetstream"); jetstream.Set() && !jetstream.Is("false", "disabled", "off") {
		ownTree(p, below(config.Last("store_dir", "storedir").Or(p.TempDir()+"/nats"), "jetstream"), model.UseData,
			"[FTL] Can't start JetStream: could not create storage directory - mkdir {path}: {reason}")
	}
	ports := flags.All("port", "http_port")
	if !flags.Has("port") {
		ports = append(config.AllOr("port", "4222"), config.All("listen", "http_port")...)
	}
	for _, s := range ports {
		listen(p, s, "[FTL] Error listening on port: listen tcp 0.0.0.0:{port}: bind: {reason}")
	}
}

var natsVariable = lazy.Regexp(`^\$(\w+)$`)

// natsSettings reads every key, at whatever depth: those that matter here are distinct.
func natsSettings(file, text string) (settings conf.Settings) {
	for _, line := range conf.Lines(file, text) {
		entries, _, _ := strings.Cut(line.Step.Text, "#")
		if strings.HasPrefix(entries, "//") {
			continue
		}
		for _, match := range natsEntry.FindAllStringSubmatch(entries, -1) {
			settings = append(settings, conf.Setting{Name: match[1], Args: []string{strings.Trim(match[2], `"'`)}, Step: line.Step})
		}
	}
	return settings
}
