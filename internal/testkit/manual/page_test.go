package manual

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

func TestEveryCommandHasATest(t *testing.T) {
	inProse := regexp.MustCompile("`(oc|kubectl)[ -]sccfit [a-z][^`]*`")
	for name, page := range pages(t) {
		if _, err := parse(page); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if command := inProse.FindString(page); command != "" && path.Dir(name) != "docs/reference" {
			t.Errorf("%s: no test runs %s; put it in an sh or a console block", name, command)
		}
	}
	for setting, file := range map[string]string{"Offline": "internal/cli", "Cluster": "e2e/cluster", "Engine": "e2e/containers", "Release": "e2e/release"} {
		if text, err := os.ReadFile(checkout.Path(file, "manual_test.go")); !strings.Contains(string(text), "Setting: manual."+setting) {
			t.Errorf("%s does not run the blocks that need %s: %v", file, setting, err)
		}
	}
}

func TestACommandThatWouldNotBeRunIsAnError(t *testing.T) {
	for _, page := range []string{
		"```text\n$ oc sccfit scan\n```", "```bash\noc sccfit scan\n```", "```\nmake test\n```", "```sh openshift\noc sccfit scan\n```", "```console\nREADY\n```",
	} {
		if _, err := parse(page); err == nil {
			t.Errorf("no error for:\n%s", page)
		}
	}
}

func TestShownOutputMustBeWhatIsPrinted(t *testing.T) {
	const printed = "one\ntwo and three  \nfour\n"
	for shown, untrue := range map[string]string{
		"one\ntwo and three\nfour\n": "",
		"...\ntwo ...\n  ...\n":      "",
		"one\nfour\n":                "four\n",
		"two and three\n...\n":       "two and three\n",
		"...\nfour\n...\none\n":      "one\n",
		"one\ntwo\n...\n":            "two\n",
		"one\n":                      "the end of the output",
	} {
		if got := firstUntrueLine(shown, printed); got != untrue {
			t.Errorf("%q: got %q, want %q", shown, got, untrue)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all, link := pages(t), regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	for name, page := range all {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			target := name
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := os.Stat(checkout.Path(target)); err != nil || match[2] != "" && !slices.Contains(anchors(all[target]), match[2]) {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (all []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}
