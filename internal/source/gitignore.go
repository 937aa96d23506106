package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/sccfit/sccfit/internal/input"
)

// ignoreRules are lines of .gitignore files, in the order of rising precedence.
type ignoreRules []gitignore.Pattern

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
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		// The library has no [!, and takes dir/** to match dir itself.
		if line = strings.ReplaceAll(line, "[!", "[^"); strings.HasSuffix(line, "/**") {
			line = line[:len(line)-1]
		}
		rules = append(rules, gitignore.ParsePattern(line, strings.Split(absolute(dir), "/")))
	}
	return rules
}

// ignore goes by the rules that match a path itself. One that matches a directory
// above it has been overruled already, by a target or by what git tracks.
func (rules ignoreRules) ignore(name string, isDir bool) bool {
	if len(rules) == 0 {
		return false
	}
	parts := strings.Split(absolute(name), "/")
	for _, rule := range slices.Backward(rules) {
		if match := rule.Match(parts, isDir); match != gitignore.NoMatch && rule.Match(parts[:len(parts)-1], true) == gitignore.NoMatch {
			return match == gitignore.Exclude
		}
	}
	return false
}

// ignoreWithParents reports whether the last rule that matches a file, or a directory above it, ignores it.
func (rules ignoreRules) ignoreWithParents(name string) bool {
	return gitignore.NewMatcher(rules).Match(strings.Split(absolute(name), "/"), false)
}
