package cli

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/report"
)

// explainError says what the event or log on standard input means.
func explainError(terminal *terminal) error {
	if isScreen(terminal.in) {
		fmt.Fprintln(terminal.err, "Paste the event or log, then press Ctrl-D on a line of its own.")
	}
	log, err := input.ReadAll(terminal.in)
	if err != nil {
		return fmt.Errorf("reading standard input: %w", err)
	}
	diagnoses := diagnose.Read(input.Text(log))
	if len(diagnoses) == 0 {
		fmt.Fprintln(terminal.out, "Not recognised: this text shows no refusal by an SCC, Pod Security or the kubelet, and no denied file, port or user.\n"+
			"That does not clear the UID. `"+terminal.commandLine("verify")+"` runs the container as both users, and compares.")
		return statusIncomplete
	}
	return report.WriteDiagnoses(terminal.out, redact.All(diagnoses), terminal.commandLine("scan", "TARGET"), styleOf(terminal.out))
}
