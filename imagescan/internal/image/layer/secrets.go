package layer

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// A CI system shares the cache between jobs, so it must hold no login that an image has.

// mixedFiles hold logins beside settings that start-up depends on, such as a cache's directory.
var mixedFiles = strings.Fields(`.env /.envrc npmrc /.yarnrc /.yarnrc.yml /bunfig.toml /pip.conf /uv.toml /.condarc /.gemrc /.bundle/config /.gitconfig
	/.my.cnf /debian.cnf /.m2/settings.xml /gradle.properties /.cargo/config.toml /NuGet.Config /nuget.config /.curlrc /.wgetrc`)

var (
	// settingLine is KEY=VALUE, KEY: VALUE or <KEY>VALUE</KEY>. Its group is the value.
	settingLine = lazy.Regexp(`^\s*(?:export +)?<?[^\s=<>#]+?\s*(?:=|: |>)\s*["']?(.*?)["']?(?:</\w+>)?\s*$`)
	generated   = lazy.Regexp(`[A-Za-z0-9+]{20}|(?i)password"|^BUNDLE_\w+__\w+: "\w+:`)
)

// blankLogins overwrites the logins in one of the mixedFiles, and keeps its size.
func blankLogins(name string, text []byte) {
	isMixed := slices.ContainsFunc(mixedFiles, func(end string) bool { return strings.HasSuffix(name, end) })
	if !isMixed && !strings.HasPrefix(path.Base(name), ".env.") {
		return
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\r\n")
		if said := strings.ReplaceAll(string(line), ":_", " "); secret.Mask(said) == said && !generated.Match(line) { // npm has HOST/:_auth
			continue
		}
		if at := settingLine.FindSubmatchIndex(line); at != nil {
			copy(line[at[2]:], bytes.Repeat([]byte("x"), at[3]-at[2]))
		} else {
			copy(line, bytes.Repeat([]byte(" "), len(line)))
		}
	}
}

// keyBody is what follows the first line of a PEM or PGP key, in a file of its
// own or quoted in JSON, YAML or a script. Code that only names that line has none.
var keyBody = lazy.Regexp(`^(?: BLOCK)?-----(?s:.){0,200}?[A-Za-z0-9+/]{40}`)

func holdsPrivateKey(text []byte) bool {
	if bytes.HasPrefix(text, []byte("PuTTY-User-Key-File")) {
		return true
	}
	for found := true; found; {
		if _, text, found = bytes.Cut(text, []byte("PRIVATE KEY")); found && keyBody.Match(text[:min(len(text), 256)]) {
			return true
		}
	}
	return false
}
