package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
)

// ignoreRule is a line of a .gitignore.
type ignoreRule struct {
	dir           string // of the .gitignore, absolute
	segments      []string
	negated       bool
	directoryOnly bool
}

// ignoreRules are in the order of rising precedence.
type ignoreRules []ignoreRule

func absolute(name string) string {
	name, _ = filepath.Abs(name) // it fails only with no working directory, and then so does all else
	return strings.TrimSuffix(filepath.ToSlash(name), "/")
}

// rulesAbove returns the rules that a directory inherits from its repository.
func rulesAbove(dir string) (rules ignoreRules) {
	for i, above := range slices.Backward(upToRepository(dir)) {
		if i > 0 {
			rules = rules.with(above)
		}
	}
	return rules
}

// with returns the rules together with those of the .gitignore in dir.
func (rules ignoreRules) with(dir string) ignoreRules {
	content, _ := input.ReadText(path.Join(dir, ".gitignore")) // most directories have none
	return rules.add(dir, content)
}

// add returns the rules together with those that content gives for dir, a line each.
func (rules ignoreRules) add(dir, content string) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(content) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		rule := ignoreRule{dir: absolute(dir)}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.directoryOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		rule.segments = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		rules = append(rules, rule)
	}
	return rules
}

func (rules ignoreRules) ignore(name string, isDir bool) bool {
	if len(rules) > 0 {
		name = absolute(name)
	}
	for _, rule := range slices.Backward(rules) {
		below, ok := strings.CutPrefix(name, rule.dir+"/")
		if ok && (isDir || !rule.directoryOnly) && matchSegments(rule.segments, strings.Split(below, "/")) {
			return !rule.negated
		}
	}
	return false
}

func matchSegments(pattern, name []string) bool {
	switch {
	case len(pattern) == 0 || len(name) == 0:
		return len(pattern) == len(name)
	case pattern[0] == "**":
		return len(pattern) == 1 || matchSegments(pattern[1:], name) || matchSegments(pattern, name[1:])
	}
	matched, _ := path.Match(pattern[0], name[0]) // as in git, a bad pattern matches nothing
	return matched && matchSegments(pattern[1:], name[1:])
}
