package diagnose

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// Crash is what the end of a failed container's log says of why it failed.
type Crash struct {
	Denials []Denial // those that may be why; one that the program got past has a Doubt
	// OtherCause is true if LastWords name a cause that has nothing to do with the UID.
	OtherCause bool
	LastWords  string
}

var otherCause = lazy.Regexp(`(?i)connection (?:refused|reset|timed out)|ECONNREFUSED|ENOTFOUND|ETIMEDOUT|no such host|UnknownHost|` +
	`name or service not known|could not (?:resolve|translate|connect)|no route to host|i/o timeout|authentication failed|access denied for user|` +
	`out of ?memory|no space left|certificate (?:verify failed|signed by unknown|has expired)|ModuleNotFound|ClassNotFound|\b(?:is not set|must be set|is required)\b`)

// ReadCrash reads the last lines of a container that has failed. What it was denied before it met another cause did not stop it.
func ReadCrash(log string) (crash Crash) {
	const shutdown = 12 // lines that a server prints on its way down
	lines := Lines(log)
	for i, line := range slices.Backward(lines) {
		other := otherCause.MatchString(line.text) && len(DenialsIn(lines[i:i+1])) == 0
		if other || crash.LastWords == "" && strings.TrimSpace(line.printed) != "" {
			crash.LastWords = Tidy(secret.Mask(line.printed))
		}
		if other {
			crash.OtherCause, lines = true, lines[i+1:]
			break
		}
	}
	for _, denial := range DenialsIn(lines) {
		if denial.Warning && denial.LinesAfter > 0 {
			continue
		}
		if denial.Doubt == "" && denial.LinesAfter > shutdown {
			denial.Doubt = "it logs this, and goes on for a while"
		}
		crash.Denials = append(crash.Denials, denial)
	}
	return crash
}
