package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Diff returns the change as a unified diff, whose context stops short of any secret.
// It has no "diff --git" line, with which git would take the paths as relative to the
// repository's root.
func (f FileChange) Diff() string {
	from := diffLabel("a/", f.Path)
	if f.New {
		from = "/dev/null"
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, diffLabel("b/", f.Path))
	old, shift := slices.Collect(strings.Lines(string(f.Before))), 0
	for _, h := range f.hunks(old) {
		shift += h.write(&diff, old, shift)
	}
	return diff.String()
}

// needsZeroContext reports whether a change is directly above a secret. git apply
// takes such a hunk to be at the end of the file, unless it is told otherwise.
func (f FileChange) needsZeroContext() bool {
	old := slices.Collect(strings.Lines(string(f.Before)))
	return slices.ContainsFunc(f.hunks(old), func(h hunk) bool { return h.end == h.changes[len(h.changes)-1].end && h.end < len(old) })
}

// lineChange puts new text in place of the old lines from start up to end.
type lineChange struct {
	start, end int
	text       string
}

// hunk is changes with their context, which is the old lines from start up to end.
type hunk struct {
	start, end int
	changes    []lineChange
}

func (f FileChange) lineChanges(old []string) (changes []lineChange) {
	line, offset := 0, 0
	lineAt := func(at int) int {
		for ; offset < at; line++ {
			offset += len(old[line])
		}
		return line
	}
	for _, edit := range udiff.Lines(string(f.Before), string(f.After)) {
		change := lineChange{lineAt(edit.Start), lineAt(edit.End), edit.New}
		if last := len(changes) - 1; last >= 0 && changes[last].end == change.start {
			changes[last].end, changes[last].text = change.end, changes[last].text+change.text
		} else {
			changes = append(changes, change)
		}
	}
	return changes
}

func (f FileChange) hunks(old []string) (hunks []hunk) {
	isSecret, above, below := secretLines(old), udiff.DefaultContextLines, udiff.DefaultContextLines
	if f.holdsValues {
		above, below = 0, 1 // the least that git apply takes
	}
	for _, change := range f.lineChanges(old) {
		h := hunk{change.start, change.end, []lineChange{change}}
		for h.end < min(change.end+below, len(old)) && !isSecret(h.end) {
			h.end++
		}
		most := above
		if h.end < len(old) {
			most = min(above, h.end-change.end) // patch takes more above than below for the end of the file
		}
		for h.start > max(change.start-most, 0) && !isSecret(h.start-1) {
			h.start--
		}
		if last := len(hunks) - 1; last >= 0 && hunks[last].end >= h.start {
			hunks[last].end, hunks[last].changes = h.end, append(hunks[last].changes, change)
		} else {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// write returns how many lines the hunk adds. Those before it have added shift.
func (h hunk) write(diff *strings.Builder, old []string, shift int) (added int) {
	var body strings.Builder
	put := func(mark string, lines []string) {
		for _, line := range lines {
			if body.WriteString(mark + line); !strings.HasSuffix(line, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	at := h.start
	for _, change := range h.changes {
		lines := slices.Collect(strings.Lines(change.text))
		put(" ", old[at:change.start])
		put("-", old[change.start:change.end])
		put("+", lines)
		at, added = change.end, added+len(lines)-(change.end-change.start)
	}
	put(" ", old[at:h.end])
	fmt.Fprintf(diff, "@@ -%s +%s @@\n%s", lineRange(h.start, h.end-h.start), lineRange(h.start+shift, h.end-h.start+added), &body)
	return added
}

func lineRange(start, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	}
	return fmt.Sprintf("%d,%d", start+1, count)
}

var (
	// variableValue is withheld whatever the variable is called, and wherever its name stands.
	variableValue = lazy.Regexp(`\b(value|data|stringData|binaryData)"?\s*:`)
	opensBlock    = lazy.Regexp(`^\s*(?:- +)?"?([\w.-]+)"?\s*:\s*[|>]`)
	// templateAction stands for a value that is elsewhere, unless it quotes one.
	templateAction = lazy.Regexp(`\{\{[^"]*?\}\}`)
	secretKind     = lazy.Regexp(`\bkind"?\s*:\s*["']?Secret\b`)
)

// secretLines returns a test of whether the line of an index may hold a secret.
func secretLines(lines []string) func(int) bool {
	documents := document.Split(strings.Join(lines, ""))
	inSecret := func(i int) bool {
		next, _ := slices.BinarySearchFunc(documents, i+2, func(d document.Document, line int) int { return d.Line - line })
		return next > 0 && secretKind.MatchString(documents[next-1].Text)
	}
	return func(i int) bool {
		line := templateAction.ReplaceAllString(lines[i], "$$VALUE")
		if match := variableValue.FindStringSubmatch(line); match != nil && (match[1] == "value" || inSecret(i)) || secret.Mask(line) != line {
			return true
		}
		// An option's value may be the next item of a list.
		if i > 0 {
			if option := strings.Trim(strings.TrimPrefix(strings.TrimSpace(lines[i-1]), "- "), `"', \`); strings.HasPrefix(option, "-") && secret.Is(option, "value") {
				return true
			}
		}
		for above, indent := i-1, indentOf(line); above >= 0 && indent > 0; above-- {
			if outer := lines[above]; strings.TrimSpace(outer) != "" && indentOf(outer) < indent {
				indent = indentOf(outer)
				key := opensBlock.FindStringSubmatch(outer)
				if key != nil && (key[1] == "value" || secret.Is(key[1], "value")) || variableValue.MatchString(outer) && inSecret(i) {
					return true
				}
			}
		}
		return false
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// diffLabel marks the end of a name that has spaces, and quotes one with worse, as git does.
func diffLabel(prefix, path string) string {
	label := prefix + strings.TrimPrefix(path, "/")
	if strings.ContainsAny(label, "\"\\\t\r\n") {
		return fmt.Sprintf(`"%s"`, strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\t", `\t`, "\r", `\r`, "\n", `\n`).Replace(label))
	}
	if strings.Contains(label, " ") {
		label += "\t"
	}
	return label
}
