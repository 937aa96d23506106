package credential

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
)

// home gives the test a home of its own, holding the files.
func home(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for variable, path := range map[string]string{
		"HOME": "", "USERPROFILE": "", "REGISTRY_AUTH_FILE": "env.json", "XDG_RUNTIME_DIR": "run", "XDG_CONFIG_HOME": "config", "DOCKER_CONFIG": "docker",
	} {
		t.Setenv(variable, filepath.Join(dir, path))
	}
	for name, text := range files {
		file := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(file), 0o700)
		if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestEachRegistryFallsThroughTheFilesInOrder(t *testing.T) {
	order := []string{"flag.json", "env.json", "run/containers/auth.json", "config/containers/auth.json", "docker/config.json", ".docker/config.json", ".dockercfg"}
	files := map[string]string{}
	for i, name := range order { // each knows its own registry and those of the files before it
		var entries []string
		for registry := range i + 1 {
			entries = append(entries, fmt.Sprintf(`"r%d.example": {"username": %q, "password": "p"}`, registry, name))
		}
		if files[name] = "{" + strings.Join(entries, ",") + "}"; name != ".dockercfg" {
			files[name] = `{"auths": ` + files[name] + "}"
		}
	}
	keyring, err := NewKeyring(filepath.Join(home(t, files), "flag.json"))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range append(order, "") {
		if login, _ := keyring.Find(t.Context(), mirror.Reference{Host: fmt.Sprintf("r%d.example", i)}); login.Secret.Username != want {
			t.Errorf("registry %d has the login of %q, want %q", i, login.Secret.Username, want)
		}
	}
}

func TestKeys(t *testing.T) {
	set, err := Parse([]byte(`{"auths": {
		"a.example": {"auth": "aG9zdDpw"}, "a.example/team": {"username": "team"}, "a.example/team/app": {"username": "app"},
		"https://index.docker.io/v1/": {"username": "hub"}, "*.wild.example": {"username": "wild"},
		"empty.example": {}, "broken.example": {"auth": "?"}}}`), "test")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"a.example/team/app": "app team host", "a.example/teammate": "host", "docker.io/nginx": "hub", "x.wild.example/a": "wild",
		"a.example:5000/team": "", "a.example.org/team": "", "x.y.wild.example/a": "", "empty.example/a": "", "broken.example/a": "",
	} {
		ref, _ := mirror.Parse(text)
		var got []string
		for _, login := range set.Logins(ref) {
			got = append(got, login.Secret.Username)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has the logins %q, want %q", text, got, want)
		}
	}
}

func TestHelpers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helpers here are shell scripts")
	}
	dir := home(t, map[string]string{
		"env.json":            `{"auths": hunter2`,
		"docker/config.json":  `{"auths": {"stored.example": {}}, "credsStore": "test", "credHelpers": {"cloud.example": "test"}}`,
		".docker/config.json": `{"auths": {"later.example": {"username": "later"}, "fails.example": {"username": "later"}}}`,
		"docker-credential-test": `#!/bin/sh
			read -r host; echo "$host" >>"$HOME/asked"
			case $host in
			cloud.example) echo '{"Username": "<token>", "Secret": "refresh"}';;
			stored.example|https://index.docker.io/v1/) echo '{"Username": "stored", "Secret": "p"}';;
			fails.example) echo hunter2; exit 2;;
			*) echo credentials not found in native keychain; exit 1;;
			esac`,
	})
	t.Setenv("PATH", dir)
	keyring, _ := NewKeyring("")
	wants := map[string]string{"cloud.example": "refresh", "stored.example": "stored", "docker.io": "stored", "later.example": "later", "fails.example": "later"}
	for range 2 {
		for host, want := range wants {
			login, trouble := keyring.Find(t.Context(), mirror.Reference{Host: host})
			if got := login.Secret.Username + login.Secret.IdentityToken; got != want {
				t.Errorf("%s has the login %q, want %q", host, got, want)
			}
			if text := fmt.Sprint(trouble); !strings.Contains(text, "env.json") || strings.Contains(text, "hunter2") {
				t.Errorf("%s: trouble = %v, want the broken file's name and none of its text", host, trouble)
			}
		}
	}
	if asked, _ := os.ReadFile(filepath.Join(dir, "asked")); strings.Count(string(asked), "\n") != len(wants) {
		t.Errorf("the helper was asked for %q, want each registry once", asked)
	}
}
