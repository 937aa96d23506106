package command

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// alreadyExists is the exit code of useradd and groupadd for a name that is taken.
const alreadyExists = 9

// mayEditAccounts is the check of the account tools, which lock a file by creating another in /etc.
func mayEditAccounts(p *proc.Process, action string) bool {
	if p.Building() || p.IsRoot() && p.Allowed("/etc")&model.Write != 0 {
		return true
	}
	if p.IsRoot() && p.Allowed("/etc") != 0 {
		return need(p, p.CreateIn("/etc"), "cannot lock")
	}
	return p.Need(p.Deny(model.Fault{Kind: model.FaultAccounts, Action: action, Path: account.PasswdFile}), proc.Note{Log: p.Name() + ": Permission denied."})
}

// editAccount rewrites the line of one name in an account file. An empty line removes it.
func editAccount(p *proc.Process, file, name, line string) {
	entry, err := p.Assume(file, false)
	if err != nil {
		return
	}
	text, _ := p.ReadFile(file)
	all := lines(text)
	switch i := slices.IndexFunc(all, func(old string) bool { return strings.HasPrefix(old, name+":") }); {
	case i < 0:
		all = append(all, line)
	default:
		all[i] = line
	}
	text = strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "\n") + "\n"
	p.SetContent(entry.Path, text)
}

// freeID picks an ID as the tools do: for a person, above the highest in use.
func freeID(p *proc.Process, system bool, taken func(uint32) bool) uint32 {
	if !system {
		id := uint32(1000)
		for candidate := id; candidate < 3000; candidate++ {
			if taken(candidate) {
				id = candidate + 1
			}
		}
		return id
	}
	id, step := uint32(999), ^uint32(0) // useradd counts down, and adduser up
	if strings.HasPrefix(p.Name(), "add") {
		id, step = 100, 1
	}
	for taken(id) {
		id += step
	}
	return id
}

func newGroup(p *proc.Process, name, wanted string, system bool) uint32 {
	table := p.Accounts()
	gid, ok := account.ID(wanted)
	if !ok {
		gid = freeID(p, system, func(id uint32) bool { _, taken := table.GroupByID(id); return taken })
	}
	editAccount(p, account.GroupFile, name, account.Group{Name: name, GID: gid}.String())
	return gid
}

func joinGroups(p *proc.Process, user, list string) {
	for name := range strings.SplitSeq(list, ",") {
		if group, ok := p.Accounts().Group(name); ok && !slices.Contains(group.Members, user) {
			group.Members = append(group.Members, user)
			editAccount(p, account.GroupFile, group.Name, group.String())
		}
	}
}

func addGroup(p *proc.Process) {
	options, names := Parse(p.Args[1:], "gKp gid")
	if len(names) == 0 {
		p.Exit(2)
		return
	}
	_, exists := p.Accounts().Group(names[0])
	switch {
	case len(names) == 1 && exists && p.Name() == "groupadd": // it looks before it locks
		if !options.Has("f", "force") {
			p.Exit(alreadyExists)
		}
	case !mayEditAccounts(p, "add the group "+names[len(names)-1]):
	case len(names) == 2:
		joinGroups(p, names[0], names[1])
	case !exists:
		newGroup(p, names[0], options.Value("g", "gid"), options.Has("r", "S", "system"))
	}
}

// newUser is what useradd, or the adduser of Debian or of busybox, is asked for.
type newUser struct {
	name, uid, group, others, home, shell string
	system, ownGroup, makeHome            bool
}

func parseUser(p *proc.Process) (newUser, []string) {
	const long = " uid gid groups home home-dir shell comment gecos ingroup password base-dir skel key expiredate"
	short := func(letter string) bool { return slices.Contains(p.Args, "-"+letter) }
	options, names := Parse(p.Args[1:], "ugGdscpbkKefh"+long)
	u := newUser{
		uid: options.Value("u", "uid"), home: options.Value("d", "h", "home", "home-dir"), shell: options.Value("s", "shell"),
		system: options.Has("r", "S", "system"), group: options.Value("g", "gid", "ingroup"), others: options.Value("G", "groups"),
	}
	u.makeHome = !options.Has("M", "H", "no-create-home")
	switch {
	case p.Name() == "useradd" || path.Base(p.Exe.Path) == "useradd":
		defaults, _ := p.ReadFile("/etc/login.defs")
		u.makeHome = u.makeHome && (options.Has("m", "create-home") || !u.system && createHome.MatchString(defaults))
		u.ownGroup = !options.Has("N", "no-user-group")
	case p.IsBusyBox() || short("D") || short("S") || short("G"):
		u.group, u.others, u.ownGroup = options.Value("G", "ingroup"), "", !u.system
	default:
		u.ownGroup = !u.system || options.Has("group")
		u.makeHome = u.makeHome && (!u.system || u.home != "")
	}
	return u, names
}

var (
	createHome = lazy.Regexp(`(?m)^CREATE_HOME\s+yes`)
	homeMode   = lazy.Regexp(`(?m)^(?:HOME_MODE\s+|DIR_MODE=)(\d+)`)
)

func addUser(p *proc.Process) {
	u, names := parseUser(p)
	if len(names) == 0 {
		p.Exit(2)
		return
	}
	table := p.Accounts()
	_, exists := table.User(names[0])
	switch u.name = names[0]; {
	case len(names) == 1 && exists && p.Name() == "useradd":
		p.Exit(alreadyExists)
	case !mayEditAccounts(p, "add the user "+u.name):
	case len(names) == 2:
		joinGroups(p, u.name, names[1])
	case !exists:
		u.create(p, table)
	}
}

// nogroup is the group of a system user that is given none.
const nogroup = 65534

func (u newUser) create(p *proc.Process, table account.Table) {
	uid, ok := account.ID(u.uid)
	if !ok {
		uid = freeID(p, u.system, func(id uint32) bool { _, taken := table.UserByID(id); return taken })
	}
	gid, ok := table.GID(u.group)
	switch _, taken := table.GroupByID(uid); {
	case ok:
	case u.group != "" || !u.ownGroup:
		gid = nogroup
	case taken:
		gid = newGroup(p, u.name, "", u.system)
	default:
		gid = newGroup(p, u.name, account.Decimal(uid), u.system)
	}
	user := account.User{Name: u.name, UID: uid, GID: gid, Home: cmp.Or(u.home, "/home/"+u.name), Shell: cmp.Or(u.shell, "/bin/sh")}
	editAccount(p, account.PasswdFile, u.name, user.String())
	joinGroups(p, u.name, u.others)
	if u.makeHome && p.IsRoot() && !p.Exists(user.Home) && p.MkdirAll(user.Home, 0o755) == nil {
		makeHome(p, user)
	}
}

func makeHome(p *proc.Process, user account.User) {
	mode, settings := "755", "/etc/login.defs"
	if p.Name() == "adduser" && p.Exists("/etc/adduser.conf") {
		mode, settings = "700", "/etc/adduser.conf"
	}
	text, _ := p.ReadFile(settings)
	if match := homeMode.FindStringSubmatch(text); match != nil {
		mode = match[1]
	}
	change, ok := ParseMode(mode, 0)
	if entry, err := p.Stat(user.Home); err == nil && ok {
		p.Amend(entry.Path, func(meta *tree.Meta) {
			meta.UID, meta.GID, meta.Mode = user.UID, user.GID, change(0, true)
			meta.OwnerSet, meta.GroupSet, meta.ModeSet = true, true, proc.Known(text)
		})
	}
}

func modifyUser(p *proc.Process) {
	options, names := Parse(p.Args[1:], "ugGdsclpef uid gid groups home shell comment login password")
	if len(names) == 0 || !mayEditAccounts(p, "change the user "+names[0]) {
		return
	}
	table := p.Accounts()
	user, ok := table.User(names[0])
	if !ok || !p.IsRoot() {
		return
	}
	old := user
	if uid, ok := account.ID(options.Value("u", "uid")); ok {
		user.UID = uid
	}
	if gid, ok := table.GID(options.Value("g", "gid")); ok {
		user.GID = gid
	}
	user.Name, user.Home = cmp.Or(options.Value("l", "login"), user.Name), cmp.Or(options.Value("d", "home"), user.Home)
	user.Shell = cmp.Or(options.Value("s", "shell"), user.Shell)
	editAccount(p, account.PasswdFile, old.Name, user.String())
	joinGroups(p, user.Name, options.Value("G", "groups"))
	if options.Has("m", "move-home") {
		_ = p.Rename(old.Home, user.Home) // usermod only warns of a missing home
	}
	if home, err := p.Stat(user.Home); err == nil && home.UID == old.UID && user.UID != old.UID {
		_ = p.Files().Walk(home.Path, func(at string, node *tree.Node) error {
			if node.UID == old.UID {
				p.Amend(at, func(meta *tree.Meta) { meta.UID = user.UID })
			}
			return nil
		})
	}
}

func modifyGroup(p *proc.Process) {
	options, names := Parse(p.Args[1:], "gnp gid new-name")
	if len(names) == 0 || !mayEditAccounts(p, "change the group "+names[0]) {
		return
	}
	table := p.Accounts()
	group, ok := table.Group(names[0])
	if !ok || !p.IsRoot() {
		return
	}
	if gid, ok := account.ID(options.Value("g", "gid")); ok {
		for _, user := range table.Users {
			if user.GID == group.GID {
				user.GID = gid
				editAccount(p, account.PasswdFile, user.Name, user.String())
			}
		}
		group.GID = gid
	}
	group.Name = cmp.Or(options.Value("n", "new-name"), group.Name)
	editAccount(p, account.GroupFile, names[0], group.String())
}

func deleteAccount(p *proc.Process) {
	_, names := Parse(p.Args[1:], "")
	file := account.PasswdFile
	if strings.Contains(p.Name(), "group") {
		file = account.GroupFile
	}
	if len(names) > 0 && mayEditAccounts(p, "remove the account "+names[0]) && len(names) == 1 && p.IsRoot() {
		editAccount(p, file, names[0], "")
	}
}

// editShadow is any tool that changes a password or the like.
func editShadow(p *proc.Process) {
	options, names := Parse(p.Args[1:], "a")
	if p.RealUID() != 0 {
		p.Become(p.RealUID(), p.GID(), p.Groups()) // setuid or not, only root may do so without a prompt
	}
	if mayEditAccounts(p, "change an account") && p.Name() == "gpasswd" && options.Has("a") {
		joinGroups(p, options.Value("a"), strings.Join(names, ","))
	}
}
