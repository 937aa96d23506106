package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	rsyslogPort    = lazy.Regexp(`(?i)^(?:input\(.*\bport="(\d+)"|\$(?:InputTCP|InputPTCP|UDP)ServerRun\s+(\d+))`)
	rsyslogFile    = lazy.Regexp(`(?i)^[\w*,;.!=]+\.[\w*!=]+\s+-?(/[^\s;]+)|"omfile".*\bfile="([^"]+)"`)
	rsyslogInclude = lazy.Regexp(`(?i)^(?:\$IncludeConfig\s+(\S+)|include\(file="([^"]+)")`)
)

// rsyslog stays up when an input or an output fails.
func rsyslog(p *proc.Process) {
	p.Serve()
	flags, _ := getopt(p, "f= i= N= M= o=")
	capture := func(pattern *lazy.Pattern, s conf.Setting) conf.Setting {
		groups := pattern.FindStringSubmatch(s.Step.Text)
		return s.With(cmp.Or(operand(groups, 1), operand(groups, 2)))
	}
	config, ok := reader{
		parse: conf.Lines, additive: true, log: "rsyslogd: could not open config file '{path}': {error}",
		include: func(s conf.Setting) []string { return strings.Fields(capture(rsyslogInclude, s).Value()) },
	}.load(p, flags.Last("f").Or("/etc/rsyslog.conf"))
	if !ok || flags.Has("N") {
		return
	}
	pid := flags.Last("i")
	need(p, unless(pid.Or("/run/rsyslogd.pid"), "NONE"), func(p *proc.Process, name string) error {
		// As process 1 it takes itself to be in a container, and writes no PID file by default.
		err := createBeside(p, name)
		if denial := proc.Cause(err); denial != nil && !pid.Set() && isProcessOne(p, denial.Fault.Steps) {
			return nil
		}
		return err
	}, proc.Note{Use: model.UseScratch, Log: "rsyslogd: error writing pid file (creation stage): {error}"})
	for _, s := range config {
		listen(p, capture(rsyslogPort, s), "rsyslogd: Could not create tcp listener, ignoring port {port}: {error}")
	}
	switchUser(p, config.Last("$PrivDropToUser"), "rsyslogd: could not remove supplemental group IDs: {error}", config.Last("$PrivDropToGroup"))
	for _, s := range config {
		need(p, capture(rsyslogFile, s), touchAll, proc.Note{
			Use: model.UseScratch, Log: "rsyslogd: file '{path}': open error: {error}", Doubt: "rsyslog starts, and loses the messages for this file",
		})
	}
}

// isProcessOne reports whether the steps that led here left no process behind:
// the program is the container's command, or a shell has given way to it.
func isProcessOne(p *proc.Process, steps []model.Step) bool {
	first, last := steps[0], steps[len(steps)-1]
	if len(steps) == 1 {
		return strings.HasPrefix(first.Text, p.Args[0])
	}
	return strings.HasPrefix(last.Text, "exec ") || last.File == "" && strings.HasSuffix(first.Text, last.Text+"'")
}
