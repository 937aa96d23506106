package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

// SedArguments is a command line of sed.
type SedArguments struct {
	Options
	Scripts, Files []string // without the scripts that -f names
	Backup         string   // the suffix of -i
}

// ParseSed reads the arguments that follow sed's name.
func ParseSed(args []string) (sed SedArguments) {
	args = slices.Clone(args)
	for i, arg := range args { // -i takes a value only if it is attached
		letters, suffix, found := strings.Cut(arg, "i")
		if found && strings.HasPrefix(letters, "-") && strings.Trim(letters[1:], "nrEs") == "" && (i == 0 || args[i-1] != "-e") {
			args[i], sed.Backup = letters+"i", suffix
		}
	}
	sed.Options, sed.Files = Parse(args, "ef expression file")
	if sed.Scripts = sed.Values("e", "expression"); !sed.Has("e", "f", "expression", "file") && len(sed.Files) > 0 {
		sed.Scripts, sed.Files = sed.Files[:1:1], sed.Files[1:]
	}
	return sed
}

// sedOutput finds the file of a w command or flag, in a script of which no more is understood.
var sedOutput = lazy.Regexp(`(?m)(?:^|[;{/|]g?)\s*w (/\S+)$`)

func sed(p *proc.Process) {
	options := ParseSed(p.Args[1:])
	scripts, files, backup := options.Scripts, options.Files, options.Backup
	for _, file := range options.Values("f", "file") {
		scripts = append(scripts, contents(p, []string{file}))
	}
	script := strings.Join(scripts, "\n")
	commands, understood := parseSedScript(script, options.Has("r", "E", "regexp-extended"))
	edit := func(text string) string {
		if !understood || options.Has("z") || !p.SpendOn(len(text)*len(commands)) {
			return proc.Maybe
		}
		return runSed(commands, text, options.Has("n", "quiet"))
	}
	if !understood {
		for _, named := range sedOutput.FindAllStringSubmatch(script, -1) {
			save(p, named[1])
		}
	}
	if !options.Has("i", "in-place") {
		p.Print(edit(contents(p, files)))
		return
	}
	for _, file := range files {
		text, err := p.ReadFile(file)
		if !errors.Is(err, proc.ErrUnknown) && !need(p, err, "can't read") {
			continue
		}
		if entry, err := p.Stat(file); err == nil && options.Has("follow-symlinks") {
			file = entry.Path
		}
		err = p.Rewrite(file, edit(text))
		if !errors.Is(err, proc.ErrUnknown) && p.Need(err, proc.Note{Log: "sed: couldn't open temporary file beside {path}: {error}"}) && backup != "" {
			need(p, p.WriteFile(file+backup, text), "cannot write")
		}
	}
}

// sedRun is one pass of a script over a text.
type sedRun struct {
	out, after strings.Builder
	line       string
	number     int
	last, quit bool
	within     map[*sedCommand]bool // the ranges that have begun
}

func runSed(commands []*sedCommand, text string, quiet bool) string {
	if text == proc.Maybe {
		return text
	}
	r := sedRun{within: map[*sedCommand]bool{}}
	all := lines(text)
	for i := 0; i < len(all) && !r.quit; i++ {
		r.line, r.number, r.last = all[i], i+1, i == len(all)-1
		if r.apply(commands) && !quiet {
			if r.out.WriteString(r.line); !r.last || strings.HasSuffix(text, "\n") || r.after.Len() > 0 {
				r.out.WriteByte('\n')
			}
		}
		r.out.WriteString(r.after.String())
		if r.after.Reset(); r.out.Len() > proc.MaxText {
			return proc.Maybe
		}
	}
	if quiet && r.out.Len() == 0 && !proc.Known(text) {
		return proc.Maybe
	}
	return r.out.String()
}

// apply reports whether the line is still to be printed.
func (r *sedRun) apply(commands []*sedCommand) bool {
	for _, c := range commands {
		if r.selects(c) == c.negated {
			continue
		}
		switch c.name {
		case '{':
			if !r.apply(c.block) {
				return false
			}
		case 's':
			if r.substitute(c) && c.print {
				r.out.WriteString(r.line + "\n")
			}
		case 'p':
			r.out.WriteString(r.line + "\n")
		case 'i':
			r.out.WriteString(c.text + "\n")
		case 'a':
			r.after.WriteString(c.text + "\n")
		case 'c':
			if !r.within[c] {
				r.out.WriteString(c.text + "\n")
			}
			return false
		case 'd':
			return false
		case 'q':
			r.quit = true
			return true
		}
	}
	return true
}

func (r *sedRun) at(a *sedAddress) bool {
	switch {
	case a.re != nil:
		return a.re.MatchString(r.line)
	case a.last:
		return r.last
	}
	return r.number == a.line
}

func (r *sedRun) selects(c *sedCommand) bool {
	switch {
	case c.from == nil:
		return true
	case c.to == nil:
		return r.at(c.from)
	case r.within[c], r.number == 1 && *c.from == sedAddress{}: // 0,/re/ has begun before the first line
		r.within[c] = !r.at(c.to)
		return true
	}
	begins := r.at(c.from)
	r.within[c] = begins && (c.to.line == 0 || c.to.line > r.number)
	return begins
}

func (r *sedRun) substitute(c *sedCommand) bool {
	var out []byte
	end, done := 0, false
	for i, match := range c.re.FindAllStringSubmatchIndex(r.line, -1) {
		if (i+1 == c.nth || c.global && i+1 > c.nth) && len(out) < proc.MaxText {
			out = c.re.ExpandString(append(out, r.line[end:match[0]]...), c.text, r.line, match)
			end, done = match[1], true
		}
	}
	r.line = proc.Clip(string(out) + r.line[end:])
	return done
}
