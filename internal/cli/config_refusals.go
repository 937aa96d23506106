package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/lazy"
)

// A config file comes with a checkout, so whoever wrote it may not be whoever
// runs sccfit. It says what to judge and how. It never acts, and never lends the
// user's network, credentials or trust. The patterns take in whole families, so
// that a flag added later is refused if it is named like its kin.
var refusals = []struct {
	flags *lazy.Pattern
	why   string
}{
	{lazy.Regexp(`^(write|overlay|amend|push|save|force|yes)(-|$)|(^|-)(dir|out)$|^(out|output)-`), "it writes"},
	{lazy.Regexp(`(^|-)(engine|runtime|exec|run|command|editor|verify)(-|$)`), "it runs a program"},
	{lazy.Regexp(`^(network|env|memory|timeout)$`), "it says how containers are run"},
	{lazy.Regexp(`^remote-`), "it lets the files fetch from any host, and run git"},
	{lazy.Regexp(`^(live|all-namespaces|kubeconfig|context|cluster|server|server-check|user|as)$|^as-`), "it reaches a cluster, or chooses as whom"},
	{lazy.Regexp(`token|password|username|credential|auth|^client-|^registry-config$`), "it chooses credentials"},
	{lazy.Regexp(`insecure|tls|certificate|proxy|(^|-)ca(-|$)|^registries-conf$`), "it decides which servers are trusted"},
	{lazy.Regexp(`^(config|help|change)$`), "it means nothing there"},
}

// onlyForRunning marks the flags that no command but verify takes.
const onlyForRunning = "sccfit/only-for-running"

// refusal says why a file may not give these values to a flag, or "" if it may.
func refusal(flag *pflag.Flag, values []string) string {
	for _, refused := range refusals {
		if refused.flags.MatchString(flag.Name) {
			return refused.why
		}
	}
	isPair := func(value string) bool { return strings.Contains(value, "=") }
	switch {
	case flag.Annotations[onlyForRunning] != nil:
		return "it says how containers are run"
	case flag.Name == "output" && slices.ContainsFunc(values, isPair):
		return "with a FILE it writes"
	case flag.Name == "build-arg" && slices.ContainsFunc(values, func(value string) bool { return !isPair(value) }):
		return "without a value it reads your environment"
	}
	return ""
}

// settableFlags returns the flags of every command that reads the file. One file
// serves them all, and each takes the flags that it has.
func settableFlags(root *cobra.Command) map[string]*pflag.Flag {
	flags := map[string]*pflag.Flag{}
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		if command.Flags().Lookup("config") == nil {
			continue
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if known := flags[flag.Name]; known != nil && known.Annotations[onlyForRunning] == nil {
				return
			}
			described := *flag
			if described.Annotations = nil; command.Name() == "verify" {
				described.Annotations = map[string][]string{onlyForRunning: {}}
			}
			flags[flag.Name] = &described
		})
	}
	return flags
}
