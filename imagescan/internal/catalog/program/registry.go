package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func registry(p *proc.Process) {
	_, operands := goFlags(p, "")
	if operand(operands, 0) != "serve" {
		evidence.General(p) // the name is a common one
		return
	}
	file := cmp.Or(operand(operands, 1), p.Getenv("REGISTRY_CONFIGURATION_PATH"))
	config, ok := reader{parse: conf.YAML, log: "configuration error: open {path}: {reason}"}.load(p, value(file))
	if !ok {
		return
	}
	config = append(config, variables(p, "REGISTRY_", ".")...)
	listen(p, config.Last("http.addr").Or(":5000"), "listen tcp :{port}: bind: {reason}")
	readable(p, config.Last("http.tls.key"), "open {path}: {reason}")
	if config.Last("storage").Or("filesystem").Is("filesystem") {
		later(p, config.Last("storage.filesystem.rootdirectory"), model.UseData,
			`err.detail="filesystem: mkdir {path}/docker: {reason}"`, "the registry starts, but every push fails")
	}
}
