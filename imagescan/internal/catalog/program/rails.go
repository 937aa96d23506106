package program

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// railsWithPIDFile matches the lock file of a Rails that writes a PID file in every environment.
var railsWithPIDFile = lazy.Regexp(`(?m)^    railties \(([3-6]\.|7\.0)`)

func rails(p *proc.Process) {
	flags, operands := getopt(p, "port|p= binding|b= pid|P= environment|e= using|u= config|c=")
	if command := operand(operands, 0); command == "server" || command == "s" {
		const log = "{error} @ dir_s_mkdir - {path} (Errno::EACCES)"
		for _, dir := range []string{"tmp/cache", "tmp/pids", "tmp/sockets"} {
			need(p, value(dir), makeDirectory, proc.Note{Use: model.UseScratch, Log: log})
		}
		file := flags.Last("pid").Or(p.Getenv("PIDFILE"))
		lock, _ := p.ReadFile("Gemfile.lock") // without it the version is not known
		if flags.Last("environment").Or(cmp.Or(p.Getenv("RAILS_ENV"), p.Getenv("RACK_ENV"), "development")).Is("development") || railsWithPIDFile.MatchString(lock) {
			file = file.With(cmp.Or(file.Value(), "tmp/pids/server.pid"))
		}
		scratchFile(p, file, "{error} @ rb_sysopen - {path} (Errno::EACCES)")
		listen(p, flags.Last("port").Or(cmp.Or(p.Getenv("PORT"), "3000")), "{error} - bind(2) for port {port} (Errno::EACCES)")
		bufferedRequests(p)
	}
	application(p, nil, evidence.General)
}
