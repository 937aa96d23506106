package program

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/quote"
)

// privateKey opens a key that its program refuses if it belongs to the user and
// has group or world access. So opening it to group 0 would break it for its owner.
func privateKey(p *proc.Process, s conf.Setting, deniedLog, sharedLog string) {
	if key, ok := findKey(p, s.Value()); ok && isShared(p, key) {
		need(p, s, refuseSharedKey, proc.Note{Log: sharedLog})
		return
	}
	need(p, s, openIfThere, proc.Note{Log: deniedLog, Repairs: giveKeyToRoot(p, s.Value())})
}

// postgresKey also refuses a key of any other user but root, and one of root's that is more open than 0640.
func postgresKey(p *proc.Process, s conf.Setting) {
	const sharedLog = `FATAL:  private key file "{path}" has group or world access`
	switch key, ok := findKey(p, s.Value()); {
	case ok && key.UID != 0 && key.UID != p.UID():
		need(p, s, refuseKey("use another user's private key, "), proc.Note{
			Log: `FATAL:  private key file "{path}" must be owned by the database user or root`, Repairs: giveKeyToRoot(p, s.Value()),
		})
	case ok && key.UID == 0 && key.Mode&0o037 != 0:
		need(p, s, refuseSharedKey, proc.Note{Log: sharedLog})
	default:
		privateKey(p, s, `FATAL:  could not load private key file "{path}": {error}`, sharedLog)
	}
}

// anyPrivateKey is privateKey for a server that makes do with one of several. One that
// it passes over as too open is a risk, since its clients may know the server by that key.
func anyPrivateKey(p *proc.Process, keys conf.Settings, deniedLog, sharedLog string) {
	shared := func(s conf.Setting) bool { key, ok := findKey(p, s.Value()); return ok && isShared(p, key) }
	usable := slices.ContainsFunc(keys, func(s conf.Setting) bool { return p.Allowed(s.Value())&model.Read != 0 && !shared(s) })
	for _, s := range keys {
		if !usable {
			privateKey(p, s, deniedLog, sharedLog)
		} else if shared(s) {
			need(p, s, refuseSharedKey, proc.Note{Log: sharedLog, Doubt: p.Name() + " starts, but without this key"})
		}
	}
}

// closedKey opens a key that its program refuses if it has group or world access, whoever owns it.
// fsGroup gives its group access to a Secret, so the fix is a copy of the user's own.
func closedKey(p *proc.Process, s conf.Setting, deniedLog, sharedLog string) {
	key, ok := findKey(p, s.Value())
	if !ok || key.Mode&0o077 == 0 {
		readable(p, s, deniedLog)
		return
	}
	note := proc.Note{Log: sharedLog}
	if command := p.Command(); slices.Contains(command[1:], s.Value()) {
		const own = "/dev/shm/private.key"
		note.Repairs = []model.Repair{{Summary: "copy " + key.Path + " to a file of mode 0400, in memory", Changes: []model.Change{
			model.ReplaceArguments([]string{s.Value()}, []string{own}),
			p.StartWith("rm -f " + own + " && install -m 400 " + quote.Word(s.Value()) + " " + own),
		}}}
	}
	need(p, s, refuseSharedKey, note)
}

// findKey finds a key whose owner and mode are known.
func findKey(p *proc.Process, name string) (proc.Entry, bool) {
	key, err := p.Stat(name)
	return key, err == nil && key.Type == model.Regular && !key.Unsettled
}

func isShared(p *proc.Process, key proc.Entry) bool { return key.UID == p.UID() && key.Mode&0o077 != 0 }

var refuseSharedKey = refuseKey("use a private key with group or world access, ")

func refuseKey(action string) call {
	return func(p *proc.Process, name string) error {
		return p.Deny(model.Fault{Kind: model.FaultNotOwner, Action: action + p.Abs(name), Path: name})
	}
}

// giveKeyToRoot offers the one owner and mode that serve every user of group 0.
// The key's owner joins that group, so that it still works wherever it runs as itself.
func giveKeyToRoot(p *proc.Process, name string) []model.Repair {
	key, ok := findKey(p, name)
	if !ok || key.UID == 0 || p.Mounted(key.Path) {
		return nil
	}
	repair := model.Repair{Summary: "give the key " + key.Path + " to root, for group 0 to read", Changes: []model.Change{
		{Op: model.OpSetOwner, Path: key.Path, Value: "0"}, {Op: model.OpSetMode, Path: key.Path, Mode: 0o640},
	}}
	owner, named := p.Accounts().UserByID(key.UID)
	if named && owner.UID != p.UID() && owner.GID != 0 && !slices.Contains(p.Accounts().Memberships(owner.Name), 0) {
		joined, ok := editLine(p, model.Step{File: account.GroupFile, Line: 1}, func(line string) string {
			if !strings.HasPrefix(line, "root:x:0:") {
				return line
			}
			return strings.Replace(strings.TrimSuffix(line, "\n")+","+owner.Name+"\n", ":,", ":", 1)
		})
		if ok {
			repair.Summary += ", and add " + owner.Name + " to that group"
			repair.Changes = append(repair.Changes, joined)
		}
	}
	return []model.Repair{repair}
}
