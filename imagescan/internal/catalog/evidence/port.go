package evidence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// These match a setting's key.
var (
	listening  = lazy.Regexp(`(listen|bind|^accept)(addr|address|port|on|http|https)?$`)
	addressing = lazy.Regexp(`^(p|(http|https|web|server|app|api)?(ports?|addr|address))$`)
	hostKey    = lazy.Regexp(`^(h|server|remote)$|(host|hostname)$`)
)

// These match its value.
var (
	localPort = lazy.Regexp(`^(?:\w+://)?(?:(?:0\.0\.0\.0|127\.0\.0\.1|localhost|[*+]|\[::\])?:)?(\d{1,5})/?$`)
	// anyAddress can only be listened on, whatever the setting is called.
	anyAddress = lazy.Regexp(`^(?:\w+://)?(?:0\.0\.0\.0|[*+]|\[::\]):\d{1,5}/?$`)
	highPort   = lazy.Regexp(`(^|:)(102[4-9]|10[3-9]\d|1[1-9]\d\d|[2-9]\d{3}|[1-6]\d{4})/?$`)
)

func (s setting) isAddress() bool {
	return listening.MatchString(s.key()) || addressing.MatchString(s.key()) || anyAddress.MatchString(s.value)
}

func (s setting) isEveryHost() bool { return s.value == "0.0.0.0" || s.value == "::" }

// isPeer reports whether the setting names a server that the program is a client of.
func (s setting) isPeer() bool {
	return hostKey.MatchString(s.key()) && !s.isEveryHost() && !strings.Contains(s.value, "/")
}

func judgePort(p *proc.Process, s setting, beside []setting) {
	parts := localPort.FindStringSubmatch(s.value)
	if parts == nil {
		return
	}
	port, _ := strconv.Atoi(parts[1])
	client := slices.ContainsFunc(beside, setting.isPeer)
	own := listening.MatchString(s.key()) || strings.Contains(s.value, ":") || slices.Contains(p.Config().PortNumbers(), port) ||
		s.isFlag() && !client && slices.ContainsFunc(beside, setting.isEveryHost)
	note := proc.Note{Step: s.step}
	switch {
	case !own && (client || !s.given && s.step.File != "" || s.key() == "p" && port < lowestService || highPort.MatchString(s.value)):
		return
	case !own || !s.given:
		note.Doubt = s.doubt(p)
	}
	p.Need(p.Bind(port), note)
}

// lowestService is FTP's port. After -p, a smaller number is a count or a priority.
const lowestService = 21

// judgeExposed doubts a program whose image exposes nothing but low ports, if
// nothing else says where it listens: the port is then likely to be compiled in.
func judgeExposed(p *proc.Process, settings []setting) {
	ports := p.Config().PortNumbers()
	moved := func() bool {
		return slices.ContainsFunc(settings, func(s setting) bool { return highPort.MatchString(s.value) }) ||
			len(p.Variables("high ports", func(_, value string) bool { return highPort.MatchString(value) })) > 0
	}
	if len(ports) == 0 || p.Status().Server || !p.RunsImageCommand() || moved() {
		return
	}
	if err := p.Bind(slices.Max(ports)); err != nil {
		p.Need(err, proc.Note{
			Step:  model.Step{Text: "EXPOSE " + strings.Join(p.Config().Ports, " ")},
			Doubt: "the image exposes no higher port, but where " + p.Name() + " listens is not known",
		})
	}
}
