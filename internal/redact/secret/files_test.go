package secret

import "testing"

func TestLoginFilesAreToldFromOthers(t *testing.T) {
	for name, want := range map[string]bool{
		"/root/.pypirc": true, "/root/.config/containers/auth.json": true, "/root/.gem/credentials": true, "/root/.cargo/credentials.toml": true,
		"/root/.git-credentials": true, "/root/.vault-token": true, "/app/.git/config": true, "/root/.config/gh/hosts.yml": true,
		"/etc/passwd": false, "/usr/lib/python3/secrets.py": false, "/app/read-secrets.sh": false, "/app/.env": false,
	} {
		if IsLoginFile(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
