package layer

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

// A CI system shares the cache between jobs, so it must hold no login that an image has.

var (
	// loginFiles are there to hold a login. They are never kept.
	loginFiles = strings.Fields(`/shadow /shadow- /gshadow /gshadow- .netrc /_netrc /.pgpass /.pg_service.conf /.dockercfg /.docker/config.json /auth.json
		/auth.toml /auth.conf /.pypirc /.s3cfg /.boto /.passwd-s3fs /rclone.conf /.terraformrc /.git/config /kubeconfig htpasswd /.databrickscfg`)
	loginDirs = strings.Fields(`/.aws/ /.azure/ /.kube/ /.oci/ /.mc/ /.config/gcloud/ /.config/gh/ /.config/glab-cli/ /.config/helm/ /.jfrog/
		/.subversion/auth/ /.terraform.d/ /auth.conf.d/ /run/secrets/`)
	loginWords     = []string{"credential", "secret", "token", "password"}
	dataExtensions = []string{"", ".cfg", ".ini", ".json", ".toml", ".txt", ".xml", ".yaml", ".yml"}

	// mixedFiles hold logins beside settings that start-up depends on, such as a cache's directory.
	mixedFiles = strings.Fields(`.env /.envrc npmrc /.yarnrc /.yarnrc.yml /bunfig.toml /pip.conf /uv.toml /.condarc /.gemrc /.bundle/config /.gitconfig
		/.my.cnf /debian.cnf /.m2/settings.xml /gradle.properties /.cargo/config.toml /NuGet.Config /nuget.config /.curlrc /.wgetrc`)
)

func isLoginFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return hasAny(name, loginFiles, strings.HasSuffix) || hasAny(name, loginDirs, strings.Contains) ||
		hasAny(base, loginWords, strings.Contains) && slices.Contains(dataExtensions, path.Ext(strings.TrimPrefix(base, ".")))
}

func hasAny(name string, parts []string, has func(name, part string) bool) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return has(name, part) })
}

var (
	// settingLine is KEY=VALUE, KEY: VALUE or <KEY>VALUE</KEY>. Its group is the value.
	settingLine = regexp.MustCompile(`^\s*(?:export +)?<?[^\s=<>#]+?\s*(?:=|: |>)\s*["']?(.*?)["']?(?:</\w+>)?\s*$`)
	generated   = regexp.MustCompile(`[A-Za-z0-9+]{20}|(?i)password"|^BUNDLE_\w+__\w+: "\w+:`)
)

// blankLogins overwrites the logins in one of the mixedFiles, and keeps its size.
func blankLogins(name string, text []byte) {
	if !hasAny(name, mixedFiles, strings.HasSuffix) && !strings.HasPrefix(path.Base(name), ".env.") {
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
var keyBody = regexp.MustCompile(`^(?: BLOCK)?-----(?s:.){0,200}?[A-Za-z0-9+/]{40}`)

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
