// Package conf reads the syntaxes that servers are configured in. Flags,
// variables and files all become Settings, so a family lays them one over
// another in its program's order and asks for the last.
//
// A parser of lines keeps what it understands. One that loses the rest of a file
// at an error returns a Setting that is Unparsed, so that no default is trusted.
package conf

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/memo"
)

// Setting is a directive, a key, a flag or a variable. The zero Setting stands
// for one that is not set.
type Setting struct {
	Name    string
	Args    []string
	Section string     // of an INI file
	Block   Settings   // what the directive encloses
	Step    model.Step // where it is written

	// Unparsed marks no setting, but text from which none could be read.
	Unparsed bool
}

// Set reports whether the setting is there at all.
func (s Setting) Set() bool { return s.Name != "" }

// Arg returns an argument, or "" if there are not that many.
func (s Setting) Arg(i int) string {
	if i < len(s.Args) {
		return s.Args[i]
	}
	return ""
}

// Value returns the first argument.
func (s Setting) Value() string { return s.Arg(0) }

// With returns the setting with another value, written in the same place.
func (s Setting) With(value string) Setting {
	s.Args = []string{value}
	return s
}

// Or gives a setting that is not set the program's default.
func (s Setting) Or(fallback string) Setting {
	if s.Set() {
		return s
	}
	return s.With(fallback)
}

// Is reports whether the value is one of those given, in any case.
func (s Setting) Is(values ...string) bool { return oneOf(s.Value(), values) }

// On reports whether a switch is on. One that is set with no value is.
func (s Setting) On() bool {
	return s.Set() && len(s.Args) == 0 || s.Is("on", "yes", "true", "1", "enabled")
}

// Settings are in the order that the program reads them. Names match in any
// case, except those of one letter: -d is not -D.
type Settings []Setting

// All returns the settings that have one of the names.
func (ss Settings) All(names ...string) Settings {
	return ss.Where(func(s Setting) bool { return oneOf(s.Name, names) })
}

// In returns the settings of the named sections.
func (ss Settings) In(sections ...string) Settings {
	return ss.Where(func(s Setting) bool { return oneOf(s.Section, sections) })
}

// Where returns the settings that pass a test.
func (ss Settings) Where(keep func(Setting) bool) Settings {
	var kept Settings
	for _, s := range ss {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Last returns the setting that wins where later ones override earlier ones.
func (ss Settings) Last(names ...string) Setting {
	for _, s := range slices.Backward(ss) {
		if oneOf(s.Name, names) {
			return s
		}
	}
	return Setting{}
}

// Has reports whether any of the names is set.
func (ss Settings) Has(names ...string) bool { return ss.Last(names...).Set() }

// AllOr returns the settings of that name, or else the program's default.
func (ss Settings) AllOr(name, fallback string) Settings {
	if all := ss.All(name); len(all) > 0 {
		return all
	}
	return Settings{{Args: []string{fallback}}}
}

// Inside returns what the directives of those names enclose.
func (ss Settings) Inside(names ...string) Settings {
	var inner Settings
	for i := range ss {
		switch {
		case !oneOf(ss[i].Name, names):
		case inner == nil:
			inner = slices.Clip(ss[i].Block)
		default:
			inner = append(inner, ss[i].Block...)
		}
	}
	return inner
}

// Flat returns the settings of every depth, each before those that it encloses.
func (ss Settings) Flat() Settings { return ss.collect(nil, func(string) bool { return true }) }

// Anywhere is All at every depth.
func (ss Settings) Anywhere(names ...string) Settings {
	return ss.collect(nil, func(name string) bool { return oneOf(name, names) })
}

func (ss Settings) collect(found Settings, wanted func(name string) bool) Settings {
	for i := range ss {
		if wanted(ss[i].Name) {
			found = append(found, ss[i])
		}
		found = ss[i].Block.collect(found, wanted)
	}
	return found
}

// Sections lists the sections, in the order of their first settings.
func (ss Settings) Sections() []string {
	var sections []string
	for _, s := range ss {
		if !slices.Contains(sections, s.Section) {
			sections = append(sections, s.Section)
		}
	}
	return sections
}

// Expand returns the settings with every argument, at every depth, rewritten.
func (ss Settings) Expand(rewrite func(string) string) Settings {
	expanded := slices.Clone(ss)
	for i, s := range ss {
		expanded[i].Args = slices.Clone(s.Args)
		for j, arg := range s.Args {
			expanded[i].Args[j] = rewrite(arg)
		}
		expanded[i].Block = s.Block.Expand(rewrite)
	}
	return expanded
}

// Rename returns the settings with each name rewritten.
func (ss Settings) Rename(rewrite func(string) string) Settings {
	renamed := slices.Clone(ss)
	for i, s := range ss {
		renamed[i].Name = rewrite(s.Name)
	}
	return renamed
}

// A Parser reads the text of a file, whose path goes into each Step.
type Parser func(file, text string) Settings

// Remembering returns a parser that reads each text once, for a program whose long configuration
// is read at every start. What it returns is shared, and must not be changed.
func Remembering(parse Parser) Parser {
	var parsed memo.Map[[2]string, Settings]
	return func(file, text string) Settings {
		return parsed.Get([2]string{file, text}, func() Settings { return parse(file, text) })
	}
}

func oneOf(word string, words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return w == word || len(w) > 1 && strings.EqualFold(w, word) })
}
