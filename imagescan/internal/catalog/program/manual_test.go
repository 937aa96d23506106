package program

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var updateManual = flag.Bool("update-manual", false, "write docs/reference/programs.md from the catalogue")

const introduction = `# Known programs

<!-- Generated from imagescan/internal/catalog/program by make docs. -->

When [start-up](../startup.md) reaches one of these programs, sccfit checks what the program would do. A denial of something in the
second column makes the workload fail. One in the third puts it at risk. To add a program of your own, write a [profile](../profiles.md).

A program is measured if a case in [fixtures/runtime](../../fixtures/runtime/README.md) or [fixtures/vendored](../../fixtures/vendored/README.md)
ran it. One that is not measured gives only risks. The cases run Debian 12's build, where there is one, and cover a program's main needs.
Other builds, and relatives such as Valkey, MySQL, cronie and pnpm, are taken to behave alike.

`

func TestManualIsCurrent(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Program | Needs in order to start | At risk | Measured |\n|---|---|---|---|\n")
	for _, f := range slices.SortedFunc(slices.Values(allFamilies()), func(a, b family) int {
		return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name))
	}) {
		if f.profile != nil {
			f.name, f.needs, f.risks = f.name+" (profile)", cmp.Or(describe(f.profile, ""), "Nothing"), describe(f.profile, profile.AtRisk)
		}
		if f.needs+f.risks == "" {
			t.Errorf("the table does not say what %s needs", f.name)
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", f.name, f.needs, f.risks, map[bool]string{true: "yes", false: "no"}[f.measured != ""])
	}
	checkout.Generated(t, "docs/reference/programs.md", introduction+table.String(), *updateManual)
}

// describe words the needs of a profile that have one outcome.
func describe(of *profile.Profile, outcome profile.Outcome) string {
	var all []string
	for _, n := range of.Needs {
		text := cmp.Or(n.Capability, "a passwd entry")
		if at := n.Path(); at != nil {
			verb := map[*profile.Path]string{n.Read: "read", n.Write: "write", n.Create: "make", n.Own: "own", n.Private: "keep private"}[at]
			text = "to " + verb + " `" + cmp.Or(append(slices.Clip(at.Flag), at.Default())...) + "`"
		} else if n.Listen != nil {
			text = "to listen on `" + cmp.Or(append(slices.Clip(n.Listen.Flag), n.Listen.Socket, strconv.Itoa(n.Listen.Port))...) + "`"
		}
		if n.IfDenied == outcome && !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	text := strings.Join(all, "; ")
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}
