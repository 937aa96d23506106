package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

var (
	//go:embed html/report.html
	htmlSource string
	//go:embed html/report.css
	htmlStyle string
	//go:embed html/report.js
	htmlScript string
)

// writeHTML writes one page that needs nothing else. All of it is there without
// its script, which only filters.
func writeHTML(out io.Writer, report *result.Report, style Style) error {
	// A browser hashes text after it has normalised line ends, which a Windows checkout changes.
	unix := strings.NewReplacer("\r\n", "\n")
	css, script := unix.Replace(htmlStyle), unix.Replace(htmlScript)
	page, err := template.New("report").Funcs(template.FuncMap{
		"stylesheet": func() template.CSS { return template.CSS(css) },
		"script":     func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; style-src " + hashSource(css) + "; script-src " + hashSource(script) +
				"; img-src data:; base-uri 'none'; form-action 'none'"
		},
		"planHeadline": PlanHeadline, "planMethod": planMethod, "planBars": planBars, "runningTotal": RunningTotal, "whose": whose,
		"changeFacts": func(change result.Change) []Fact { return ChangeFacts(report, change, 20) },
		"blame":       blame, "otherPlaces": otherPlaces, "alsoKnownAs": alsoKnownAs, "noun": func() string { return noun(report) }, "layersHeading": func() string { return layersHeading },
		"choose": result.Choose, "count": Count, "cost": Cost, "step": Step, "notSeen": NotSeen, "trust": Trust, "outcome": Outcome, "identity": Identity, "located": located,
		"headline": headline, "limits": limits, "terms": terms, "excuse": excuse, "waiverScope": waiverScope, "waiverState": waiverState,
	}).Parse(unix.Replace(htmlSource))
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := page.Execute(&text, newOverview(report, style)); err != nil {
		return err
	}
	_, err = io.WriteString(out, printable.Text(text.String()))
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
