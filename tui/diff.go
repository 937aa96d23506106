package tui

import (
	"strings"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// describeChanges shows a changeset whole: what it cannot do, its diffs, and its commands.
func describeChanges(changes *edit.Changeset, diffs []string, width int) paint.Block {
	var block paint.Block
	for _, skipped := range changes.Skipped {
		block.Wrap(paint.Bad.Text("not fixed  "), paint.Plain.Text(skipped.Message), width)
	}
	for _, note := range changes.Notes {
		block.Wrap(paint.Warn.Text("note  "), paint.Plain.Text(note.Message), width)
	}
	for i, file := range changes.Files {
		block.Space()
		block.Add(fileDiff(file, diffs[i], width)...)
	}
	if instructions := changes.Instructions(); instructions != "" {
		block.Space()
		block.Add(rule(paint.Strong.Text("for you to run; sccfit never changes a cluster"), width))
		for line := range strings.Lines(instructions) {
			block.Wrap(nil, paint.Accent.Code(line), width)
		}
	}
	if len(block) == 0 {
		block.Add(paint.Muted.Text("No file needs to change."))
	}
	return block
}

// fileDiff wraps long lines, since nobody should confirm what they could not read.
func fileDiff(file edit.FileChange, diff string, width int) paint.Block {
	const headerLines = 2 // --- and +++
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	var body paint.Block
	added, removed := 0, 0
	for _, line := range lines[min(headerLines, len(lines)):] {
		sign, text := line[:min(1, len(line))], line[min(1, len(line)):]
		switch sign {
		case "+":
			added++
			body.Wrap(paint.Good.Text("+ "), paint.Good.Code(text), width)
		case "-":
			removed++
			body.Wrap(paint.Bad.Text("- "), paint.Bad.Code(text), width)
		case "@":
			body.Add(paint.Muted.Text(line))
		default:
			body.Wrap(paint.Gap(2), paint.Plain.Code(text), width)
		}
	}
	title := paint.Join(paint.Strong.Text(file.Path), paint.Muted.Text(either(file.New, " (new)", "")),
		paint.Good.Textf("  +%d", added), paint.Bad.Textf(" -%d", removed))
	return append(paint.Block{rule(title, width)}, body...)
}

func located(source result.Source, message string) string {
	if source.File == "" {
		return message
	}
	return source.String() + ": " + message
}
