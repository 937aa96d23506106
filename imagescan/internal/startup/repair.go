package startup

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// guardCommand offers a shell to guard a container that does nothing but set owners or modes.
func guardCommand(faults []model.Fault, argv []string, files *tree.Tree) {
	has := func(name string) bool { _, err := files.Resolve(name, tree.Lookup{}); return err == nil }
	if !command.OnlyHousekeeping(argv) || !has("/bin/sh") || !has("/usr/bin/id") && !has("/bin/id") {
		return
	}
	guard := model.ReplaceArguments(argv[:1], []string{"/bin/sh", "-c", `if [ "$(id -u)" = 0 ]; then exec "$0" "$@"; fi`, argv[0]})
	for i, fault := range faults {
		if fault.Kind == model.FaultChown || fault.Kind == model.FaultNotOwner {
			faults[i].Repairs = []model.Repair{{Summary: "run " + fault.Actor + " only as root", Changes: []model.Change{guard}}}
		}
	}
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
