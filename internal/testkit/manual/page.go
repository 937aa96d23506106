// Package manual runs the commands that the README and docs/ show, and checks the output that they show.
//
// A command stands in a fenced block of one of two languages:
//
//	sh        a command on each line
//	console   each command after "$ ", and then what it prints
//
// In output, "..." stands for any text, and on a line of its own for any lines. A word
// after the language names the [Setting] that the block needs. A block of any
// language with title="FILE" is saved as that file, and with append="FILE" is added to it.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

// Setting is what a block needs in order to run.
type Setting string

// The settings. Each has one test, which calls [Follow].
const (
	Offline Setting = ""        // the plugin, Go, git and a registry on loopback
	Cluster Setting = "cluster" // oc, and an API server
	Engine  Setting = "engine"  // podman
	Release Setting = "release" // the checkout itself, and its packages; a command of make or go needs no word
)

// step is a command, or a file to save.
type step struct {
	line    int
	setting Setting
	command string
	file    string
	appends bool
	text    string // what the command prints, or what the file holds
}

var (
	fenced = regexp.MustCompile("(?ms)^ *```(\\w*) ?([^\n]*)\n(.*?)^ *```$")
	title  = regexp.MustCompile(`(title|append)="([^"]+)"`)
	// commandLine is how a command starts, in a block that would not be run.
	commandLine = regexp.MustCompile(`(?m)^ *(\$|oc|oc-sccfit|kubectl|make|go) .*`)
)

// pages returns the text of each page, by its path in the checkout.
func pages(t *testing.T) map[string]string {
	t.Helper()
	top, all := os.DirFS(checkout.Path()), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, err := fs.Glob(top, pattern)
		check(t, err)
		for _, name := range names {
			text, err := fs.ReadFile(top, name)
			check(t, err)
			all[name] = string(text)
		}
	}
	return all
}

// parse returns a page's steps. It is an error if the page has a command that is no step.
func parse(page string) (steps []step, err error) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		language, words, body := page[at[2]:at[3]], page[at[4]:at[5]], page[at[6]:at[7]]
		block := step{line: 2 + strings.Count(page[:at[0]], "\n"), setting: Setting(strings.TrimSpace(title.ReplaceAllString(words, "")))}
		switch file := title.FindStringSubmatch(words); {
		case !slices.Contains([]Setting{Offline, Cluster, Engine, Release}, block.setting):
			return nil, fmt.Errorf("line %d: no test runs the blocks that need %q", block.line, block.setting)
		case file != nil:
			block.file, block.appends, block.text = file[2], file[1] == "append", body
			steps = append(steps, block)
		case language == "console" && !strings.HasPrefix(body, "$ "):
			return nil, fmt.Errorf("line %d: this output has no command", block.line)
		case language == "sh", language == "console":
			steps = append(steps, commands(block, body, language == "console")...)
		case language != "yaml" && commandLine.MatchString(body): // the CI jobs have a test of their own
			return nil, fmt.Errorf("line %d: no test runs %q; put it in an sh or a console block", block.line, commandLine.FindString(body))
		}
	}
	return steps, nil
}

func commands(block step, body string, hasOutput bool) (steps []step) {
	for line := range strings.Lines(body) {
		if command, prompted := strings.CutPrefix(line, "$ "); prompted || !hasOutput {
			s := block
			s.command = strings.TrimSpace(command)
			if strings.HasPrefix(command, "make ") || strings.HasPrefix(command, "go ") {
				s.setting = Release
			}
			steps = append(steps, s)
		} else {
			steps[len(steps)-1].text += line
		}
		block.line++
	}
	return steps
}

// firstUntrueLine returns the first line of shown that was not printed there, or "" if shown is what was printed.
func firstUntrueLine(shown, printed string) string {
	printed = regexp.MustCompile(`(?m) +$`).ReplaceAllString(printed, "")
	var pattern strings.Builder
	pattern.WriteString(`\A`)
	for line := range strings.Lines(shown) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(.*\n)*`)
			continue
		}
		pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(line, " \n")), `\.\.\.`, ".*") + `\n`)
		if !regexp.MustCompile(pattern.String()).MatchString(printed) {
			return line
		}
	}
	if !regexp.MustCompile(pattern.String() + `\s*\z`).MatchString(printed) {
		return "the end of the output"
	}
	return ""
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
