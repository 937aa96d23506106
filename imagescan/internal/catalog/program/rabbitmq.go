package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// isRabbitMQ leaves out the wrapper in /usr/sbin, which checks who runs it.
func isRabbitMQ(exe proc.Executable) bool {
	return path.Base(exe.Path) == exe.Name && path.Dir(exe.Path) != "/usr/sbin"
}

// rabbitmq stands in for the script that starts the Erlang machine.
func rabbitmq(p *proc.Process) {
	p.Serve()
	file := cmp.Or(p.Getenv("RABBITMQ_CONF_ENV_FILE"), firstExisting(p, installPrefix(p)+"/etc/rabbitmq/rabbitmq-env.conf"), "/etc/rabbitmq/rabbitmq-env.conf")
	config, ok := reader{parse: conf.INI}.loadAny(p, file)
	if !ok {
		return
	}
	config = config.Rename(func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "export "), "RABBITMQ_") })
	config = append(config, variables(p, "RABBITMQ_", "_")...).Expand(func(text string) string {
		if strings.Contains(text, "$") {
			return proc.Unknown
		}
		return text
	})
	if !config.Has("ERLANG_COOKIE") {
		erlangCookie(p)
	}
	// The generic build keeps its state below its own directory. The official image undoes that.
	root := ""
	if p.Exists(installPrefix(p) + "/var/lib/rabbitmq") {
		root = installPrefix(p)
	}
	data := config.Last("MNESIA_DIR").Or(config.Last("MNESIA_BASE").Or(root + "/var/lib/rabbitmq/mnesia").Value())
	ownTree(p, data, model.UseData, `{cannot_create_mnesia_dir,"{path}",eacces}`)
	consoleOnly, _ := reader{parse: conf.INI}.loadAny(p, "/etc/rabbitmq/rabbitmq.conf", "/etc/rabbitmq/conf.d/10-defaults.conf")
	if !config.Last("LOGS").Is("-") && !consoleOnly.Last("log.console").On() && !consoleOnly.Last("log.file").Is("false") {
		directory(p, config.Last("LOG_BASE").Or(root+"/var/log/rabbitmq"), model.UseScratch, `failed to open log file at '{path}', reason: {reason}`)
	}
}

// erlang is the launcher behind erl, and so behind Elixir and its releases. Only a node with a name needs a cookie.
func erlang(p *proc.Process) {
	words := slices.Concat(p.Args, conf.Words(p.Getenv("ERL_AFLAGS")+" "+p.Getenv("ERL_FLAGS")+" "+p.Getenv("ERL_ZFLAGS")))
	if i := slices.Index(words, "-args_file"); i >= 0 {
		settings, ok := reader{parse: conf.Lines}.loadAny(p, operand(words, i+1))
		if !ok {
			words = append(words, proc.Unknown)
		}
		for _, s := range settings {
			words = append(append(words, s.Name), s.Args...)
		}
	}
	named := slices.Contains(words, "-sname") || slices.Contains(words, "-name")
	if named && !slices.Contains(words, "-setcookie") && !slices.Contains(words, "-nocookie") && !hasUnknownFlags(words) {
		erlangCookie(p)
	}
	evidence.General(p)
}

// erlangCookie needs to make the cookie, or to own the one that is there: Erlang
// refuses one that its group can read, so sharing it is no fix.
func erlangCookie(p *proc.Process) {
	name := inHome(p, ".erlang.cookie")
	cookie, err := p.Stat(name)
	switch {
	case err != nil:
		need(p, value(name), (*proc.Process).Touch, proc.Note{Use: model.UseHome, Log: "Failed to create cookie file '{path}': eacces"})
		if made, err := p.Stat(name); err == nil {
			p.Amend(made.Path, func(meta *tree.Meta) { meta.Mode = 0o400 })
		}
	case p.Mounted(cookie.Path) && !cookie.Unsettled && cookie.Mode&0o077 != 0:
		need(p, value(name), refuseSharedKey, proc.Note{Log: "Cookie file {path} must be accessible by owner only"})
	case !p.IsRoot() && !p.Mounted(cookie.Path):
		p.Need(p.Own(name), proc.Note{
			Use: model.UseHome, Log: "Cookie file {path} must be accessible by owner only",
			Repairs: setEnv("let Erlang make a cookie of its own under /tmp", "HOME", "/tmp"),
		})
	}
}
