package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// etcd ignores flags and variables when it is given a file.
func etcd(p *proc.Process) {
	flags, _ := goFlags(p, "data-dir= wal-dir= name= config-file= listen-client-urls= listen-peer-urls= key-file= peer-key-file=")
	config := append(variables(p, "ETCD_", "-"), flags...)
	if file := config.Last("config-file"); file.Set() {
		var ok bool
		if config, ok = (reader{parse: conf.YAML, log: "error verifying flags, open {path}: {reason}"}).load(p, file); !ok {
			return
		}
	}
	data := config.Last("data-dir")
	if data.Value() == "" {
		data = value(config.Last("name").Or("default").Value() + ".etcd")
	}
	const denied = "cannot access data directory: {path}: {reason}"
	if directory(p, data, model.UseData, denied) {
		ownTree(p, below(data, "member"), model.UseData, denied)
	}
	directory(p, config.Last("wal-dir"), model.UseData, denied)
	for _, key := range config.All("key-file", "peer-key-file") {
		readable(p, key, "open {path}: {reason}")
	}
	for _, urls := range []conf.Setting{config.Last("listen-client-urls").Or(":2379"), config.Last("listen-peer-urls")} {
		for url := range strings.SplitSeq(urls.Value(), ",") {
			listen(p, urls.With(url), "listen tcp :{port}: bind: {reason}")
		}
	}
}
