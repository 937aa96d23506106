package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func zookeeper(p *proc.Process) {
	_, operands := goFlags(p, "")
	config := conf.Settings{{Name: "clientPort", Args: operands}, {Name: "dataDir", Args: []string{operand(operands, 1)}}}
	if len(operands) == 1 {
		var ok bool
		if config, ok = (reader{parse: conf.Properties, log: "Invalid config, exiting abnormally"}).load(p, value(operands[0])); !ok {
			return
		}
	}
	for _, name := range []string{"dataDir", "dataLogDir"} {
		ownTree(p, below(config.Last(name), "version-2"), model.UseData, "Unable to access datadir, exiting abnormally")
	}
	listen(p, config.Last("clientPort"), "java.net.BindException: {error}")
}
