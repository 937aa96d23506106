package tui

import (
	"context"
	"fmt"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/tui/internal/inspect"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

func (t *filesTab) showFile(tree *inspect.Tree, name string) tea.Cmd {
	return runInForeground(t.app, "Reading "+name, func(context.Context) ([]string, error) {
		lines, err := tree.Text(name)
		if err != nil {
			return nil, fmt.Errorf("%s is not shown: %w", name, err)
		}
		return lines, nil
	}, func(lines []string) tea.Cmd {
		t.showText(name+", with secrets masked", func(width int) (block paint.Block) {
			digits := len(strconv.Itoa(len(lines)))
			for i, line := range lines {
				// Wrapping takes time with the square of the length, which a minified script would show.
				const longest = 2000
				block.Wrap(paint.Join(paint.Muted.Textf("%*d", digits, i+1), paint.Faint.Text(" │ ")), paint.Plain.Code(line).Cut(0, longest), width)
			}
			return block
		})
		return nil
	})
}

func (t *filesTab) askToFind(tree *inspect.Tree) {
	const most = 500
	t.ask("Find a file", "Part of a name or of a path, or a pattern such as *.conf.", "", func(sought string) (tea.Cmd, error) {
		find := func(ctx context.Context) ([]string, error) { return tree.Find(ctx, sought, most) }
		return runInForeground(t.app, "Searching", find, func(found []string) tea.Cmd {
			choices := make([]choice, len(found))
			for i, name := range found {
				choices[i] = choice{name: name, pick: only(func() { tree.Reveal(name); t.drawn = nil })}
			}
			switch len(found) {
			case 0:
				t.warn("No file matches %s.", sought)
			case 1:
				return choices[0].pick()
			default:
				t.offer(either(len(found) == most, "The first ", "")+strconv.Itoa(len(found))+" files that match", choices, "")
			}
			return nil
		}), nil
	})
}
