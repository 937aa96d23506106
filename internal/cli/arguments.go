package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

// arguments spells the flags of a set that were typed, for another command that
// takes the same input, and that will find the same file.
func (v *configValue) arguments(set *pflag.FlagSet) []string {
	var arguments []string
	if v.named != "" {
		arguments = []string{"--config", v.named}
	}
	set.VisitAll(func(flag *pflag.Flag) {
		values, fromFile := v.typed[flag.Name]
		if flag.Changed && !fromFile {
			values = valuesOf(flag)
		}
		arguments = append(arguments, spell(flag, withoutSecrets(flag.Name, values))...)
	})
	return arguments
}

// valueFlags take NAME=VALUE, where any value may be a secret, whatever its name.
var valueFlags = []string{"set", "set-string", "param", "build-arg"}

// withoutSecrets returns a flag's values as a report may repeat them.
func withoutSecrets(flag string, values []string) []string {
	if flag == "token" || flag == "password" {
		return nil
	}
	values = slices.Clone(values)
	for i, value := range values {
		if name, _, isPair := strings.Cut(value, "="); isPair && slices.Contains(valueFlags, flag) {
			values[i] = name + "=" + secret.Masked
		} else if flag == "server" {
			values[i] = secret.WithoutLogin(value)
		}
	}
	return values
}

// checkNoneMasked refuses a command that was copied from a report as it stood.
func checkNoneMasked(flags *pflag.FlagSet) error {
	for _, flag := range valueFlags {
		values, _ := flags.GetStringArray(flag) // not every command has it
		for _, value := range values {
			if name, given, _ := strings.Cut(value, "="); given == secret.Masked {
				return fmt.Errorf("--%s %s: a report leaves values out; put yours in place of %s", flag, name, secret.Masked)
			}
		}
	}
	return nil
}

func valuesOf(flag *pflag.Flag) []string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func spell(flag *pflag.Flag, values []string) []string {
	var words []string
	for _, value := range values {
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			words = append(words, "--"+flag.Name, value)
		} else if value != "" && value == flag.NoOptDefVal {
			words = append(words, "--"+flag.Name)
		} else {
			words = append(words, "--"+flag.Name+"="+value)
		}
	}
	return words
}
