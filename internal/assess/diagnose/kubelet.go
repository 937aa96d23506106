package diagnose

import (
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// kubeletErrors are the refusals that come after admission and before any
// program has run. $1 in a message is the pattern's group.
var kubeletErrors = []struct {
	pattern       *lazy.Pattern
	message, rule string // several rules have spaces between them
}{
	{lazy.Regexp(`container has runAsNonRoot and image will run as root`),
		"runAsNonRoot is true, no UID is set, and the image's USER is root", "run-as-non-root"},
	{lazy.Regexp(`image has non-numeric user \(([^)]*)\), cannot verify user is non-root`),
		"runAsNonRoot is true, no UID is set, and the image's USER is a name, $1", "run-as-non-root"},
	{lazy.Regexp(`runAsUser breaks non-root policy`),
		"runAsNonRoot is true, and runAsUser is 0", "run-as-non-root"},
	{lazy.Regexp(`unable to find user "?([\w.-]+)`),
		"USER is $1, who is not in the image's /etc/passwd", "unknown-user"},
	{lazy.Regexp(`no command specified`),
		"neither the pod nor the image gives a command", "missing-program"},
	// The runtime's search of PATH passes over whatever the UID may not run.
	{lazy.Regexp("exec: \"([^\"/]+)\": executable file not found|executable file `([^`'/]+)[`'] not found"),
		"the command, $1$2, is not in the image, or this UID may not run it or search its directory on PATH", "missing-program not-executable"},
	{lazy.Regexp("exec: \"([^\"]+)\": stat \\S+ no such file|executable file `([^`']*/[^`']*)[`'] not found"),
		"the command, $1$2, is not in the image", "missing-program"},
	{lazy.Regexp(`couldn't find key (\S+) in (ConfigMap|Secret) ([\w./-]+)`),
		"$2 $3 has no key $1", "container-not-created"},
	{lazy.Regexp(`references non-existent (?:config|secret) key:? ([\w.-]+)`),
		"a volume names the key $1, which its ConfigMap or Secret does not have", "container-not-created"},
	{lazy.Regexp(`Error: missing value for (\w+)`),
		"a subPathExpr uses $1, to which the pod gives no value", "container-not-created"},
	{lazy.Regexp(`mounting \S+ to rootfs (?:\S+ )?at \\*"([^"\\]+).{0,400}?(not a directory|read-only file system)`),
		"a volume cannot be mounted on $1: $2", "container-not-created"},
	{lazy.Regexp(`(?i)(?:setres[ug]id|setgroups)(?: to .?\d+.?)?: invalid argument|cannot set ?[ug]id to unmapped`),
		"the UID or a group is outside the pod's user namespace", "user-namespace-range"},
}

func readKubelet(text string) Diagnosis {
	text = unwrap(text)
	diagnosis := Diagnosis{Stage: Creation, Summary: "The pod was admitted, but the node would not create its container"}
	for _, known := range kubeletErrors {
		for _, at := range known.pattern.FindAllStringSubmatchIndex(text, -1) {
			message := known.pattern.Compiled().ExpandString(nil, known.message, text, at)
			diagnosis.add(Reason{Message: string(message), Quote: text[at[0]:at[1]], Rules: strings.Fields(known.rule)})
		}
	}
	return diagnosis
}
