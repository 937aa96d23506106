package program

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/profile"
)

var updateManual = flag.Bool("update-manual", false, "write the table in docs/programs.md from the catalogue")

func TestManualIsCurrent(t *testing.T) {
	const file = "../../../../docs/programs.md"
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
	got, err := os.ReadFile(file)
	want := regexp.MustCompile(`(?m)^\| Program \| Needs .*\n(\|.*\n)*`).ReplaceAllLiteralString(string(got), table.String())
	if err == nil && *updateManual {
		got, err = []byte(want), os.WriteFile(file, []byte(want), 0o644)
	}
	if err != nil || !strings.Contains(string(got), table.String()+"\n") {
		t.Errorf("docs/programs.md is out of date; run make docs (%v)", err)
	}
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
