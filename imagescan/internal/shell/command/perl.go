package command

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	perlInPlace = lazy.Regexp(`^-[pnlw0]*i`)
	// sedLike is a substitution that means the same to sed -E.
	sedLike = lazy.Regexp(`^s[/|#,](?:[^\\$(]|\\[^A-Za-z0-9]|\\[bsw]|\$[/|#,])*[/|#,]g?$`)
)

func perl(p *proc.Process) {
	switch options, operands := ParseLeading(p.Args[1:], "IMmeE"); {
	case editsInPlace(p):
	case options.Has("e", "E"):
		p.Application(func(p *proc.Process) {
			p.Args = append(p.Args[:1:1], operands...)
			evidence.InlinePerl(p, strings.Join(options.Values("e", "E"), "\n"))
		})
	case len(operands) == 0 || options.Has("c"):
		p.Application(evidence.General)
	default:
		p.Application(func(p *proc.Process) { evidence.Perl(p, operands[0]) })
	}
}

// editsInPlace follows perl -pi -e as the sed -i that it stands for, and reports whether the call is one.
func editsInPlace(p *proc.Process) bool {
	script := slices.IndexFunc(p.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "e") }) + 1
	if script == 0 || script == len(p.Args) || !slices.ContainsFunc(p.Args[:script], perlInPlace.MatchString) {
		return false
	}
	edit := proc.Unknown
	if sedLike.MatchString(p.Args[script]) && !slices.Contains(p.Args[script+1:], "-e") {
		edit = p.Args[script]
	}
	asSed := p.Fork()
	asSed.Args = append([]string{p.Args[0], "-E", "-i", "-e", edit}, p.Args[script+1:]...)
	p.Ignore(asSed.Try(sed)) // perl warns of a file that it cannot replace, and succeeds
	return true
}
