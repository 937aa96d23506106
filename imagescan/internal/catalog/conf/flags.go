package conf

import (
	"slices"
	"strings"
)

// Flags describes a program's command line.
type Flags struct {
	// Known lists flags, separated by spaces: "bind|b= daemon|D". The first name
	// is the Setting's, the others are aliases, and "=" marks one that takes a
	// value. A flag that is not listed takes a value only after "=".
	Known string
	// Words is for programs in which -name is one flag, as with Go's flag
	// package, not a cluster of letters, as with getopt.
	Words bool
	// Ordered is for programs whose flags end at the first operand.
	Ordered bool
}

type flag struct {
	name   string
	valued bool
}

// Parse splits arguments into flags and operands.
func (f Flags) Parse(args []string) (flags Settings, operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case len(arg) > 1 && arg[0] == '-':
			read, wantsValue := f.read(arg)
			if wantsValue && i+1 < len(args) {
				i++
				read[len(read)-1].Args = []string{args[i]}
			}
			flags = append(flags, read...)
		case f.Ordered:
			return flags, args[i:]
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

// read reads one word, and reports whether the next is its last flag's value.
func (f Flags) read(word string) (flags Settings, wantsValue bool) {
	name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	if found, whole := f.find(name); f.Words || word[1] == '-' || whole && len(name) > 1 {
		if hasValue {
			return Settings{{Name: found.name, Args: []string{value}}}, false
		}
		return Settings{{Name: found.name}}, found.valued
	}
	for i := 1; i < len(word); i++ {
		found, _ := f.find(word[i : i+1])
		if found.valued && i+1 < len(word) {
			return append(flags, Setting{Name: found.name, Args: []string{word[i+1:]}}), false
		}
		flags, wantsValue = append(flags, Setting{Name: found.name}), found.valued
	}
	return flags, wantsValue
}

// find looks a flag up by any of its names.
func (f Flags) find(name string) (found flag, known bool) {
	for entry := range strings.FieldsSeq(f.Known) {
		entry, valued := strings.CutSuffix(entry, "=")
		first, _, _ := strings.Cut(entry, "|")
		for alias := range strings.SplitSeq(entry, "|") {
			if alias == name {
				return flag{first, valued}, true
			}
		}
	}
	return flag{name: name}, false
}

// Valued spells flags that each take a value, for Flags.Known.
func Valued(names []string) string { return strings.Join(append(slices.Clip(names), ""), "= ") }
