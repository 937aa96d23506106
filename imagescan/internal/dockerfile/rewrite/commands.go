package rewrite

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
)

// plain matches a word that means the same to a shell and to a builder with no quotes.
var plain = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// command is a program with its options, and the quoted paths that it acts on.
type command struct {
	head  string
	paths []string
}

func (c command) String() string { return strings.Join(append([]string{c.head}, c.paths...), " ") }

// width is the length of the longest line that is written unbroken.
const width = 100

// wrapped spells a long command with one argument on each line.
func (c command) wrapped() string {
	if len(c.String()) <= width || len(c.paths) == 1 {
		return c.String()
	}
	return c.head + " " + strings.Join(c.paths, "\n      ")
}

// needsBash reports whether an argument is quoted as $'...', which sh does not know.
func (c command) needsBash() bool {
	return slices.ContainsFunc(c.paths, func(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "-e "), "$'") })
}

// script is the commands of a RUN line. They use only what both GNU and BusyBox have.
type script []command

// add joins a path to an equal command, if there is one.
func (s *script) add(head, name string) {
	i := slices.IndexFunc(*s, func(c command) bool { return c.head == head })
	if i < 0 {
		i, *s = len(*s), append(*s, command{head: head})
	}
	if !slices.Contains((*s)[i].paths, quote.Word(name)) {
		(*s)[i].paths = append((*s)[i].paths, quote.Word(name))
	}
}

// tools lists the programs that the script needs.
func (s script) tools() []string {
	tools := []string{"sh"}
	for _, c := range s {
		if tool, _, _ := strings.Cut(c.head, " "); tool != ":" {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (p *Plan) scriptFor(texts []textEdit, steps []step) script {
	var s, made, redirects, owners, modes, groups, bits script
	for _, text := range texts {
		s = append(s, sedCommands(text)...)
	}
	for _, step := range steps {
		switch step.Op {
		case model.OpDropCapabilities:
			s = append(s, p.dropCapabilities(step.Path)...)
		case model.OpMakeDir:
			made.add("mkdir -p", step.Path)
		case model.OpMakeFile:
			if step.parent != "" {
				made.add("mkdir -p", step.parent)
			}
			if p.hasProgram("chmod") && !p.hasProgram("touch") {
				redirects = append(redirects, command{": >>", []string{quote.Word(step.Path)}})
			} else {
				made.add("touch", step.Path)
			}
		case model.OpMakeLink:
			s = append(s, command{"ln -s", []string{quote.Word(step.Value), quote.Word(step.Path)}})
		case model.OpSetOwner:
			owners.add("chown "+step.Value+":0", step.Path)
		case model.OpSetMode:
			modes.add(p.chmodFor(step), step.Path)
		case model.OpShare:
			if step.needsChgrp {
				groups.add("chgrp"+recursion(step)+" 0", step.Path)
			}
			if step.Access != 0 {
				bits.add(p.chmodFor(step), step.Path)
			}
		}
	}
	slices.SortStableFunc(made, func(a, b command) int { return strings.Compare(a.head, b.head) }) // mkdir, then touch
	return slices.Concat(s, made, redirects, owners, modes, groups, bits)
}

func (p *Plan) hasProgram(name string) bool {
	return slices.ContainsFunc(programDirs, func(dir string) bool {
		_, err := p.before.Resolve(dir+"/"+name, tree.Lookup{})
		return err == nil
	})
}

// dropCapabilities uses setcap where the image has it. Otherwise it copies the
// file over itself: cp copies no extended attribute, even with -p.
func (p *Plan) dropCapabilities(file string) script {
	was, name, temporary := p.before.At(file), quote.Word(file), quote.Word(file+".nocaps")
	cp := "cp -p"
	switch {
	case was == nil || was.Unsettled:
	case p.hasProgram("setcap"):
		return script{{"setcap -r", []string{name}}}
	case was.UID == 0 && was.GID == 0 && was.Mode&^0o755 == 0:
		cp = "cp"
	}
	return script{{cp, []string{name, temporary}}, {"mv -f", []string{temporary, name}}}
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
