package command

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	templateTag = lazy.Regexp(`(?s)\{\{.*?\}\}|<%=.*?%>`)
	// controlTags reaches from the first tag that chooses or repeats text to the last.
	controlTags = lazy.Regexp(`(?s)\{%.*%\}|\{\{-?\s*(?:if|range|with)\b.*\bend\s*-?\}\}|<%[^=].*%>`)
	// variableTag is a tag that holds one environment variable, in any of the languages, and perhaps a default.
	variableTag = lazy.Regexp(`^(?:\{\{|<%=)-?\s*(?:default\s+)?(?:\.Env\.|env\.|(?:env\.Getenv|getenv)\s+"|env\(["']|ENV(?:\[|\.fetch\()["'])?([A-Z][A-Z\d_]*)["']?[\])]?` +
		`(?:(?:\s*\|\s*default\(?|\s*\|\||,)?\s*["']?([^"'|()\s{}%]+)["']?\)?)?\s*-?(?:\}\}|%>)$`)
)

// render fills a template of Jinja, Go or ERB with the variables that it plainly names. All else in tags is unknown.
func render(p *proc.Process, files ...string) string {
	template := controlTags.ReplaceAllString(contents(p, files), proc.Maybe)
	size := 0
	return templateTag.ReplaceAllStringFunc(template, func(tag string) string {
		parts := variableTag.FindStringSubmatch(tag)
		if parts == nil || size > proc.MaxText {
			return proc.Unknown
		}
		value := cmp.Or(p.Getenv(parts[1]), parts[2], proc.Unknown)
		size += len(value)
		return value
	})
}

// output writes text to a file, or prints it if there is none.
func output(p *proc.Process, file, text string) bool {
	if file == "" || file == "-" {
		p.Print(text)
		return true
	}
	return overwrite(p, file, text)
}

func jinja(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "ofeD outfile output format import-env filters tests customize")
	if len(operands) > 1 { // its values come from a file
		p.SetEnviron(nil)
	}
	output(p, options.Value("o", "outfile", "output"), render(p, operands[:min(1, len(operands))]...))
}

func erb(p *proc.Process) {
	_, operands := Parse(p.Args[1:], "TrE")
	p.Print(render(p, operands[max(0, len(operands)-1):]...))
}

// envtpl removes its template unless it is told not to.
func envtpl(p *proc.Process) {
	options, files := Parse(p.Args[1:], "o output-file")
	file := options.Value("o", "output-file")
	if len(files) > 0 && file == "" {
		file = strings.TrimSuffix(files[0], ".tpl")
	}
	if output(p, file, render(p, files...)) && len(files) > 0 && p.Exe.Interpreter != "" && !options.Has("keep-template") {
		need(p, p.Remove(files[0]), "cannot remove")
	}
}

func gomplate(p *proc.Process) {
	options, command := Parse(p.Args[1:], "foidct file out in datasource context template input-dir output-dir config")
	if dir := options.Value("output-dir"); dir != "" {
		renderDirectory(p, options.Value("input-dir"), dir)
	}
	files, outs := options.Values("f", "file"), options.Values("o", "out")
	for i, out := range outs {
		if need(p, p.MkdirAll(path.Dir(out), 0o755), "cannot create") {
			output(p, out, render(p, files[min(i, len(files)):min(i+1, len(files))]...))
		}
	}
	if len(outs) == 0 && !options.Has("output-dir") {
		p.Print(render(p, files...))
	}
	if len(command) > 0 && !p.Status().Failed() {
		p.Exec(command...)
	}
}

func renderDirectory(p *proc.Process, from, to string) {
	names, err := p.ReadDir(from)
	if !need(p, p.MkdirAll(to, 0o755), "cannot create") {
		return
	}
	for _, name := range names {
		if !p.IsDir(from + "/" + name) {
			output(p, to+"/"+name, render(p, from+"/"+name))
		}
	}
	if err != nil {
		unpack(p, to)
	}
}

// dockerize renders templates, waits for other services, and runs a command.
func dockerize(p *proc.Process) {
	options, command := ParseLeading(p.Args[1:], " template wait wait-retry-interval wait-http-header timeout stdout stderr delims")
	for _, pair := range options.Values("template") {
		switch from, to, _ := strings.Cut(pair, ":"); {
		case options.Has("no-overwrite") && p.Exists(to):
		case p.IsDir(from) && to != "":
			renderDirectory(p, from, to)
		default:
			output(p, to, render(p, from))
		}
	}
	if len(command) > 0 && !p.Status().Failed() {
		p.Exec(command...)
	}
}
