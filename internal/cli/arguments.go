package cli

import "github.com/spf13/pflag"

// arguments spells the flags of a set that were typed, for another command that
// takes the same input, and that will find the same file.
func (v *configValue) arguments(set *pflag.FlagSet) []string {
	var arguments []string
	if v.named != "" {
		arguments = []string{"--config", v.named}
	}
	set.VisitAll(func(flag *pflag.Flag) {
		values, fromFile := v.typed[flag.Name]
		if flag.Changed && !fromFile && flag.Name != "token" { // a report must not carry a login
			values = valuesOf(flag)
		}
		arguments = append(arguments, spell(flag, values)...)
	})
	return arguments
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
