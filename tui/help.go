package tui

import (
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

func (a *app) showHelp() { a.showText("Help", help) }

// help sets the key map and the legend in as many columns as fit.
func help(width int) paint.Block {
	var topics []paint.Block
	for _, topic := range keyMap {
		labels := 0
		for _, key := range topic.bindings {
			labels = max(labels, paint.Plain.Text(key.label).Width())
		}
		block := paint.Block{paint.Strong.Text(topic.topic)}
		for _, key := range topic.bindings {
			block.Add(paint.Join(paint.Heading.Text(key.label).Fit(labels+2), paint.Plain.Text(key.help)))
		}
		topics = append(topics, block)
	}
	topics = append(topics, legend())

	widest := 0
	for _, topic := range topics {
		widest = max(widest, topic.Width())
	}
	const narrowestGap, widestGap, mostColumns = 2, 8, 3
	columns := make([]paint.Block, min(max((width+narrowestGap)/(widest+narrowestGap), 1), mostColumns))
	for _, topic := range topics {
		shortest := &columns[0]
		for i := range columns {
			if len(columns[i]) < len(*shortest) {
				shortest = &columns[i]
			}
		}
		shortest.Space()
		shortest.Add(topic...)
	}
	page, pitch := columns[0], min(widest+widestGap, (width+narrowestGap)/len(columns))
	for i, column := range columns[1:] {
		page = paint.Beside(page, (i+1)*pitch, nil, column)
	}
	return page
}

func legend() paint.Block {
	block := paint.Block{paint.Strong.Text("Marks")}
	entry := func(mark paint.Line, meaning string) {
		block.Add(paint.Join(mark.Fit(verdictWidth+2), paint.Plain.Text(meaning)))
	}
	for _, verdict := range listing.Verdicts {
		entry(verdictLabel(verdict), verdictStyles[verdict].meaning)
	}
	entry(stagedMark, "a remedy is staged")
	entry(changedMark, "changed by a what-if")
	entry(gateMark, "the gate stops at it anyway")
	return block
}
