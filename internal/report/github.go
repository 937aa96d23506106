package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// These keep users' text inside its workflow command, as GitHub's toolkit does.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

var annotationLevels = map[weight]string{failing: "error", unfinished: "error", tolerated: "warning", excused: "notice"}

// writeGitHub writes workflow commands, which GitHub Actions shows as annotations on the changed lines.
func writeGitHub(out io.Writer, report *result.Report, style Style) error {
	var text strings.Builder
	for _, a := range alerts(report, style.Repository) {
		place := fmt.Sprintf("file=%s,line=%d,", commandProperty.Replace(printable.Text(a.file)), max(a.Source.Line, 1))
		if a.Source.File == "" {
			place = ""
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", annotationLevels[a.weight()], place, commandProperty.Replace("sccfit "+a.Check), commandData.Replace(printable.Text(a.text)))
	}
	lines := append([]string{Count(len(report.Results), noun(report)) + prefixed(": ", tally(report))}, ClosingOf(report).Lines()...)
	fmt.Fprintf(&text, "::notice title=sccfit::%s\n", commandData.Replace(printable.Text(strings.Join(lines, "\n"))))
	_, err := io.WriteString(out, text.String())
	return err
}
