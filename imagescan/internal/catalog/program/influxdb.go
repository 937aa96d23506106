package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func influxdb(p *proc.Process) {
	flags, _ := goFlags(p, "config= pidfile= bolt-path= engine-path= http-bind-address=")
	file := flags.Last("config").Or(cmp.Or(p.Getenv("INFLUXDB_CONFIG_PATH"), firstExisting(p, inHome(p, ".influxdb/influxdb.conf"), "/etc/influxdb/influxdb.conf")))
	if file.Value() == "" {
		// Version 2 has no such file, and other defaults.
		p.Serve()
		evidence.General(p)
		return
	}
	config, ok := reader{parse: conf.Dotted, log: "run: parse config: open {path}: {reason}"}.load(p, file)
	if !ok {
		return
	}
	config = append(config.Rename(strings.NewReplacer("-", ".").Replace), variables(p, "INFLUXDB_", ".")...)
	need(p, flags.Last("pidfile"), touchAll, proc.Note{Use: model.UseScratch, Log: "run: write pid file: open {path}: {reason}"})
	store := func(setting, fallback string) (conf.Setting, model.Use) {
		if dir := config.Last(setting); dir.Set() {
			return dir, model.UseData
		}
		return value(inHome(p, ".influxdb/"+fallback)), model.UseHome
	}
	const denied = "run: create server: mkdir all: mkdir {path}: {reason}"
	meta, use := store("meta.dir", "meta")
	ownTree(p, meta, use, denied)
	data, use := store("data.dir", "data")
	need(p, data, makeDirectory, proc.Note{Use: use, Log: denied})
	for _, shards := range [][2]string{{"data.dir", "data"}, {"data.wal.dir", "wal"}} {
		dir, use := store(shards[0], shards[1])
		later(p, dir, use, `msg="failed to store statistics" error="mkdir {path}: {reason}"`, "InfluxDB starts, but every write fails")
	}
	listen(p, config.Last("http.bind.address").Or(":8086"), "run: open server: open service: listen tcp :{port}: bind: {reason}")
}
