package program

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

//go:embed profiles.yaml
var builtInProfiles string

// profiledFamilies parses the built-in profiles when a program that has no Go code first runs.
var profiledFamilies = sync.OnceValue(func() (all []family) {
	profiles, err := profile.Parse("profiles.yaml", builtInProfiles)
	if err != nil {
		panic(err) // a test parses it too
	}
	for i := range profiles {
		f := familyOf(&profiles[i], false)
		for _, pattern := range f.profile.Programs {
			f.commands += " " + path.Base(pattern)
		}
		all = append(all, f)
	}
	return all
})

// Own returns the program of the first of a team's profiles that is for an executable, or nil.
func Own(profiles []profile.Profile, exe proc.Executable) proc.Program {
	for i := range profiles {
		if profiles[i].Entry() == "" && isFor(&profiles[i], exe) {
			return familyOf(&profiles[i], true).start
		}
	}
	return nil
}

// WithEntry lets a profile stand for the script, jar or module that an interpreter
// is given. The interpreter's own needs are still checked. A profile that names no
// programs is for any interpreter that is known.
func WithEntry(profiles []profile.Profile, interpreter proc.Program, known bool) proc.Program {
	return func(p *proc.Process) {
		for i := range profiles {
			own := &profiles[i]
			at := slices.IndexFunc(p.Args[1:], func(arg string) bool { return own.IsEntry(arg, p.Dir()) })
			if at >= 0 && !p.Profiled && (isFor(own, p.Exe) || known && len(own.Programs) == 0) {
				p.Profiled = true
				args := p.Args[at+2:]
				if interpreter(p); !p.Status().Failed() {
					application(p, args, familyOf(own, true).start)
				}
				return
			}
		}
		interpreter(p)
	}
}

// Unprofiled is Unknown, and names each of a team's profiles that is for a program of this name in another place.
func Unprofiled(profiles []profile.Profile) proc.Program {
	return func(p *proc.Process) {
		for _, own := range profiles {
			at := slices.IndexFunc(own.Programs, func(pattern string) bool { return path.Base(pattern) == p.Exe.Name })
			if at >= 0 && own.Entry() == "" {
				p.Blind(model.BlindProgram, fmt.Sprintf("profile %s (%s) was not used: it is for %s, and this program is %s",
					own.Name, own.Origin, own.Programs[at], path.Join(p.Exe.Dir, p.Exe.Name)))
			}
		}
		Unknown(p)
	}
}

func isFor(candidate *profile.Profile, exe proc.Executable) bool {
	return candidate.IsFor(path.Join(exe.Dir, exe.Name)) || exe.Holder == "" && candidate.IsFor(exe.Path)
}

// familyOf makes a family of a profile. The findings of a team's own say where each need is written.
func familyOf(of *profile.Profile, own bool) family {
	listens := slices.ContainsFunc(of.Needs, func(n profile.Need) bool { return n.Listen != nil })
	return family{name: of.Name, profile: of, own: own, measured: of.MeasuredBy, queries: strings.Join(of.Queries, " "), exitStatusVaries: !listens, run: func(p *proc.Process) {
		if of.Omits != "" {
			p.Blind(model.BlindProgram, of.Omits)
		}
		flags, _ := flagsOf(of).Parse(p.Args[1:])
		given := func(word string) bool {
			return slices.ContainsFunc(p.Args[1:], func(arg string) bool { return arg == word || strings.HasPrefix(arg, word+"=") })
		}
		for _, n := range of.Needs {
			if p.Status().Failed() || slices.ContainsFunc(n.Unless, given) || len(n.If) > 0 && !slices.ContainsFunc(n.If, given) {
				continue
			}
			note := proc.Note{Log: strings.ReplaceAll(n.Log, "{uid}", account.Decimal(p.UID()))}
			if own {
				note.Step = model.Step{Text: "profile " + of.Name + " (" + n.Origin.String() + ")"}
			}
			meet(p, n, flags, note)
		}
		if own {
			p.MarkUnknownWrites()
		}
	}}
}

func flagsOf(of *profile.Profile) conf.Flags {
	names := slices.Clone(of.OtherFlags)
	for _, n := range of.Needs {
		names = append(names, n.Setting().Flag...)
	}
	return conf.Flags{Known: conf.Valued(undashed(names)), Words: !of.Getopt}
}

func undashed(flags []string) (names []string) {
	for _, flag := range flags {
		names = append(names, strings.TrimLeft(flag, "-"))
	}
	return names
}
