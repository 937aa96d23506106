package mirror

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const conf = `
unqualified-search-registries = ["one.example", "docker.io"]
[aliases]
"ubi" = "vendor.example/base/ubi"
"gone" = "vendor.example/gone"
[[registry]]
location = "vendor.example"
[[registry.mirror]]
location = "all.example/vendor/"
insecure = true
[[registry.mirror]]
location = "digests.example"
pull-from-mirror = "digest-only"
[[registry]]
prefix = "vendor.example/moved"
location = "new.example/here"
[[registry]]
prefix = "*.wild.example"
mirror-by-digest-only = true
mirror = [{location = "all.example/wild"}]
[[registry]]
location = "closed.example"
blocked = true
[[registry]]
location = "overridden.example"
blocked = true`

const dropIn = `
[aliases]
"gone" = ""
[[registry]]
location = "overridden.example"
insecure = true`

const sets = `
kind: ImageDigestMirrorSet
spec:
  imageDigestMirrors:
  - {source: set.example, mirrors: [a.example/all]}
  - {source: set.example/secret, mirrors: [a.example/secret], mirrorSourcePolicy: NeverContactSource}
---
kind: List
items:
- kind: ImageContentSourcePolicy
  spec: {repositoryDigestMirrors: [{source: set.example, mirrors: [a.example/all, b.example]}]}
- kind: ImageTagMirrorSet
  spec: {imageTagMirrors: [{source: closed.example/open, mirrors: [tags.example/open]}]}`

func write(t *testing.T, file, text string) string {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEndpoints(t *testing.T) {
	dir, digest := t.TempDir(), "@sha256:"+strings.Repeat("0", 64)
	write(t, filepath.Join(dir, "registries.conf.d", "10.conf"), dropIn)
	rules, err := Load(write(t, filepath.Join(dir, "registries.conf"), conf), []string{write(t, filepath.Join(dir, "sets.yaml"), sets)})
	if err != nil {
		t.Fatal(err)
	}
	// @D is the digest, and ! marks an insecure endpoint.
	for text, want := range map[string]string{
		"nginx:1":                   "one.example/nginx:1 docker.io/library/nginx:1",
		"gone:1":                    "one.example/gone:1 docker.io/library/gone:1",
		"index.docker.io/nginx:1":   "docker.io/library/nginx:1",
		"localhost/app:1":           "localhost/app:1",
		"ubi:9":                     "!all.example/vendor/base/ubi:9 vendor.example/base/ubi:9",
		"vendor.example/a:1@D":      "!all.example/vendor/a@D digests.example/a@D vendor.example/a@D",
		"vendor.example/moved:1":    "new.example/here:1",
		"vendor.example/moved2:1":   "!all.example/vendor/moved2:1 vendor.example/moved2:1",
		"vendor.example:5000/a:1":   "vendor.example:5000/a:1",
		"a.b.wild.example/app@D":    "all.example/wild/app@D a.b.wild.example/app@D",
		"a.wild.example/app:1":      "a.wild.example/app:1",
		"overridden.example/a:1":    "!overridden.example/a:1",
		"set.example/a@D":           "a.example/all/a@D b.example/a@D set.example/a@D",
		"set.example/a:1":           "set.example/a:1",
		"set.example/secret/a@D":    "a.example/secret/a@D",
		"closed.example/open/a:1":   "tags.example/open/a:1",
		"closed.example/anything:1": "blocked",
	} {
		ref, err := Parse(strings.ReplaceAll(text, "@D", digest))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		endpoints, err := rules.Endpoints(ref)
		if err != nil {
			got = strings.Split(err.Error(), ":")[:1]
		}
		for _, at := range endpoints {
			got = append(got, map[bool]string{true: "!"}[at.Insecure]+strings.ReplaceAll(at.String(), digest, "@D"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, strings.Join(got, " "), want)
		}
	}
}

func TestAShortNameIsSoughtAsOnANode(t *testing.T) {
	got, _ := new(Rules).Endpoints(Reference{Repository: "ubi9/ubi", Tag: "9"})
	if len(got) != 2 || got[0].Host != "registry.access.redhat.com" || got[1].Host != Hub {
		t.Errorf("got %v", got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.example/app": "scheme", "a.example/App": "lower-case", "app:": "tag", "app@sha256:12": "digest", "": "repository",
		"me:hunter2@a.example/app": "digest", "a.example/../v2": "repository",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%q): %v, want %q", text, err, want)
		}
	}
	empty := write(t, filepath.Join(t.TempDir(), "empty.conf"), "")
	if _, err := Load(empty, []string{write(t, empty+".yaml", "kind: Deployment")}); err == nil || !strings.Contains(err.Error(), "empty.conf.yaml: it holds no") {
		t.Errorf("a file with no mirror set: %v", err)
	}
}
