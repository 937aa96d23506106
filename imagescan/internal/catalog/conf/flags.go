package conf

import "strings"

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
	known := f.table()
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case len(arg) > 1 && arg[0] == '-':
			read, wantsValue := f.read(known, arg)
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
func (f Flags) read(known map[string]flag, word string) (flags Settings, wantsValue bool) {
	lookUp := func(name string) flag {
		if found, ok := known[name]; ok {
			return found
		}
		return flag{name: name}
	}
	name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	if _, whole := known[name]; f.Words || word[1] == '-' || whole && len(name) > 1 {
		found := lookUp(name)
		if hasValue {
			return Settings{{Name: found.name, Args: []string{value}}}, false
		}
		return Settings{{Name: found.name}}, found.valued
	}
	for i := 1; i < len(word); i++ {
		found := lookUp(word[i : i+1])
		if found.valued && i+1 < len(word) {
			return append(flags, Setting{Name: found.name, Args: []string{word[i+1:]}}), false
		}
		flags, wantsValue = append(flags, Setting{Name: found.name}), found.valued
	}
	return flags, wantsValue
}

func (f Flags) table() map[string]flag {
	known := map[string]flag{}
	for entry := range strings.FieldsSeq(f.Known) {
		entry, valued := strings.CutSuffix(entry, "=")
		names := strings.Split(entry, "|")
		for _, name := range names {
			known[name] = flag{names[0], valued}
		}
	}
	return known
}
