package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// dropRoot is for a program that becomes the named user if it is root, and
// otherwise ignores the setting.
func dropRoot(p *proc.Process, user conf.Setting) {
	if p.IsRoot() {
		become(p, user, proc.Note{})
	}
}

// switchUser is for a program that insists on becoming the named user. The
// fix is to stop asking, so the settings in also, such as a group, go too.
func switchUser(p *proc.Process, user conf.Setting, log string, also ...conf.Setting) {
	become(p, user, proc.Note{Log: log, Repairs: dropLines(p, "keep the user that the container starts as", append(also, user)...)})
}

func become(p *proc.Process, user conf.Setting, note proc.Note) {
	if user.Value() == "" || isUser(p, user.Value()) {
		return
	}
	note.Step = user.Step
	err := p.SwitchUser(user.Value())
	if user.Step.File == "" {
		note.Repairs = append(note.Repairs, dropUserFlag(p, err)...)
	}
	if proc.Denied(err) {
		p.Need(err, note)
	}
}

func isUser(p *proc.Process, nameOrID string) bool {
	uid, ok := p.Accounts().UID(nameOrID)
	return ok && uid == p.UID()
}

// giveTo changes a file's owner and group, either of which may be empty.
func giveTo(p *proc.Process, name, user, group string) error {
	id := func(name string, find func(string) (uint32, bool)) proc.ID {
		if name == "" {
			return proc.Keep
		}
		if number, ok := find(name); ok {
			return proc.ID(number)
		}
		return proc.UnknownID
	}
	accounts := p.Accounts()
	return ignoreMissing(p.Chown(name, id(user, accounts.UID), id(group, accounts.GID)))
}

// refuseRoot is for a program that will not run as root. It reports whether to go on.
func refuseRoot(p *proc.Process, log string) bool {
	return !p.IsRoot() || p.Need(p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: "run as root", Log: log}))
}

// needRoot is for a program that will run as nobody else. It reports whether to go on.
func needRoot(p *proc.Process, log string) bool {
	return p.IsRoot() || p.Need(p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: "run as anyone but root", Log: log}))
}

// lookUpSelf needs an entry in /etc/passwd, and returns its home directory.
func lookUpSelf(p *proc.Process, log string) (home string) {
	user, err := p.LookupSelf()
	p.Need(err, proc.Note{Log: log})
	return user.Home
}
