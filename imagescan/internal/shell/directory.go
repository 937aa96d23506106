package shell

import (
	"fmt"
	"path"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

func (s *shell) cd(args []string) status {
	_, operands := command.ParseLeading(args, "")
	dir := s.value("HOME")
	if len(operands) > 0 {
		dir = operands[0]
	}
	switch dir {
	case "":
		return status{}
	case "-":
		dir = s.value("OLDPWD")
	}
	if err := s.p.Chdir(dir); err != nil {
		return s.try(func(p *proc.Process) { p.Need(err, proc.Note{Log: p.Name() + ": cd: can't cd to " + dir}) })
	}
	s.set("OLDPWD", s.value("PWD"))
	if path.IsAbs(dir) {
		s.set("PWD", path.Clean(dir))
	} else {
		s.set("PWD", s.p.Dir())
	}
	return status{}
}

func (s *shell) pushd(args []string) status {
	before := s.p.Dir()
	st := s.cd(args)
	if !st.Failed() {
		s.dirs = append(s.dirs, before)
	}
	return st
}

func (s *shell) popd([]string) status {
	n := len(s.dirs)
	if n == 0 {
		return code(1)
	}
	dir := s.dirs[n-1]
	s.dirs = s.dirs[: n-1 : n-1]
	return s.cd([]string{dir})
}

func (s *shell) umask(args []string) status {
	if len(args) == 0 {
		s.p.Print(fmt.Sprintf("%04o\n", uint16(s.p.Umask)))
		return status{}
	}
	text := args[len(args)-1]
	change, ok := command.ParseMode(text, 0)
	switch {
	case !proc.Known(text):
		s.p.Blind(model.BlindValue, "a script sets a umask that is not known")
	case !ok:
		return code(1)
	case text[0] >= '0' && text[0] <= '7':
		s.p.Umask = change(0, false) & 0o777
	default:
		s.p.Umask = ^change(^s.p.Umask&0o777, true) & model.Mode(0o777)
	}
	return status{}
}
