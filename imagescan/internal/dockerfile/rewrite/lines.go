package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// textEdit is a file's content before and after all of its replacements.
type textEdit struct {
	path          string
	before, after string
	lines         []line // afterwards
}

// isNew reports whether a change wrote the line with that index.
func (t textEdit) isNew(i int) bool { return t.lines[i].number == 0 }

// line is a line of a file that is being edited.
type line struct {
	text   string // with its line end
	number int    // in the file before any change; 0 for a new line
}

func (p *Plan) replaceLines(changes []model.Change) error {
	var paths []string
	byPath := map[string][]model.Change{}
	for _, change := range changes {
		if change.Op != model.OpReplaceLines {
			continue
		}
		found, err := p.resolve(change.Path)
		if err != nil {
			return fmt.Errorf("edit %s: %w", change.Path, err)
		}
		if change.Path = found.Path; byPath[found.Path] == nil {
			paths = append(paths, found.Path)
		}
		if !slices.Contains(byPath[found.Path], change) {
			byPath[found.Path] = append(byPath[found.Path], change)
		}
	}
	for _, name := range paths {
		if err := p.editFile(name, byPath[name]); err != nil {
			return fmt.Errorf("edit %s: %w", name, err)
		}
	}
	return nil
}

func (p *Plan) editFile(name string, changes []model.Change) error {
	before, err := p.Files.At(name).Read()
	if err != nil {
		return err
	}
	after, lines, err := replace(string(before), changes)
	if err != nil || after == string(before) {
		return err
	}
	p.texts = append(p.texts, textEdit{name, string(before), after, lines})
	p.Files.Update(name, func(m *tree.Meta) { m.Content, m.Size = tree.Text(after), int64(len(after)) })
	return nil
}

// replace makes the replacements in a text. One whose lines are not where the
// original had them may count in the text as the earlier ones left it: it cures
// a fault that was found only after those.
func replace(original string, changes []model.Change) (string, []line, error) {
	text, lines := ended(original), numbered(original)
	if replaced(text, changes) {
		return original, lines, nil
	}
	for _, change := range changes {
		change.Old, change.New = ended(change.Old), ended(change.New)
		now := 1 + slices.IndexFunc(lines, func(l line) bool { return l.number == change.Line })
		if change.Line > 0 && model.HasLines(text, now, change.Old) {
			change.Line = now
		}
		edited, ok := change.ReplaceLines(text)
		if !ok && change.New != "" && strings.Contains("\n"+text, "\n"+change.New) {
			continue
		} else if !ok {
			first, _, _ := strings.Cut(change.Old, "\n")
			return "", nil, fmt.Errorf("line %d is not %q", change.Line, first)
		}
		var added []line
		for text := range strings.Lines(change.New) {
			added = append(added, line{text: text})
		}
		text, lines = edited, slices.Replace(lines, change.Line-1, change.Line-1+countLines(change.Old), added...)
	}
	if original != ended(original) {
		text = strings.TrimSuffix(text, "\n")
	}
	return text, lines, nil
}

// replaced reports whether a text is already the result of the changes.
func replaced(text string, changes []model.Change) bool {
	added := false
	for _, change := range changes {
		at := change.Line
		for _, other := range changes {
			if other.Line < change.Line {
				at += countLines(other.New) - countLines(other.Old)
			}
		}
		if !model.HasLines(text, at, ended(change.New)) || len(change.Old) > len(change.New) && model.HasLines(text, at, ended(change.Old)) {
			return false
		}
		added = added || change.New != ""
	}
	return added
}

func numbered(text string) []line {
	var lines []line
	for text := range strings.Lines(text) {
		lines = append(lines, line{ended(text), len(lines) + 1})
	}
	return lines
}

func countLines(text string) int { return strings.Count(ended(text), "\n") }

// ended gives a last line the newline that it may lack.
func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
