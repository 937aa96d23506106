package conf

import (
	"iter"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Lines reads one directive a line: a name, then words that may be quoted.
func Lines(file, text string) Settings {
	var settings Settings
	for step := range lines(file, text, "#") {
		if words := Words(step.Text); len(words) > 0 {
			settings = append(settings, Setting{Name: words[0], Args: words[1:], Step: step})
		}
	}
	return settings
}

// INI reads "key = value" and bare keys under [section] headings. That covers
// the plain keys of TOML too.
func INI(file, text string) Settings {
	var settings Settings
	section := ""
	for step := range lines(file, text, "#;") {
		if step.Text[0] == '[' {
			heading, _, _ := strings.Cut(step.Text, "]")
			section = strings.Trim(heading, "[ \t")
			continue
		}
		s := Setting{Name: uncomment(step.Text), Section: section, Step: step}
		if key, value, ok := strings.Cut(s.Name, "="); ok {
			s.Name, s.Args = strings.TrimSpace(key), []string{unquote(strings.TrimSpace(value))}
		}
		settings = append(settings, s)
	}
	return settings
}

// PythonINI reads what Python's configparser does: a colon will do for "=", and
// an indented line continues the value above it.
func PythonINI(file, text string) Settings {
	all := strings.Split(text, "\n")
	indent := func(s Setting) int { return len(all[s.Step.Line-1]) - len(strings.TrimLeft(all[s.Step.Line-1], " \t")) }
	var settings Settings
	for _, s := range INI(file, text) {
		line := uncomment(s.Step.Text)
		if last := len(settings) - 1; last >= 0 && settings[last].Section == s.Section && indent(s) > indent(settings[last]) {
			settings[last] = settings[last].With(strings.TrimSpace(settings[last].Value() + " " + line))
			continue
		}
		if i := strings.IndexAny(line, ":="); i > 0 {
			s.Name, s.Args = strings.TrimSpace(line[:i]), []string{strings.TrimSpace(line[i+1:])}
		}
		settings = append(settings, s)
	}
	return settings
}

// Properties reads Java's properties, in which a colon or a blank will do for "=".
func Properties(file, text string) Settings {
	var settings Settings
	for step := range lines(file, text, "#!") {
		s := Setting{Name: step.Text, Step: step}
		if i := strings.IndexAny(step.Text, ":= \t"); i > 0 {
			s.Name, s.Args = step.Text[:i], []string{strings.TrimLeft(step.Text[i:], ":= \t")}
		}
		settings = append(settings, s)
	}
	return settings
}

// Tagged reads Apache's syntax: Lines, with blocks between <Name ...> and </Name>.
func Tagged(file, text string) Settings {
	open := []Setting{{}}
	closeBlock := func() {
		last := len(open) - 1
		open[last-1].Block, open = append(open[last-1].Block, open[last]), open[:last]
	}
	for _, s := range Lines(file, text) {
		switch {
		case strings.HasPrefix(s.Name, "</"):
			if len(open) > 1 {
				closeBlock()
			}
		case strings.HasPrefix(s.Name, "<") && len(open) < maxDepth:
			if words := Words(strings.Trim(s.Step.Text, "<>")); len(words) > 0 {
				open = append(open, Setting{Name: words[0], Args: words[1:], Step: s.Step})
			}
		default:
			open[len(open)-1].Block = append(open[len(open)-1].Block, s)
		}
	}
	for len(open) > 1 {
		closeBlock()
	}
	return open[0].Block
}

// Words splits a line at blanks outside quotes, up to a word that starts with "#".
func Words(line string) []string {
	var words []string
	for {
		if line = strings.TrimLeft(line, " \t\r\n"); line == "" || line[0] == '#' {
			return words
		}
		var word string
		word, line = nextWord(line, "")
		words = append(words, word)
	}
}

// nextWord cuts off a word, which ends at a blank or at one of stops, and drops
// its quotes. A variable in braces is part of the word.
func nextWord(text, stops string) (word, rest string) {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"' \`, text[i+1]) >= 0:
			i++
			out.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			out.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(text[i:], "${") && strings.Contains(text[i:], "}"):
			end := i + strings.IndexByte(text[i:], '}')
			out.WriteString(text[i : end+1])
			i = end
		case strings.IndexByte(" \t\r\n", c) >= 0 || strings.IndexByte(stops, c) >= 0:
			return out.String(), text[i:]
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), ""
}

// lines yields the lines that are neither blank nor comments, trimmed, and
// joined where a backslash continues them.
func lines(file, text, comments string) iter.Seq[model.Step] {
	return func(yield func(model.Step) bool) {
		all := strings.Split(text, "\n")
		for i := 0; i < len(all); i++ {
			step := model.Step{File: file, Line: i + 1, Text: strings.TrimSpace(all[i])}
			if step.Text == "" || strings.IndexByte(comments, step.Text[0]) >= 0 {
				continue
			}
			for strings.HasSuffix(step.Text, `\`) && i+1 < len(all) {
				i++
				step.Text = strings.TrimSpace(step.Text[:len(step.Text)-1]) + " " + strings.TrimSpace(all[i])
			}
			if !yield(step) {
				return
			}
		}
	}
}

// uncomment drops a comment that follows a blank, outside quotes.
func uncomment(line string) string {
	var quote byte
	for i := 1; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case (c == '#' || c == ';') && (line[i-1] == ' ' || line[i-1] == '\t'):
			return strings.TrimSpace(line[:i])
		}
	}
	return line
}

// unquote strips the quotes from a value that is one quoted string.
func unquote(value string) string {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == len(value)-2 {
		return value[1 : len(value)-1]
	}
	return value
}
