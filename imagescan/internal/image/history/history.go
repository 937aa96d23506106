// Package history reads the steps that an image's configuration records, as
// Docker, BuildKit and Buildah each write them.
package history

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

const maxLength = 72

var (
	keywords = []string{
		"ADD", "ARG", "CMD", "COPY", "ENTRYPOINT", "ENV", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD",
		"RUN", "SHELL", "STOPSIGNAL", "USER", "VOLUME", "WORKDIR",
	}
	// buildArgs starts a RUN that had ARGs in scope: "|2 A=1 B=2 /bin/sh -c ...".
	buildArgs = lazy.Regexp(`^\|\d+ `)
	shell     = lazy.Regexp(`(?:^| )(?:(?:/usr)?/bin/|^)(?:ba|a|da)?sh(?: -\w+| pipefail| errexit)*? -\w*c `)
	variable  = lazy.Regexp(`^\w+`)
	// assignment is a variable, a URL's parameter, or an option whose name says that it is secret.
	assignment = lazy.Regexp(`(\b[A-Z_][A-Z0-9_]*|[?&]\w+|(?i:pass|token|secret|key|auth)[\w-]*)=(?:"[^"]*"?|'[^']*'?|[^\s;&|])+`)
	userinfo   = lazy.Regexp(`://[^/\s]*@`)
	contentID  = lazy.Regexp(`\b(file|dir|multi):[0-9a-f]{64} in `)
)

// Shorten turns a step's created_by into one short line that reads like the
// Dockerfile's instruction. It leaves out the value of every variable, since
// build arguments are where secrets leak into images.
func Shorten(createdBy string) string {
	keyword, rest := split(strings.Join(strings.Fields(createdBy), " "))
	switch keyword {
	case "ARG", "ENV":
		// Values are not quoted here, so only the first name is surely not part of one.
		rest = variable.FindString(rest)
	case "LABEL", "MAINTAINER", "ONBUILD":
		rest = ""
	default:
		rest = assignment.ReplaceAllString(rest, "$1=...")
		rest = userinfo.ReplaceAllString(rest, "://")
		rest = contentID.ReplaceAllString(rest, "... ")
	}
	line := []rune(strings.TrimSpace(keyword + " " + rest))
	line = slices.DeleteFunc(line, func(r rune) bool { return !unicode.IsPrint(r) })
	return secret.Shorten(string(line), maxLength)
}

// OnlyConfigures reports whether a step is an instruction that writes no file, such as CMD.
func OnlyConfigures(createdBy string) bool {
	keyword, _ := split(createdBy)
	return keyword != "" && !slices.Contains([]string{"ADD", "COPY", "RUN", "VOLUME", "WORKDIR"}, keyword)
}

// split finds a step's instruction. A step that no Dockerfile made has none.
func split(step string) (keyword, rest string) {
	step = strings.TrimSuffix(step, " # buildkit")
	command, isRun := strings.CutPrefix(step, "RUN ")
	at := shell.FindStringIndex(command)
	switch hasArgs := buildArgs.MatchString(command); {
	case at != nil && (at[0] == 0 || hasArgs):
		command, isRun = command[at[1]:], true
	case hasArgs: // nothing marks where the last value ends
		return "RUN", "..."
	}
	if instruction, ok := strings.CutPrefix(command, "#(nop) "); ok {
		command, isRun = instruction, false
	}
	if isRun {
		return "RUN", command
	}
	if keyword, rest, _ := strings.Cut(command, " "); slices.Contains(keywords, keyword) {
		return keyword, rest
	}
	return "", command
}
