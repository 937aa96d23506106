package program

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func grafana(p *proc.Process) {
	flags, operands := goFlags(p, "config= homepath= pidfile= packaging=")
	home := flags.Last("homepath").Or(".").Value()
	config, ok := reader{parse: conf.Dotted, log: "failed to parse {path}: {reason}"}.load(p, flags.Last("config").Or(firstExisting(p, home+"/conf/custom.ini")))
	if !ok {
		return
	}
	var defaults conf.Settings
	for _, word := range operands {
		if pair, ok := strings.CutPrefix(word, "cfg:default."); ok {
			defaults = append(defaults, conf.INI("", pair)...)
		}
	}
	config = slices.Concat(defaults, config.Rename(strings.NewReplacer("_", ".").Replace), variables(p, "GF_", "."))
	directory(p, under(home, config.Last("paths.data").Or("data")), model.UseData, "failed to connect to database: {path}: {reason}")
	if strings.Contains(config.Last("log.mode").Or("console file").Value(), "file") {
		directory(p, under(home, config.Last("paths.logs").Or("data/log")), model.UseScratch, "Failed to create directory {path}: {reason}")
	}
	listen(p, config.Last("server.http.port").Or("3000"), "failed to open listener on address 0.0.0.0:{port}: bind: {reason}")
}
