package tui

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/inspect"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// filesTab is a container's tree, marked by what its identity may do.
type filesTab struct {
	*detail
	window    window
	container string        // empty for the one at fault
	drawn     *inspect.Tree // the tree that the window was centred on
}

func (t *filesTab) title() (string, int) { return "Files", 0 }

// tree is nil until the workload has been inspected.
func (t *filesTab) tree() (tree *inspect.Tree, index int) {
	if t.inspection == nil || len(t.inspection.Trees) == 0 {
		return nil, 0
	}
	trees := t.inspection.Trees
	if index = slices.IndexFunc(trees, func(tree *inspect.Tree) bool { return tree.Container == t.container }); index < 0 {
		index = max(0, slices.IndexFunc(trees, (*inspect.Tree).HasFaults))
	}
	return trees[index], index
}

func (t *filesTab) reveal(finding *result.Finding) {
	t.container, t.drawn = finding.Container, nil
	if tree, _ := t.tree(); tree != nil {
		tree.RevealFault(finding.Path)
	}
}

func (t *filesTab) actions() []action {
	tree, index := t.tree()
	if tree == nil {
		return nil
	}
	var actions []action
	if trees := t.inspection.Trees; len(trees) > 1 {
		actions = append(actions, keyContainer.does(func() { t.container = trees[(index+1)%len(trees)].Container }).hinted("container"))
	}
	entry := tree.Selected()
	if entry == nil {
		return actions
	}
	if tree.HasFaults() {
		actions = append(actions, keyNextFault.does(func() { tree.NextFault(); t.drawn = nil }).hinted("next fault"))
	}
	enter := keyEnter.runs(func() tea.Cmd { return t.showFile(tree, entry.Path) }).hinted("read")
	if entry.Open {
		enter = keyEnter.does(tree.Close).hinted("fold")
	} else if entry.Type == model.Directory {
		enter = keyEnter.does(tree.Open).hinted("unfold")
	}
	find := keyFilter.does(func() { t.askToFind(tree) }).hinted("find")
	return slices.Concat(actions, []action{enter, find, keyRight.does(tree.Open), keyLeft.does(tree.Close)}, moves(tree.Move, t.window.height))
}

func (t *filesTab) draw(width, height int) paint.Block {
	tree, index := t.tree()
	if tree == nil {
		return emptyState(width, paint.Muted.Text("Opening the image…"))
	}
	screen := paint.Block{t.whose(index)}
	if tree.Err != nil {
		return append(screen, noTree(tree.Err, width)...)
	}
	if height >= 20 {
		screen.Space()
	}
	ownerWidth := len("OWNER")
	for i := range tree.Entries {
		ownerWidth = min(max(ownerWidth, len(tree.Entries[i].Owner)), width/4)
	}
	row := func(may, mode, owner, name paint.Line) paint.Line {
		return paint.Separate(paint.Gap(2), may.Fit(3), mode.Fit(4), owner.Fit(ownerWidth), name)
	}
	title := paint.Muted.Text
	screen.Add(paint.Join(paint.Gap(2), row(title("MAY"), title("MODE"), title("OWNER"), title("PATH"))))

	about := aboutFile(tree.Selected(), width)
	tall := height - len(screen) - len(about)
	if t.drawn != tree {
		t.drawn, t.window.top = tree, max(0, tree.Cursor-tall/2)
	}
	screen.Add(t.window.list(len(tree.Entries), tree.Cursor, tree.Move, width, tall, func(i int) paint.Line {
		entry := &tree.Entries[i]
		owner := cmp.Or(entry.Owner, fmt.Sprintf("%d:%d", entry.UID, entry.GID))
		return row(permissions(entry), paint.Muted.Text(entry.Mode.String()), paint.Muted.Text(owner), fileName(entry))
	}).Fit(width, tall)...)
	return append(screen, about...)
}

func (t *filesTab) whose(index int) paint.Line {
	r := &t.item.Result
	c := r.Containers[min(index, len(r.Containers)-1)]
	name := paint.Strong.Text(c.Name)
	if len(r.Containers) > 1 {
		name = paint.Join(name, paint.Muted.Textf(" (%d of %d)", index+1, len(r.Containers)))
	}
	who := paint.Plain.Text(either(r.Admission.Admitted, " as ", " if it were admitted as ") + report.Identity(c))
	return paint.Join(paint.Gap(2), name, who, dot, paint.Muted.Text(c.Image))
}

func noTree(why error, width int) paint.Block {
	switch {
	case errors.Is(why, scan.ErrPending):
		return emptyState(width, paint.Muted.Text("The image is being read. Its files will appear here."))
	case errors.Is(why, inspect.ErrNoImages):
		return emptyState(width, paint.Strong.Text("Images were left out."), "Start again without --no-images to see their files.")
	}
	return emptyState(width, paint.Odd.Text("These files cannot be shown."), why.Error(), "The Findings tab says what to do. Press r to try again.")
}

// permissions spells what the identity may do, with ! for what it needs and lacks.
func permissions(entry *inspect.Entry) paint.Line {
	var missing model.Access
	for _, fault := range entry.Faults {
		missing |= fault.Missing
	}
	var line paint.Line
	for _, access := range []model.Access{model.Read, model.Write, model.Execute} {
		letter := paint.Faint.Text("-")
		switch {
		case entry.Allowed&access == 0 && missing&access != 0:
			letter = paint.Bad.Text("!")
		case entry.Allowed&access == model.Write:
			letter = paint.Good.Text("w")
		case entry.Allowed&access != 0:
			letter = paint.Plain.Text(access.String())
		}
		line = paint.Join(line, letter)
	}
	return line
}

func fileName(entry *inspect.Entry) paint.Line {
	name, fold, ink := path.Base(entry.Path), "  ", paint.Plain
	if entry.Type == model.Directory {
		name, fold, ink = strings.TrimSuffix(name, "/")+"/", either(entry.Open, "▼ ", "» "), paint.Accent
	}
	var notes []paint.Line
	if entry.Type == model.Symlink {
		notes = append(notes, paint.Muted.Text("→ "+entry.Link))
	}
	if mount := entry.Mount; mount != nil {
		notes = append(notes, paint.Odd.Text("volume "+mount.Volume+either(mount.ReadOnly, ", read-only", "")))
	}
	if len(entry.Capabilities) > 0 {
		notes = append(notes, paint.Warn.Text(strings.Join(entry.Capabilities, ",")))
	}
	if len(entry.Faults) > 0 {
		ink = faultInk(entry.Faults[0])
		notes = append(notes, ink.Text("◄ "+either(entry.Faults[0].Doubt == "", "denied", "at risk")))
	}
	return paint.Join(paint.Gap(2*entry.Depth), paint.Muted.Text(fold), ink.Text(name), paint.Gap(2), paint.Separate(paint.Gap(2), notes...))
}

func faultInk(fault model.Fault) paint.Ink {
	if fault.Doubt != "" {
		return paint.Warn
	}
	return paint.Bad
}

// aboutFile is always three lines, so that the list above it keeps still.
func aboutFile(entry *inspect.Entry, width int) paint.Block {
	about := paint.Block{rule(paint.Strong.Text(entry.Path), width)}
	if len(entry.Faults) > 0 {
		fault := entry.Faults[0]
		line := faultInk(fault).Text("  " + rules.Message(fault))
		if more := len(entry.Faults) - 1; more > 0 {
			line = paint.Join(line, paint.Muted.Textf(", and %d more", more))
		}
		about.Add(line)
	}
	if origin := entry.Origin.String(); origin != "" {
		about.Add(paint.Muted.Text("  set by " + origin))
	}
	return about.Fit(width, 3)
}
