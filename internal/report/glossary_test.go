package report

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

// The names are taken from the source, so that one added later is not forgotten.
func TestEveryPrintedNameIsExplained(t *testing.T) {
	for files, constant := range map[string]string{
		"internal/result/*.go": `\w+ +(?:Verdict|Basis|Privilege|Status|WaiverState|PassReason|Proof|RemedyKind|HarmKind)|Check\w+`,
		"imagescan/model/*.go": `\w+ +BlindSpotKind`,
		"internal/remedy/*.go": `id[A-Z]\w+`,
		"internal/audit/*.go":  `\w+(?:SCC|Grant|Default|Range|Restart|WouldDo)`,
	} {
		names, _ := filepath.Glob(checkout.Path(files))
		found := 0
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(`(?m)^\t(?:`+constant+`) += "([a-z-]+)"`).FindAllSubmatch(text, -1) {
				word := string(match[1])
				if found++; gate.Describe(word) == nil && !slices.ContainsFunc(Terms(), func(term Term) bool { return term.Name == word }) {
					t.Errorf("explain does not know %s, from %s", word, name)
				}
			}
		}
		if found == 0 {
			t.Errorf("no names were found in %s", files)
		}
	}
}
