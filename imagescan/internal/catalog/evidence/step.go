package evidence

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	// inputKey matches the key of a flag that names what is only read.
	inputKey = lazy.Regexp(`^(cp|jar|in|input)$|classpath$|template|schema|migration|source|include|plugin|module|static|public|cert|key|password|secret|token`)
	// onlyChecks matches the name or the subcommand of a tool that checks a file.
	onlyChecks = lazy.Regexp(`^[\w-]*(check|checkconf|checkzone|validate|verify|lint|configtest)$`)
	// rootsTool matches the programs that set a system up, and are not in an sbin directory.
	rootsTool = lazy.Regexp(`^(update-|dpkg-|systemd-)|^(localedef|systemctl|timedatectl|newaliases|alternatives|trust|fc-cache|pecl)$`)
	codeTypes = []string{".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".sh", ".jar", ".dll", ".sql"}
)

// judgeArguments keeps a verdict from a program that is not followed, if it is
// given a path that the image's own user could write to and this identity cannot.
// A path that is there counts only for a step that prepares for another program,
// and whose output is not kept: that runs for its effects.
func judgeArguments(p *proc.Process, seen code) {
	if slices.ContainsFunc(p.Args[:min(len(p.Args), 3)], func(word string) bool { return onlyChecks.MatchString(path.Base(word)) }) {
		return
	}
	inPlace := slices.Contains(p.Args, "--in-place") || slices.Contains(p.Args, "--inplace")
	for _, flag := range flagsOf(p.Args) {
		if !mayWrite(p, flag, seen) {
			continue
		}
		blind := func() {
			p.Blind(model.BlindStep, p.Name()+" is given "+flag.value+", which it cannot write to, and what it does with that is not known")
		}
		switch there := p.Exists(flag.value); {
		case inPlace, !there && flag.name == "" && !slices.Contains(configTypes, path.Ext(flag.value)):
			blind()
		case !there || !p.Stdout.IsKept():
			p.IfSetUp(blind)
		}
	}
	p.IfSetUp(func() { judgeStep(p, seen) })
}

// mayWrite reports whether an argument is a path that may be written, and would be denied only to this identity.
func mayWrite(p *proc.Process, flag setting, seen code) bool {
	name, owner := flag.value, p.AsImageUser()
	entry, err := p.Stat(name)
	switch {
	case owner == nil, !strings.ContainsAny(name, "/."), strings.ContainsAny(name, ": \n"), name == "/", slices.Contains(codeTypes, path.Ext(name)),
		strings.HasPrefix(path.Ext(name), ".sock"), configFlag.MatchString(flag.key()), inputKey.MatchString(flag.key()), slices.Contains(seen.opened, entry.Path):
		return false
	case errors.Is(err, proc.ErrNotExist):
		name = path.Dir(name)
		if !path.IsAbs(name) || name == "/" || !p.IsDir(name) { // more likely the path of a URL
			return false
		}
	case err != nil, entry.Unsettled, !entry.IsDir() && entry.Mode&0o111 != 0:
		return false
	}
	return p.Allowed(name)&model.Write == 0 && !p.MountedReadOnly(name) && (owner.IsRoot() || owner.Allowed(name)&model.Write != 0)
}

// judgeStep is for a step that shows in some other way that it changes files.
func judgeStep(p *proc.Process, seen code) {
	owner := p.AsImageUser()
	switch program := path.Join(p.Exe.Dir, p.Name()); {
	case owner == nil || owner.UID() == p.UID():
	case seen.unplaced != model.Step{}:
		p.At(seen.unplaced).Blind(model.BlindStep, p.Name()+" writes to a path that could not be worked out")
	case owner.IsRoot() && !p.Stdout.IsKept() && !p.Status().Server:
		if seen.entry != "" {
			program = seen.entry
		}
		if dir, name := path.Split(program); dir == "/usr/sbin/" || dir == "/sbin/" || rootsTool.MatchString(name) {
			p.Blind(model.BlindStep, name+" is a tool for root, and what it changes is not known")
		}
	}
}
