package edit

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestDiffStopsShortOfSecrets(t *testing.T) {
	const marker = "Zq7Xv9Kp2Lm4"
	for name, secret := range map[string]string{
		"a variable":        "env:\n- name: ANYTHING\n  value: " + marker + "\n",
		"a variable's text": "env:\n- name: ANYTHING\n  value: |\n    " + marker + "\n",
		"a key":             "password: " + marker + "\n",
		"a key's text":      "password: >\n  " + marker + "\n",
		"an option":         "args:\n- --password\n- " + marker + "\n",
		"a Secret":          "---\nkind: Secret\nstringData:\n  anything: " + marker + "\n---\n",
	} {
		for _, before := range []string{secret + "user: 1\nend: 1\n", "user: 1\nend: 1\n" + secret} {
			file := FileChange{Path: "a", Before: []byte(before), After: []byte(strings.Replace(before, "user: 1\n", "", 1))}
			if diff := file.Diff(); strings.Contains(diff, marker) || !strings.Contains(diff, "-user: 1\n end: 1\n") || file.needsZeroContext() {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	}
	if file := (FileChange{Before: []byte("user: 1\npassword: " + marker + "\n"), After: []byte("password: " + marker + "\n")}); !file.needsZeroContext() {
		t.Errorf("git apply would refuse this, and nothing says so:\n%s", file.Diff())
	}
}

// applyDiff is strict: every hunk must be exactly where its header says, in both versions.
func applyDiff(t *rapid.T, before, diff string) string {
	old, at := slices.Collect(strings.Lines(before)), 0
	var after []string
	start := func(lines string) int {
		first, _ := strconv.Atoi(strings.Split(lines[1:], ",")[0])
		return first - score(!strings.HasSuffix(lines, ",0"))
	}
	for _, line := range slices.Collect(strings.Lines(strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", "\x00\n")))[2:] {
		text := strings.Replace(line[1:], "\x00\n", "", 1)
		switch line[0] {
		case '@':
			header := strings.Fields(line)
			if after, at = append(after, old[at:start(header[1])]...), start(header[1]); len(after) != start(header[2]) {
				t.Fatalf("%s is misplaced in\n%s", line, diff)
			}
		case '+':
			after = append(after, text)
		default:
			if at++; old[at-1] != text {
				t.Fatalf("%q is not line %d in\n%s", text, at, diff)
			} else if line[0] == ' ' {
				after = append(after, text)
			}
		}
	}
	return strings.Join(append(after, old[at:]...), "")
}

func TestEveryDiffApplies(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "value: x\n"}), 0, 20).Draw(t, "lines")
		return strings.Join(lines, "") + rapid.SampledFrom([]string{"", "z"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		file := FileChange{Path: "a", Before: []byte(before), After: []byte(after), holdsValues: rapid.Bool().Draw(t, "values")}
		if diff := cmp.Diff(after, applyDiff(t, before, file.Diff())); diff != "" {
			t.Fatal(diff)
		}
	})
}
