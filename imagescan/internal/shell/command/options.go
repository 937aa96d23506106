package command

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
)

// Options are a command's options in order, named without their dashes.
type Options conf.Settings

// Has reports whether any of the options was given.
func (o Options) Has(names ...string) bool { return conf.Settings(o).Has(names...) }

// Value returns the last value of any of the options.
func (o Options) Value(names ...string) string { return conf.Settings(o).Last(names...).Value() }

// Values returns every value of the options.
func (o Options) Values(names ...string) (values []string) {
	for _, given := range conf.Settings(o).All(names...) {
		values = append(values, given.Value())
	}
	return values
}

// Parse splits arguments as GNU getopt does. valued names the options that take
// a value: first the letters, then after spaces the long names, as in "mo mode owner".
func Parse(args []string, valued string) (Options, []string) { return parse(args, valued, false) }

// ParseLeading is Parse for a command whose options end at the first operand.
func ParseLeading(args []string, valued string) (Options, []string) { return parse(args, valued, true) }

func parse(args []string, valued string, ordered bool) (Options, []string) {
	letters, long, _ := strings.Cut(valued, " ")
	names := append(strings.Split(letters, ""), strings.Fields(long)...)
	flags, operands := conf.Flags{Known: conf.Valued(names), Ordered: ordered}.Parse(args)
	return Options(flags), operands
}
