package report

import (
	_ "embed"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

//go:embed glossary.txt
var glossary string

// Term is a name that a report prints, other than a rule's or an SCC's.
type Term struct{ Name, Sort, Meaning string }

// Terms lists them all. One name may have several meanings.
func Terms() (all []Term) {
	sort := ""
	for line := range strings.Lines(glossary) {
		if name, meaning, isTerm := strings.Cut(strings.TrimSpace(line), ": "); isTerm {
			all = append(all, Term{name, sort, meaning})
		} else {
			sort = name
		}
	}
	return all
}

// WriteTerm prints one meaning of a name.
func WriteTerm(out io.Writer, term Term, style Style) error {
	p := newPage(out, style)
	p.line(p.paint(bold, term.Name), ", as a ", term.Sort, ":")
	p.paragraph("  ", plain, term.Meaning)
	return p.Flush()
}

// WriteSCC prints what an SCC allows beyond restricted-v2.
func WriteSCC(out io.Writer, name string, allows []result.Demand, style Style) error {
	p := newPage(out, style)
	if len(allows) == 0 {
		p.line(p.paint(bold, name), ", as an SCC, gives a pod no more privilege than restricted-v2 does.")
		return p.Flush()
	}
	p.line(p.paint(bold, name), ", as an SCC, reaches the privilege ", string(result.Highest(allows).Privilege), ". Beyond restricted-v2 it allows:")
	for _, allowed := range allows {
		p.tagged("  ", plain, allowed.Reason, string(allowed.Privilege))
	}
	return p.Flush()
}
