package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// plain matches a word that means the same to a shell and to a builder with no quotes.
var plain = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes one word for a shell. Paths are absolute, so none looks like an option.
func quote(word string) string {
	if plain.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// command is a program with its options, and the quoted paths that it acts on.
type command struct {
	head  string
	paths []string
}

func (c command) String() string { return strings.Join(append([]string{c.head}, c.paths...), " ") }

// script is the commands of a RUN line. They use only what both GNU and BusyBox have.
type script []command

// add joins a path to an equal command, if there is one.
func (s *script) add(head, name string) {
	i := slices.IndexFunc(*s, func(c command) bool { return c.head == head })
	if i < 0 {
		i, *s = len(*s), append(*s, command{head: head})
	}
	if !slices.Contains((*s)[i].paths, quote(name)) {
		(*s)[i].paths = append((*s)[i].paths, quote(name))
	}
}

// tools lists the programs that the script needs.
func (s script) tools() []string {
	tools := []string{"sh"}
	for _, c := range s {
		tool, _, _ := strings.Cut(c.head, " ")
		tools = append(tools, tool)
	}
	return tools
}

func (p *Plan) scriptFor(texts []textEdit, steps []step) script {
	var s, made, owners, modes, groups, bits script
	for _, text := range texts {
		s = append(s, sedCommands(text)...)
	}
	for _, step := range steps {
		switch step.Op {
		case model.OpDropCapabilities: // cp copies no extended attribute, even with -p
			cp := "cp -p"
			if was := p.before.At(step.Path); was != nil && !was.Unsettled && was.UID == 0 && was.GID == 0 && was.Mode&^0o755 == 0 {
				cp = "cp"
			}
			name, spare := quote(step.Path), quote(step.Path+".nocaps")
			s = append(s, command{cp, []string{name, spare}}, command{"mv -f", []string{spare, name}})
		case model.OpMakeDir:
			made.add("mkdir -p", step.Path)
		case model.OpMakeFile:
			if step.parent != "" {
				made.add("mkdir -p", step.parent)
			}
			made.add("touch", step.Path)
		case model.OpMakeLink:
			s = append(s, command{"ln -s", []string{quote(step.Value), quote(step.Path)}})
		case model.OpSetOwner:
			owners.add("chown "+step.Value+":0", step.Path)
		case model.OpSetMode:
			modes.add(p.chmodFor(step), step.Path)
		case model.OpShare:
			if step.regroup {
				groups.add("chgrp"+recursion(step)+" 0", step.Path)
			}
			if step.Access != 0 {
				bits.add(p.chmodFor(step), step.Path)
			}
		}
	}
	slices.SortStableFunc(made, func(a, b command) int { return strings.Compare(a.head, b.head) }) // mkdir, then touch
	return slices.Concat(s, made, owners, modes, groups, bits)
}

func recursion(s step) string {
	if s.Recursive {
		return " -R"
	}
	return ""
}

func (p *Plan) chmodFor(s step) string {
	if s.Op == model.OpShare {
		letters := s.Access.String()
		if s.Recursive {
			letters = strings.Replace(letters, "x", "X", 1)
		}
		return "chmod" + recursion(s) + " g+" + letters
	}
	// GNU chmod takes setgid off a directory only for a mode of five digits.
	if was := p.before.At(s.Path); was == nil || was.IsDir() && was.Mode&^s.Mode&(model.Setuid|model.Setgid) != 0 {
		return "chmod 0" + s.Mode.String()
	}
	return "chmod " + s.Mode.String()
}

// sedCommands edits a file by line number. Each line is looked for first, so
// that the build fails if a newer base image has moved it.
func sedCommands(text textEdit) script {
	var checks script
	var edits []string
	before, name := numbered(text.before), quote(text.path)
	next := 1 // the first line that is not yet accounted for
	var added []string
	for _, l := range append(slices.Clip(text.lines), line{number: len(before) + 1}) {
		if l.number == 0 {
			added = append(added, sedText.Replace(strings.TrimSuffix(l.text, "\n")))
			continue
		}
		if next < l.number || len(added) > 0 {
			anchor := min(next, len(before))
			if anchor > 0 {
				was := strings.TrimSpace(before[anchor-1].text)
				checks = append(checks, command{fmt.Sprintf("sed -n %dp %s | grep -qF -e", anchor, name), []string{quote(was)}})
			}
			edits = append(edits, sedHunk(next, l.number, len(before), added)...)
		}
		next, added = l.number+1, nil
	}
	var words []string
	for _, edit := range edits {
		words = append(words, "-e", quote(edit))
	}
	return append(checks, command{"sed -i", append(words, name)})
}

var sedText = strings.NewReplacer(`\`, `\\`, "|", `\|`, "&", `\&`)

// sedHunk puts the added lines in the place of those from first up to end.
func sedHunk(first, end, total int, added []string) []string {
	var edits []string
	switch text := strings.Join(added, `\n`); {
	case len(added) == 0:
	case first < end:
		edits = append(edits, fmt.Sprintf("%ds|.*|%s|", first, text))
		first++
	case first <= total:
		edits = append(edits, fmt.Sprintf(`%ds|^|%s\n|`, first, text))
	default:
		edits = append(edits, fmt.Sprintf(`%ds|$|\n%s|`, total, text))
	}
	if first < end {
		edits = append(edits, fmt.Sprintf("%d,%dd", first, end-1))
	}
	return edits
}
