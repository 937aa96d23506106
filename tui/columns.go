package tui

import (
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// column is one of the table's, after the verdict.
type column int

const (
	projectColumn column = iota
	nameColumn
	placeColumn
	userColumn // the UID goes with it
	uidColumn
	sccColumn
	remedyColumn
	columnCount
)

// columns are the widths of the table's cells. A column of width 0 is left out.
type columns [columnCount]int

type cells [columnCount]paint.Line

const (
	markWidth   = 2 // staged, changed, or stopped by the gate
	briefRemedy = 8 // "manifest"
	wordyRemedy = 30
)

var arrow = paint.Muted.Text(" → ")

// saving is one way to shorten a row: narrowing a column, or leaving it out, to make that much room for the remedy.
type saving struct {
	column        column
	least, remedy int
	applies       bool
}

// layOut gives each column what its widest cell needs, and takes back from the least important while the row is too long.
// What tells rows apart is kept longest.
func layOut(summary listing.Summary, grouping listing.Grouping, width int) columns {
	widest := summary.Widths
	c := columns{
		nameColumn: max(widest.Name, len("WORKLOAD")), userColumn: min(max(widest.User, len("USER")), 12),
		uidColumn: max(widest.UID, len("UID")), sccColumn: max(widest.SCC, len("SCC")),
	}
	if summary.ManyProjects && grouping != listing.ByProject {
		c[projectColumn] = max(widest.Namespace, len("PROJECT"))
	}
	if summary.ManyPlaces {
		c[placeColumn] = max(widest.Place-paint.Plain.Text(summary.CommonDir).Width(), len("SOURCE"))
	}
	return c.fit(width, []saving{
		{placeColumn, 28, wordyRemedy, true}, {nameColumn, 36, wordyRemedy, true}, {projectColumn, 20, wordyRemedy, true}, {sccColumn, 18, wordyRemedy, true},
		{userColumn, 5, briefRemedy, true}, {placeColumn, 0, briefRemedy, !summary.Twins && !summary.ManyRepositories},
		{sccColumn, 0, briefRemedy, !summary.ManySCCs}, {userColumn, 0, briefRemedy, !summary.ManyIdentities},
		{sccColumn, 13, briefRemedy, true}, {placeColumn, 20, briefRemedy, true}, {nameColumn, 28, briefRemedy, true}, {userColumn, 0, briefRemedy, true},
		{projectColumn, 12, briefRemedy, true}, {nameColumn, 22, briefRemedy, true}, {placeColumn, 12, briefRemedy, true},
		{placeColumn, 0, briefRemedy, !summary.Twins}, {sccColumn, 0, briefRemedy, true}, {nameColumn, 16, briefRemedy, true}, {projectColumn, 8, briefRemedy, true},
		{placeColumn, 0, briefRemedy, true}, {projectColumn, 0, briefRemedy, true},
	})
}

// fit makes the savings in order. Leaving a column out frees much, so the others then start from their whole widths again.
func (c columns) fit(width int, savings []saving) columns {
	narrowed := c
	spare := func() int { return width - narrowed.row(nil, cells{}).Width() }
	for _, s := range savings {
		switch short := s.remedy - spare(); {
		case short <= 0 || !s.applies || c[s.column] == 0:
		case s.least == 0:
			c[s.column] = 0
			return c.fit(width, savings)
		default:
			narrowed[s.column] = min(narrowed[s.column], max(s.least, narrowed[s.column]-short))
		}
	}
	narrowed[remedyColumn] = spare()
	return narrowed
}

// row keeps the ends of names, which is where a generated SCC's differs from restricted-v2.
func (c columns) row(verdict paint.Line, of cells) paint.Line {
	var identity paint.Line
	if user, width := of[userColumn], c[userColumn]; width > 0 {
		identity = paint.Join(paint.Gap(width-user.Width()), user.Fit(min(width, user.Width())), arrow, of[uidColumn].Fit(c[uidColumn]))
	}
	line := paint.Separate(paint.Gap(2), verdict.Fit(markWidth+verdictWidth), of[projectColumn].FitMiddle(c[projectColumn]), of[nameColumn].FitEnd(c[nameColumn]),
		of[placeColumn].FitMiddle(c[placeColumn]), identity, of[sccColumn].FitEnd(c[sccColumn]))
	return paint.Join(line, paint.Gap(2), of[remedyColumn])
}
