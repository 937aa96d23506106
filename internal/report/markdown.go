package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

const (
	longestComment = 65_000 // GitHub allows 65,536 characters
	longestSpan    = 400
	longestDetails = 4_000
)

// room is the bytes that each part of a page may take.
type room struct{ list, table, details, grants int }

var (
	wholePage = room{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}
	// oneComment, with its eleven lists and the headings, stays under longestComment. The grants get what is left.
	oneComment = room{list: 2_500, table: 12_000, details: 21_000}
)

// markdownMarker lets a job find its earlier comment, and edit it.
const markdownMarker = "<!-- sccfit -->"

// writeMarkdown writes a comment for a pull request. Users' text goes only in
// code: escaping would not keep a forge from making @name a mention, or a URL a link.
func writeMarkdown(out io.Writer, report *result.Report, style Style) error {
	each, rest := standings(report)
	var rows, folds []string
	titles, estate := report.Titles(), report.IsEstate()
	for _, i := range pressingFirst(each) {
		r, title := &report.Results[i], titles[i]
		if estate {
			title = strings.Replace(title, " of "+r.Repository, "", 1) + prefixed(", ", whose(r.Provenance))
		}
		rows = append(rows, markdownRow(r, title, each[i]))
		if len(each[i].objections) > 0 || r.Verdict.Severity() != result.Info || r.HasFailingPod() {
			folds = append(folds, markdownFold(r, title, details(r, each[i], style.Full)))
		}
	}
	packet, closing := newPacket(report), ClosingOf(report)
	render := func(room room) string {
		var page strings.Builder
		fmt.Fprintf(&page, "%s\n### sccfit: %s\n\n", markdownMarker, strings.ToLower(headline(rest.gate.Status)))
		fmt.Fprintf(&page, "**%s**%s. Judged against %s.\n", Count(len(report.Results), noun(report)), prefixed(": ", tally(report)), span(Against(report)))
		page.WriteString(room.bullets("", rest.gate.Reasons) + room.bullets("Since the baseline", progress(report)))
		if len(rows) > 0 {
			page.WriteString("\n| Gate | Workload | Verdict | Basis | Privilege | Smallest fix |\n|---|---|---|---|---|---|\n")
			page.WriteString(within(room.table, rows))
		}
		if len(folds) > 0 {
			page.WriteString("\n<details><summary>Findings and fixes</summary>\n" + within(room.details, folds) + "\n</details>\n")
		}
		page.WriteString(markdownLists(report, rest, room))
		if style.FixCommand != "" && slices.ContainsFunc(report.Results, func(r result.Result) bool { return len(r.Remedies) > 0 }) {
			page.WriteString("\nSee the fixes as a diff: " + span(style.FixCommand) + "\n")
		}
		return page.String() + markdownPacket(packet, room) + markdownClosing(closing, room)
	}
	page := render(wholePage)
	if len(page) > longestComment && !style.Full {
		cut := oneComment
		cut.grants = longestComment - len(render(cut))
		page = render(cut)
	}
	_, err := io.WriteString(out, page)
	return err
}

func markdownClosing(c Closing, room room) string {
	var stops, waivers []string
	for _, s := range c.Stops {
		stops = append(stops, s.String())
	}
	for _, file := range c.Waivers() {
		waivers = append(append(waivers, "# under waivers: in "+file.File), file.Lines...)
	}
	text := room.bullets("Left out", c.LeftOut) + "\n**" + c.Headline + "**\n" + room.bullets("", stops)
	if len(waivers) > 0 {
		text += "\n<details><summary>Waivers, to accept one on the record</summary>\n" + room.bullets("", waivers) + "\n</details>\n"
	}
	return text
}

func markdownLists(report *result.Report, rest standing, room room) string {
	var others, notes, layers []string
	for _, o := range rest.objections {
		if o.Subject != "" && (!o.Stands() || o.Effect == result.Failed) {
			others = append(others, objectionText(o)+prefixed("; ", excuse(rest.gate, o)))
		}
	}
	for _, note := range report.Notes {
		notes = append(notes, located(note.Source, note.Message))
	}
	for _, layer := range report.Layers {
		layers = append(layers, fmt.Sprintf("%s: %s %s", blame(layer), layer.Digest, layer.Instruction))
	}
	return room.bullets("Files and grants", others) + room.bullets("Terms", terms(rest.gate)) + room.bullets("Notes", notes) +
		room.bullets(layersHeading, layers)
}

// pressingFirst orders results so that what stops the gate is the last to be cut.
func pressingFirst(each []standing) []int {
	order := make([]int, len(each))
	for i := range order {
		order[i] = i
	}
	rank := func(i int) int {
		return slices.Index([]result.Status{result.Failed, result.Incomplete, result.Passed}, each[i].status())
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return order
}

func tally(report *result.Report) string {
	counts := report.Counts()
	var parts []string
	for _, verdict := range result.Verdicts {
		if n := counts[verdict]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	return strings.Join(parts, ", ") + readiness(report)
}

func markdownRow(r *result.Result, title string, s standing) string {
	word := s.word()
	if s.status() != result.Passed {
		word = "**" + word + "**"
	}
	fix := ""
	if need := effortOf(r); need != noEffort {
		fix = need.Label
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |\n", word, strings.ReplaceAll(span(title), "|", `\|`), r.Verdict, r.Basis, r.Privilege, fix)
}

func markdownFold(r *result.Result, title, text string) string {
	text = clip(text, longestDetails)
	fence := strings.Repeat("`", max(3, longestRun(text)+1))
	return fmt.Sprintf("\n**%s** %s %s\n\n%stext\n%s\n%[4]s\n", r.Verdict, span(title), span(r.Source.String()), fence, strings.TrimRight(text, "\n"))
}

func (r room) bullets(heading string, texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = "- " + span(text) + "\n"
	}
	if heading != "" {
		heading = "\n**" + heading + "**\n"
	}
	return heading + "\n" + within(r.list, items)
}

// within joins as many whole pieces as there is room for, and counts the rest.
func within(room int, pieces []string) string {
	var text strings.Builder
	for i, piece := range pieces {
		if text.Len()+len(piece) > room {
			fmt.Fprintf(&text, "\n_And %d more. Pass -v to see them all._\n", len(pieces)-i)
			break
		}
		text.WriteString(piece)
	}
	return text.String()
}

func span(text string) string { return wholeSpan(clip(printable.Line(text), longestSpan)) }

// wholeSpan makes a code span that the text cannot end.
func wholeSpan(text string) string {
	if text = strings.TrimSpace(printable.Line(text)); text == "" {
		return ""
	}
	ticks := strings.Repeat("`", longestRun(text)+1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func longestRun(text string) int {
	longest := 0
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

// clip shortens text to at most that many bytes.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-3], "") + "..."
}
