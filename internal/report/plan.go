package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// PlanFormats lists the ways to render a report's Plan, the default first.
var PlanFormats = FormatList{{"text", writePlanText}, {"json", writePlanJSON}, {"markdown", writePlanMarkdown}, {"csv", writePlanCSV}, {"html", folding(writeHTML)}}

func writePlanJSON(out io.Writer, report *result.Report, _ Style) error {
	return encodeJSON(out, report.Plan)
}

// PlanHeadline words how far a migration has come, and how far the plan takes it.
func PlanHeadline(plan *result.Plan) string {
	text := fmt.Sprintf("%d of %s %s %s", plan.Ready, Count(plan.Total, "workload"), isOrAre(plan.Ready), plan.Goal)
	if len(plan.Changes) == 0 {
		return text + ". There is nothing to change."
	}
	changes, last := Count(len(plan.Changes), "change"), plan.Changes[len(plan.Changes)-1].Ready
	if plan.OverLimit > 0 {
		return fmt.Sprintf("%s, but %s on a grant that fails the gate. The plan has %s, and ends with %d %s.",
			text, countOf(plan.OverLimit, "relies", "rely"), changes, last, plan.Goal)
	}
	if plan.Ready == plan.Total {
		return fmt.Sprintf("%s, but the plan still has %s.", text, changes)
	}
	return fmt.Sprintf("%s. The plan has %s, and takes that to %d.", text, changes, last)
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// RunningTotal words the total after a change, which is counted from 1: "after these 3, 140 of 200 are ready".
func RunningTotal(plan *result.Plan, number int) string {
	ready, after := plan.Changes[number-1].Ready, fmt.Sprintf("after these %d", number)
	if number == 1 {
		after = "after this"
	}
	return fmt.Sprintf("%s, %d of %d %s %s", after, ready, plan.Total, isOrAre(ready), plan.Goal)
}

// planMethod says where the totals come from.
func planMethod(plan *result.Plan) string {
	if plan.Judged {
		return "Each total comes from making the changes so far in the model, and judging again."
	}
	return "The totals come from each saved remedy's own proof. Run each command in its repository, with the targets and flags of the saved scan."
}

// changeOwner words who makes a change: "@shop/web (cluster admin, developer)".
func changeOwner(change result.Change) string {
	var roles []string
	for _, role := range change.Who {
		roles = append(roles, strings.ReplaceAll(string(role), "-", " "))
	}
	if len(change.Owners) == 0 || len(roles) == 0 {
		return strings.Join(slices.Concat(change.Owners, roles), ", ")
	}
	return someOf(change.Owners, len(change.Owners), 5) + " (" + strings.Join(roles, ", ") + ")"
}

func changeWorkloads(change result.Change) []string {
	titles := make([]string, len(change.Workloads))
	for i, w := range change.Workloads {
		titles[i] = w.Title()
	}
	return titles
}

func changeAfter(change result.Change) string {
	numbers := make([]string, len(change.After))
	for i, number := range change.After {
		numbers[i] = strconv.Itoa(number)
	}
	return strings.Join(numbers, ", ")
}

// Fact is one labelled line about a change.
type Fact struct{ Label, Text string }

// ChangeFacts lists what there is to say of a change besides its summary. It names at most that many of a kind.
func ChangeFacts(report *result.Report, change result.Change, most int) []Fact {
	facts := []Fact{{"for", someOf(changeWorkloads(change), len(change.Workloads), most)}, {"owner", changeOwner(change)}}
	if report.IsEstate() {
		facts = append(facts, Fact{"in", someOf(change.Repositories, len(change.Repositories), most)})
	}
	facts = append(facts, Fact{"files", someOf(change.Files, len(change.Files), most)}, Fact{"after", changeAfter(change)})
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

func unjudged(plan *result.Plan) []string {
	var sentences []string
	for _, n := range plan.NotJudged {
		sentences = append(sentences, WhyNotJudged(n)+prefixed("; ", n.Settle))
	}
	return sentences
}

func writePlanText(out io.Writer, report *result.Report, style Style) error {
	p, plan, most := newPage(out, style), report.Plan, 4
	if style.Full {
		most = plan.Total + 1000
	}
	p.paragraph("", bold, PlanHeadline(plan))
	for i, change := range plan.Changes {
		p.line()
		p.tagged(p.paint(bold, fmt.Sprintf("%2d. ", i+1)), bold, change.Summary, string(change.Kind))
		for _, detail := range change.Details {
			p.paragraph("    "+p.paint(faint, "- "), plain, detail)
		}
		for _, f := range ChangeFacts(report, change, most) {
			p.paragraph("    "+p.paint(faint, fmt.Sprintf("%-7s", f.Label)), plain, f.Text)
		}
		p.line("    ", p.paint(cyan, change.Command))
		p.line("    ", p.paint(green, RunningTotal(plan, i+1)))
	}
	p.line()
	if stops := unjudged(plan); len(stops) > 0 {
		p.line(p.paint(purple, countOf(len(stops), "thing was not judged, and may add to the plan:", "things were not judged, and may add to the plan:")))
		p.some(len(stops), func(i int) { p.paragraph("  ", plain, stops[i]) })
	}
	for _, sentence := range slices.Concat(progress(report), []string{"Judged against " + Against(report) + ".", planMethod(plan)}) {
		p.paragraph("", faint, sentence)
	}
	return p.Flush()
}

// writePlanMarkdown writes a checklist for a tracker, and then the reviewer's packet.
func writePlanMarkdown(out io.Writer, report *result.Report, _ Style) error {
	var page strings.Builder
	plan := report.Plan
	fmt.Fprintf(&page, "%s\n## Migration plan\n\n%s\n\nJudged against %s. %s\n\n", markdownMarker, PlanHeadline(plan), span(Against(report)), planMethod(plan))
	for i, change := range plan.Changes {
		fmt.Fprintf(&page, "- [ ] **%d. %s:** %s\n", i+1, change.Kind, span(change.Summary))
		for _, detail := range change.Details {
			fmt.Fprintf(&page, "  - %s\n", span(detail))
		}
		for _, f := range ChangeFacts(report, change, 10) {
			fmt.Fprintf(&page, "  - %s: %s\n", f.Label, span(f.Text))
		}
		fmt.Fprintf(&page, "  - run: %s\n  - %s\n", wholeSpan(change.Command), RunningTotal(plan, i+1))
	}
	page.WriteString(wholePage.bullets("Since the baseline", progress(report)) + markdownPacket(newPacket(report), wholePage))
	_, err := io.WriteString(out, page.String())
	return err
}

func writePlanCSV(out io.Writer, report *result.Report, _ Style) error {
	rows := [][]string{strings.Fields("step id kind summary details owners roles repositories files command after workloads ready_after total workload_names")}
	for i, change := range report.Plan.Changes {
		rows = append(rows, []string{
			strconv.Itoa(i + 1), change.ID, string(change.Kind), change.Summary, strings.Join(change.Details, "; "), strings.Join(change.Owners, " "),
			changeOwner(result.Change{Who: change.Who}), strings.Join(change.Repositories, " "), someOf(change.Files, len(change.Files), cellItems), change.Command, changeAfter(change),
			strconv.Itoa(len(change.Workloads)), strconv.Itoa(change.Ready), strconv.Itoa(report.Plan.Total), someOf(changeWorkloads(change), len(change.Workloads), cellItems),
		})
	}
	for _, sentence := range unjudged(report.Plan) {
		rows = append(rows, append([]string{"", "", "not-judged", sentence}, make([]string, len(rows[0])-4)...))
	}
	return writeRows(out, rows)
}

// cellItems keeps a list within the 32,767 characters of a spreadsheet's cell.
const cellItems = 200

// planBar is one change in the chart, in workloads: those that were ready before it, and those that it adds.
type planBar struct {
	result.Change
	Number, Before, Gain int
}

func planBars(plan *result.Plan) []planBar {
	bars, before := make([]planBar, len(plan.Changes)), plan.Ready
	for i, change := range plan.Changes {
		bars[i], before = planBar{change, i + 1, min(before, change.Ready), max(change.Ready-before, 0)}, change.Ready
	}
	return bars
}
