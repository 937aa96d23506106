package secret

import (
	"path"
	"slices"
	"strings"
)

var (
	loginFiles = strings.Fields(`/shadow /shadow- /gshadow /gshadow- .netrc /_netrc /.pgpass /.pg_service.conf /.dockercfg /.docker/config.json /auth.json
		/auth.toml /auth.conf /.pypirc /.s3cfg /.boto /.passwd-s3fs /rclone.conf /.terraformrc /.git/config /kubeconfig htpasswd /.databrickscfg`)
	loginDirs = strings.Fields(`/.aws/ /.azure/ /.kube/ /.oci/ /.mc/ /.config/gcloud/ /.config/gh/ /.config/glab-cli/ /.config/helm/ /.jfrog/
		/.subversion/auth/ /.terraform.d/ /auth.conf.d/ /run/secrets/`)
	loginWords     = []string{"credential", "secret", "token", "password"}
	dataExtensions = []string{"", ".cfg", ".ini", ".json", ".toml", ".txt", ".xml", ".yaml", ".yml"}
)

// IsLoginFile reports whether a path is that of a file that is there to hold a login. Such a file is never cached or shown.
func IsLoginFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return hasAny(name, loginFiles, strings.HasSuffix) || hasAny(name, loginDirs, strings.Contains) ||
		hasAny(base, loginWords, strings.Contains) && slices.Contains(dataExtensions, path.Ext(strings.TrimPrefix(base, ".")))
}

func hasAny(name string, parts []string, has func(name, part string) bool) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return has(name, part) })
}
