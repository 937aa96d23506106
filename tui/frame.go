package tui

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// The smallest screen that can be drawn on.
const narrowest, lowest = 50, 14

// View implements tea.Model.
func (a *app) View() tea.View {
	theme := paint.Basic
	if a.background != nil && a.colors >= colorprofile.ANSI256 {
		theme = a.background
	}
	screen, cursor := a.draw()
	return tea.View{Content: theme.Render(screen), Cursor: cursor, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (a *app) draw() (paint.Block, *tea.Cursor) {
	if a.width < narrowest || a.height < lowest {
		var screen paint.Block
		screen.Wrap(nil, paint.Warn.Textf("Make the window at least %d by %d, or press q to quit.", narrowest, lowest), a.width)
		return screen.Fit(a.width, a.height), nil
	}
	width := a.width - 2
	header, status := a.header(width), a.status(width)
	height := a.height - len(header) - len(status) - 1

	screen := header
	screen.Add(a.page().draw(width, height).Fit(width, height)...)
	screen.Add(status...)
	screen = screen.Indent(paint.Gap(1)).Fit(a.width, a.height-1)
	var cursor *tea.Cursor
	if a.dialog != nil {
		screen, cursor = a.dialog.drawOver(screen)
	}
	screen.Add(paint.Join(paint.Gap(1), a.footer(width)).Fit(a.width))
	return screen, cursor
}

// header says what is judged, against what, and what is only supposed.
func (a *app) header(width int) paint.Block {
	badge := paint.Join(paint.Badge.Text(" sccfit "), paint.Gap(1))
	source, against, pending := paint.Strong.Text(a.source()), a.against(width), a.pending()
	var header paint.Block
	if width >= sideBySide {
		source = source.FitEnd(min(source.Width(), width/4))
		header.Add(paint.Spread(paint.Join(badge, source, paint.Gap(4), against), pending, width))
	} else {
		header.Add(paint.Spread(paint.Join(badge, source), pending, width), against)
	}
	if a.session.Supposing() {
		header.Add(a.whatIfBanner(width))
	}
	return header
}

func (a *app) source() string {
	config := a.session.Config()
	switch {
	case config.Cluster.AllNamespaces:
		return "every project"
	case config.ReadsProject() && a.session.Scan() != nil:
		return "project " + a.session.Scan().Config.Files.Namespace + ", live"
	}
	names := slices.Clone(config.Targets)
	if len(names) == 0 {
		for _, link := range config.Builds.Dockerfiles {
			names = append(names, link.To)
		}
	}
	if here, err := os.Getwd(); err == nil && slices.Contains(names, ".") {
		names[slices.Index(names, ".")] = filepath.Base(here) + "/"
	}
	return strings.Join(names, " ")
}

// against gives the release, and the project and range of the selected workload.
// Where that is too long, a star stands for "assumed".
func (a *app) against(width int) paint.Line {
	if line := a.platform(" (assumed)"); line.Width() <= width {
		return line
	}
	line := a.platform("*")
	if strings.Contains(line.String(), "*") {
		return paint.Spread(line, paint.Warn.Text("* assumed"), width)
	}
	return line
}

func (a *app) platform(assumedMark string) paint.Line {
	s := a.session.Scan()
	if s == nil {
		return nil
	}
	fact := func(name, value string, assumed bool) paint.Line {
		line := paint.Join(paint.Muted.Text(name+" "), paint.Plain.Text(value))
		if assumed {
			line = paint.Join(line, paint.Warn.Text(assumedMark))
		}
		return line
	}
	release := fact("OpenShift", s.Platform.Release.String(), s.Platform.ReleaseAssumed)
	var project, uids, policy paint.Line
	if subject, ok := a.subjectInView(); ok {
		w := subject.Workload
		project = fact("project", w.Namespace, w.NamespaceAssumed && s.Config.Files.Namespace == "")
		if allocation, err := subject.Inputs.Policy.Allocation(w.Namespace); err == nil {
			uids = fact("UIDs", allocation.UIDs.String(), allocation.Assumed)
		}
	}
	if s.Platform.Source != result.DefaultPolicy {
		policy = fact("policy of", s.Platform.Source, false)
	}
	return paint.Separate(dot, release, project, uids, policy)
}

// itemInView is the selected workload, or else the nearest thing to one. It is nil if there are none.
func (a *app) itemInView() *listing.Item {
	switch entry := a.listing.Selected(); {
	case entry.Item != nil:
		return entry.Item
	case entry.Group != nil:
		return entry.Group.Items[0]
	case len(a.listing.Items) > 0:
		return &a.listing.Items[0]
	}
	return nil
}

func (a *app) subjectInView() (scan.Subject, bool) {
	if item := a.itemInView(); item != nil {
		return a.session.Subject(item.Key)
	}
	return scan.Subject{}, false
}

// pending is what waits for the user: the gate, and staged remedies.
func (a *app) pending() paint.Line {
	var staged paint.Line
	if n := a.session.Staged(); n > 0 {
		staged = paint.Join(stagedMark, paint.Good.Textf(" %d staged ", n), paint.Muted.Textf("(%s)", keyWrite.label))
	}
	return paint.Separate(paint.Gap(2), staged, a.gateBadge())
}

func (a *app) whatIfBanner(width int) paint.Line {
	var changes []string
	if name := a.session.Config().SCC; name != "" {
		changes = append(changes, name+" were granted and pinned (--scc)")
	}
	var effect paint.Line
	for _, change := range a.session.Supposed() {
		changes = append(changes, change.String())
		effect = paint.Join(changedMark, paint.Warn.Textf(" %d changed", a.listing.Summary.Changed))
	}
	badge := paint.Join(paint.Alert.Text(" what if "), paint.Gap(1))
	text := paint.Warn.Text(strings.Join(changes, ", and ")).FitEnd(width - badge.Width() - effect.Width() - 2)
	return paint.Spread(paint.Join(badge, text), effect, width)
}

// status is the answer to the last key, or else the work that is under way.
func (a *app) status(width int) paint.Block {
	const tallest = 4
	line := a.notice
	if line == nil {
		line = paint.Muted.Text(a.activity())
	}
	var status paint.Block
	status.Wrap(nil, line, width)
	return status[:min(len(status), tallest)]
}

func (a *app) activity() string {
	switch read, total := a.session.Images(); {
	case a.session.Writing():
		return "Writing, and checking the result…"
	case a.foreground.Busy():
		return a.foregroundName + "…"
	case a.session.Verifying():
		return "Running containers…"
	case a.session.Loading():
		return "Scanning…"
	case read < total:
		return fmt.Sprintf("Reading images: %d of %d done…", read, total)
	case a.listing.Summary.Outdated > 0:
		return "Judging " + report.Count(a.listing.Summary.Outdated, "workload") + " again…"
	case a.session.Busy():
		return "Finding remedies…"
	}
	return ""
}

// footer shows as many of the screen's own keys as fit, and always the way to the rest.
func (a *app) footer(width int) paint.Line {
	hint := func(key *binding, text string) paint.Line {
		label, _, _ := strings.Cut(key.label, " ")
		return paint.Join(paint.Heading.Text(label), paint.Muted.Text(" "+cmp.Or(text, key.help)))
	}
	var hints, always paint.Line
	if a.dialog == nil {
		always = paint.Join(hint(keyHelp, ""), paint.Gap(2), hint(keyQuit, ""))
	}
	shown := map[*binding]bool{}
	for _, action := range a.actions() {
		if action.hint != "" && !shown[action.binding] {
			longer := paint.Separate(paint.Gap(2), hints, hint(action.binding, action.hint))
			if longer.Width()+always.Width()+2 > width {
				break
			}
			hints = longer
		}
		shown[action.binding] = true
	}
	return paint.Spread(hints, always, width)
}
