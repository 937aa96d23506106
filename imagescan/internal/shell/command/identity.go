package command

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func whoami(p *proc.Process) {
	p.DependsOnUser()
	user, err := p.LookupSelf()
	if p.Need(err, proc.Note{Log: p.Name() + ": cannot find name for user ID " + user.Name}) {
		p.Print(user.Name + "\n")
	}
}

// noAccount is the answer about a name that the table does not hold.
func noAccount(p *proc.Process, table account.Table, name string, code int) {
	if !table.Partial && proc.Known(name) || !p.Either("account "+name, !p.Building()) {
		p.Exit(code)
		return
	}
	report(p)
}

func id(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "")
	table, uid, gids := p.Accounts(), p.UID(), p.Groups()
	if len(operands) > 0 {
		user, ok := table.User(operands[0])
		if !ok {
			noAccount(p, table, operands[0], 1)
			return
		}
		uid, gids = user.UID, append([]uint32{user.GID}, table.Memberships(user.Name)...)
	} else {
		p.DependsOnUser()
	}
	names := options.Has("n", "name")
	switch {
	case p.Guessing() && len(operands) == 0:
		report(p)
	case options.Has("u", "user") && names && len(operands) == 0:
		whoami(p)
	case options.Has("u", "user") && names:
		p.Print(table.UserName(uid) + "\n")
	case options.Has("u", "user"):
		p.Print(account.Decimal(uid) + "\n")
	case options.Has("g", "group"):
		printGroups(p, table, gids[:1], names)
	case options.Has("G", "groups"):
		printGroups(p, table, gids, names)
	default:
		var all []string
		for _, gid := range gids {
			all = append(all, account.Decimal(gid)+"("+table.GroupName(gid)+")")
		}
		p.Print("uid=" + account.Decimal(uid) + "(" + table.UserName(uid) + ") gid=" + all[0] + " groups=" + strings.Join(all, ",") + "\n")
	}
}

// printGroups fails, as id does, if it is to name a group that has no name, such as an fsGroup.
func printGroups(p *proc.Process, table account.Table, gids []uint32, names bool) {
	var words []string
	for _, gid := range gids {
		word := account.Decimal(gid)
		if group, ok := table.GroupByID(gid); ok && names {
			word = group.Name
		} else if names && !table.Partial {
			p.Stderr.Print(p.Name() + ": cannot find name for group ID " + word + "\n")
			p.Exit(1)
		}
		words = append(words, word)
	}
	p.Print(strings.Join(words, " ") + "\n")
}

func groups(p *proc.Process) {
	p.Args = slices.Insert(slices.Clone(p.Args), 1, "-Gn")
	id(p)
}

func getent(p *proc.Process) {
	_, args := Parse(p.Args[1:], "s")
	if len(args) == 0 || args[0] != "passwd" && args[0] != "group" {
		probe(p)
		return
	}
	table := p.Accounts()
	if len(args) == 1 {
		p.Print(contents(p, []string{"/etc/" + args[0]}))
	}
	for _, key := range args[1:] {
		user, isUser := table.User(key)
		group, isGroup := table.Group(key)
		switch {
		case args[0] == "group" && isGroup:
			p.Print(group.String() + "\n")
		case args[0] == "passwd" && isUser:
			p.Print(user.String() + "\n")
		case args[0] == "passwd" && key == account.Decimal(p.UID()):
			if self, err := p.LookupSelf(); p.Need(err) {
				p.Print(self.String() + "\n")
			}
		default:
			noAccount(p, table, key, 2)
		}
	}
}
