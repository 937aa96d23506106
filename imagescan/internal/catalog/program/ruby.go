package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	pumaDirective = lazy.Regexp(`^(port|bind|pidfile|state_path)[ (]\s*(.*?)\s*$`)
	rubyLiteral   = lazy.Regexp(`^(?:"([^"#]*)"|'([^']*)'|(\d+))\)?$`)
	// rubyFetch matches ENV.fetch("X", 1), ENV.fetch("X") { 1 } and ENV["X"] || 1.
	rubyFetch = lazy.Regexp(`^ENV(?:\.fetch\(|\[)["'](\w+)["'][\s,)\]{|]*["']?([\w./:-]*)["']?[\s)}]*$`)
)

func puma(p *proc.Process) {
	flags, _ := getopt(p, "bind|b= port|p= config|C= environment|e= pidfile= state_path|state|S= dir= threads|t= workers|w=")
	enter(p, flags.Last("dir"), "")
	environment := flags.Last("environment").Or(cmp.Or(p.Getenv("APP_ENV"), p.Getenv("RACK_ENV"), p.Getenv("RAILS_ENV"), "development"))
	file := flags.Last("config").Or(firstExisting(p, "config/puma/"+environment.Value()+".rb", "config/puma.rb"))
	const denied = "{error} @ rb_sysopen - {path} (Errno::EACCES)"
	config, ok := reader{parse: pumaSettings(p), log: denied}.load(p, unless(file, "-"))
	if !ok {
		return
	}
	binds := flags.All("bind", "port")
	if len(binds) == 0 {
		binds = append(config.All("bind"), config.Last("port").Or("9292"))
	}
	for _, s := range binds {
		address, _, _ := strings.Cut(s.Value(), "?")
		listenOrSocket(p, s.With(address), "{error} - bind(2) for {address} (Errno::EACCES)")
	}
	config = append(config, flags...)
	scratchFile(p, config.Last("pidfile"), denied)
	scratchFile(p, config.Last("state_path"), denied)
	bufferedRequests(p)
	rubyScript(p, "config.ru", nil)
}

func ruby(p *proc.Process) {
	flags, operands := conf.Flags{Known: "e= I= r= C= E=", Ordered: true}.Parse(p.Args[1:])
	enter(p, flags.Last("C"), "ruby: Can't chdir to {path}")
	switch {
	case flags.Has("e") && !flags.Has("i"):
		var lines []string
		for _, line := range flags.All("e") {
			lines = append(lines, line.Value())
		}
		application(p, operands, func(p *proc.Process) { evidence.InlineRuby(p, strings.Join(lines, "\n")) })
	case flags.Has("e", "c", "S") || len(operands) == 0:
		application(p, operands, evidence.General)
	case path.Base(operands[0]) == "rails":
		p.Applet(operands...)
	default:
		rubyScript(p, operands[0], operands[1:])
	}
}

// bufferedRequests doubts a server that has nowhere to keep a large request.
func bufferedRequests(p *proc.Process) {
	p.Need(evidence.RubyTemporaryFiles(p), proc.Note{Use: model.UseScratch, Doubt: p.Name() + " starts, and needs a temporary file only for a large request"})
}

func rubyScript(p *proc.Process, file string, args []string) {
	if p.Exists(file) {
		application(p, args, func(p *proc.Process) { evidence.Ruby(p, file) })
	} else {
		application(p, args, evidence.General)
	}
}

// pumaSettings reads the directives at the top level of a Ruby file. A value is
// known if it is a literal or one environment variable.
func pumaSettings(p *proc.Process) conf.Parser {
	return func(file, text string) (settings conf.Settings) {
		for i, line := range strings.Split(text, "\n") {
			match := pumaDirective.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			result := proc.Unknown
			if groups := rubyLiteral.FindStringSubmatch(match[2]); groups != nil {
				result = cmp.Or(groups[1:]...)
			} else if rubyFetch.MatchString(match[2]) {
				result = substitute(rubyFetch, p.LookupEnv)(match[2])
			}
			settings = append(settings, conf.Setting{Name: match[1], Args: []string{result}, Step: model.Step{File: file, Line: i + 1, Text: line}})
		}
		return settings
	}
}
