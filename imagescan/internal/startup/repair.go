package startup

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/shell"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// offerRepairs adds to each fault the edits to scripts, or to the container's command, that cure it.
func offerRepairs(shells *shell.Interpreter, faults []model.Fault, argv []string, files *tree.Tree) {
	has := func(name string) bool { _, err := files.Resolve(name, tree.Lookup{}); return err == nil }
	shells.Repair(faults, argv)
	dropSwitch(faults, argv, files)
	shells.RepairCommand(faults, shell.ExecForm{Argv: argv, HasShell: has("/bin/sh"), HasID: has("/usr/bin/id") || has("/bin/id")})
}

// dropSwitch offers to take gosu or its kin out of the container's own command,
// where there is no script to put a guard in. USER takes over its job, so that
// nothing becomes root where the image's USER counts.
func dropSwitch(faults []model.Fault, argv []string, files *tree.Tree) {
	for i, fault := range faults {
		at, drop, ok := command.FindSwitch(argv, fault.Actor)
		if fault.Kind != model.FaultSwitchUser || len(fault.Repairs) > 0 || !ok || at+drop.Start >= len(argv) || drop.Arguments > 0 {
			continue
		}
		uid, known := account.Load(files).UID(drop.User())
		if !known || uid == 0 {
			continue
		}
		edit, user := model.ReplaceArguments(argv[at:at+drop.Start], nil), account.Decimal(uid)
		if drop.Script {
			edit = model.ReplaceArguments(argv[at:], []string{cmp.Or(drop.Shell, "sh"), "-c", argv[at+drop.Start]})
		}
		if at > 0 {
			user += ":0" // what comes before it was root's, and is now done through group 0
		}
		faults[i].Repairs = []model.Repair{{
			Summary: "start as USER " + user + ", without " + fault.Actor,
			Changes: []model.Change{edit, {Op: model.OpSetUser, Value: user}},
		}}
	}
}
