package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// declareOption works out the value that argparse gives an option: the command line's, or else the default.
func (s scope) declareOption(args arguments) {
	long := slices.IndexFunc(args.positional, func(name string) bool { return strings.HasPrefix(name, "--") })
	if long < 0 || args.has(-1, "action") || args.has(-1, "nargs") {
		return
	}
	value := args.get(-1, "default")
	for _, flag := range flagsOf(s.p.Args) {
		switch {
		case slices.Contains(args.positional, flag.name):
			value = flag.value
		case flag.name == "" && !proc.Known(flag.value):
			value = unknown
		}
	}
	s.options[cmp.Or(args.get(-1, "dest"), strings.ReplaceAll(args.positional[long][2:], "-", "_"))] = value
}
