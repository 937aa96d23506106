package command

import (
	"slices"
	"strings"
)

// Options are a command's options in order, named without their dashes.
type Options []option

type option struct {
	name, value string
	at          int // the argument that holds the value
}

// Has reports whether any of the options was given.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(o, func(given option) bool { return slices.Contains(names, given.name) })
}

// Value returns the last value of any of the options.
func (o Options) Value(names ...string) string {
	if values := o.Values(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Values returns every value of the options.
func (o Options) Values(names ...string) []string {
	var values []string
	for _, given := range o {
		if slices.Contains(names, given.name) {
			values = append(values, given.value)
		}
	}
	return values
}

// Parse splits arguments as GNU getopt does. valued names the options that take
// a value: first the letters, then after spaces the long names, as in "mo mode owner".
func Parse(args []string, valued string) (Options, []string) { return parse(args, valued, true) }

// ParseLeading is Parse for a command whose options end at the first operand.
func ParseLeading(args []string, valued string) (Options, []string) {
	return parse(args, valued, false)
}

func parse(args []string, valued string, permute bool) (options Options, operands []string) {
	letters, long, _ := strings.Cut(valued, " ")
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			return options, append(operands, args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			if !permute {
				return options, args[i:]
			}
			operands = append(operands, arg)
		case arg[1] == '-':
			name, value, attached := strings.Cut(arg[2:], "=")
			if !attached && i+1 < len(args) && slices.Contains(strings.Fields(long), name) {
				i++
				value = args[i]
			}
			options = append(options, option{name, value, i})
		default:
			options, i = parseLetters(options, args, i, letters)
		}
	}
	return options, operands
}

func parseLetters(options Options, args []string, i int, valued string) (Options, int) {
	for j, letter := range args[i][1:] {
		if !strings.ContainsRune(valued, letter) {
			options = append(options, option{name: string(letter)})
			continue
		}
		value := args[i][j+2:]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		return append(options, option{string(letter), value, i}), i
	}
	return options, i
}
