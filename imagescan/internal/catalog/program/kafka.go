package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func kafka(p *proc.Process) {
	flags, operands := goFlags(p, "override=")
	config, ok := reader{parse: conf.Properties, log: "java.nio.file.AccessDeniedException: {path}"}.load(p, value(operand(operands, 0)))
	if !ok {
		return
	}
	for _, flag := range flags.All("override") {
		config = append(config, conf.INI("", flag.Value())...)
	}
	dirs := config.Last("log.dirs").Or(config.Last("log.dir").Or("/tmp/kafka-logs").Value())
	for dir := range strings.SplitSeq(dirs.Value(), ",") {
		directory(p, dirs.With(strings.TrimSpace(dir)), model.UseData, "java.nio.file.AccessDeniedException: {path}")
	}
}
