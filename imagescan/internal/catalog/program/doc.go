// Package program knows what widely deployed software does when it starts. A
// family is a [proc.Program] that makes the calls that the real program would. It
// comes from a profile, or is a plain function that reads the real flags and
// configuration. The documentation of package proc explains those calls.
//
// The shell and the standard commands, such as mkdir, gosu and tini, are not
// here. A program that no family claims is judged by package evidence, which a
// family may call too, for the part of its work that it cannot follow.
//
// # Adding a program
//
// First watch it fail. Write two cases, as fixtures/runtime/README.md describes:
// one that fails as an arbitrary UID, and one that works. Cure each denial in turn,
// under strace if its log says too little. Note which denials stop it, which it
// ignores, and which matter later.
//
// If flags and variables decide all its needs, add it to profiles.yaml. If its
// configuration must be parsed, write a function that does what the program does,
// in the same order, and add a row to table.go:
//
//	// memod does without its PID file, and takes user only as root.
//	func memod(p *proc.Process) {
//		flags, _ := getopt(p, "config|c= port|p=")
//		file := flags.Last("config").Or("/etc/memod.conf")
//		config, ok := reader{parse: conf.INI, include: includes("include"), log: "cannot read {path}: {error}"}.load(p, file)
//		if !ok {
//			return
//		}
//		config = slices.Concat(config, variables(p, "MEMOD_", "_"), flags) // the last one wins
//		listen(p, config.Last("port").Or("700"), "bind {port}: {error}")
//		dropRoot(p, config.Last("user"))
//		directory(p, config.Last("data_dir").Or("/var/lib/memod"), model.UseData, "cannot open {path}: {error}")
//	}
//
// Package conf has the syntaxes, and reader.go the includes. needs.go has ports,
// logs, PID files and directories, users.go changes of user, and repairs.go the
// fixes that only a program's own rules reveal.
//
// Report every need, since a fix is built from the whole list, and give each the
// message that the program logs. Find a default that differs between distributions
// with firstExisting or installPrefix. If the image does not show it, leave it
// unchecked or give a Doubt. Call Blind for any part that you do not follow.
//
// Last, add scenarios to the test file of its kind, with a good image of each
// layout that you know. A fault that is only a risk ends in "?". Then run make docs.
package program
