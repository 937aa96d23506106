package program

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// prometheusDefault picks between upstream's default, which is relative to the
// working directory, and the one that a Debian package patches in.
func prometheusDefault(p *proc.Process, pkg, upstream, debian string) string {
	if fromDebian(p, pkg) && installPrefix(p) == "/usr" {
		return debian
	}
	return upstream
}

// prometheusServer is what every program of the project does.
func prometheusServer(p *proc.Process, port string) conf.Settings {
	flags, _ := goFlags(p, "config.file= web.listen-address= web.config.file= storage.tsdb.path= storage.agent.path= storage.path= persistence.file=")
	for _, address := range flags.AllOr("web.listen-address", port) {
		listen(p, address, `level=error err="listen tcp :{port}: bind: {reason}"`)
	}
	readable(p, flags.Last("web.config.file"), `level=error err="open {path}: {reason}"`)
	return flags
}

const prometheusConfigDenied = `level=error msg="Error loading config" err="open {path}: {reason}"`

func prometheus(p *proc.Process) {
	flags := prometheusServer(p, "9090")
	readable(p, flags.Last("config.file").Or(prometheusDefault(p, "prometheus", "prometheus.yml", "/etc/prometheus/prometheus.yml")), prometheusConfigDenied)
	data := flags.Last("storage.tsdb.path").Or(prometheusDefault(p, "prometheus", "data", "/var/lib/prometheus/metrics2"))
	if flags.Has("agent") || slices.Contains(p.Args, "--enable-feature=agent") {
		data = flags.Last("storage.agent.path").Or("data-agent")
	}
	if directory(p, data, model.UseData, `level=error msg="Error opening query log file" err="open {path}/queries.active: {reason}"`) {
		ownTree(p, below(data, "wal"), model.UseData, `level=error err="opening storage failed: open {path}: {reason}"`)
	}
}

func alertmanager(p *proc.Process) {
	const pkg = "prometheus-alertmanager"
	flags := prometheusServer(p, "9093")
	readable(p, flags.Last("config.file").Or(prometheusDefault(p, pkg, "alertmanager.yml", "/etc/prometheus/alertmanager.yml")), prometheusConfigDenied)
	data := flags.Last("storage.path").Or(prometheusDefault(p, pkg, "data", "/var/lib/prometheus/alertmanager"))
	if need(p, data, makeDirectory, proc.Note{Use: model.UseData, Log: `level=error msg="Unable to create data directory" err="mkdir {path}: {reason}"`}) {
		later(p, data, model.UseData, `msg="Running maintenance failed" err="open {path}/silences: {reason}"`,
			"Alertmanager starts, but cannot save its silences")
	}
}

func pushgateway(p *proc.Process) {
	flags := prometheusServer(p, "9091")
	file := flags.Last("persistence.file").Or(prometheusDefault(p, "prometheus-pushgateway", "", "/var/lib/prometheus/pushgateway.data"))
	need(p, file, createBeside, proc.Note{
		Use: model.UseData, Log: `level=error msg="error persisting metrics" err="open {path}: {reason}"`,
		Doubt: "the Pushgateway starts, but cannot save its metrics",
	})
}

// exporter is any that is built on the project's toolkit. Their default ports are all above 9000.
func exporter(p *proc.Process) {
	if !matches("*node[-_]exporter", p.Name()) {
		p.Blind(model.BlindProgram, "what "+p.Name()+" collects, and from where, is not known")
	}
	readable(p, prometheusServer(p, "9100").Last("config.file"), prometheusConfigDenied)
}
