// Package proc is a Linux process in the abstract: credentials, an environment
// and a file tree with mounts, and calls that are checked as the kernel checks
// them. Nothing is ever executed. Shells, commands and servers are all a
// [Program]: a plain function that makes such calls.
//
// # Calls
//
// A call such as [Process.MkdirAll] or [Process.Bind] returns nil when it is
// done, a [*Denial] when this identity may not, [ErrUnknown] when reading cannot
// tell, and otherwise an ordinary error such as [ErrNotExist]. An error alone
// reports nothing, so a program is free to try something and fall back. To say
// that the program cannot go on without the call, pass the result to
// [Process.Need], with a [Note] of what only the program knows:
//
//	func memo(p *proc.Process) {
//		config, err := p.ReadFile("/etc/memo.conf")
//		if !p.Need(err) {
//			return
//		}
//		dir, step := parse(config)
//		p.Need(p.MkdirAll(dir, 0o755), proc.Note{Step: step, Use: model.UseData})
//		p.Need(p.Touch(dir+"/lock"), proc.Note{Step: step, Log: "memo: cannot lock " + dir})
//		p.Need(p.Bind(80))
//	}
//
// # Runs
//
// Package explore runs start-up again for each denial that ends it, and for each
// question of [Process.Either]. So a Program is called many times, and must keep
// no state between calls.
//
// # Blind spots
//
// [Process.Blind] records whatever a Program cannot follow, and is the only way to
// weaken a trace. An application is one until it calls [Process.Followed].
//
// # Unknown text
//
// Arguments, variables and file content are plain strings, in which the marks
// [Unknown] and [Maybe] stand for parts that are not known. They survive joining
// and parsing, every call understands them, and [Known] tests for them.
package proc
