package checkout

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// Owners are the rules of a CODEOWNERS file, in its order.
type Owners []ownerRule

type ownerRule struct {
	pattern gitignore.Pattern
	shallow bool // it ends in /*, which here takes in no deeper file
	owners  string
}

var (
	// section is GitLab's heading, after which may stand the owners of the rules that name none.
	section = lazy.Regexp(`^\^?\[[^\]]+\](?:\[\d+\])?(?:\s+(.*))?$`)
	rule    = lazy.Regexp(`^((?:\\.|\S)+)\s*([^#]*)`)
)

// Owners reads the first CODEOWNERS file in the places where GitHub and GitLab look.
func (c Checkout) Owners() (rules Owners) {
	var text, fallback string
	for _, dir := range []string{".github", ".", "docs", ".gitlab"} {
		var err error
		if text, err = input.ReadText(path.Join(c.Root, dir, "CODEOWNERS")); err == nil {
			break
		}
	}
	for line := range input.Lines(text) {
		line = strings.TrimSpace(line)
		if heading := section.FindStringSubmatch(line); heading != nil {
			fallback = heading[1]
		} else if parts := rule.FindStringSubmatch(line); parts != nil && line[0] != '#' {
			owners := strings.Fields(parts[2])
			if len(owners) == 0 {
				owners = strings.Fields(fallback)
			}
			rules = append(rules, ownerRule{gitignore.ParsePattern(parts[1], nil), strings.HasSuffix(parts[1], "/*"), strings.Join(owners, " ")})
		}
	}
	return rules
}

// Of returns the owners of a path from the root, as the last rule that matches it names them.
func (rules Owners) Of(name string) string {
	parts := strings.Split(name, "/")
	for _, rule := range slices.Backward(rules) {
		isDeeper := rule.shallow && rule.pattern.Match(parts[:len(parts)-1], true) == gitignore.Exclude
		if rule.pattern.Match(parts, false) == gitignore.Exclude && !isDeeper {
			return rule.owners
		}
	}
	return ""
}
