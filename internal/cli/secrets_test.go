package cli_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestNoPlantedSecretReachesAnOutput puts a marker in each place where a secret can
// live. It then searches both streams, every report and the cache of each command.
func TestNoPlantedSecretReachesAnOutput(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	plant(t, dir)
	flags := "--offline --image shop/app=oci:image --set db.password=Hush-set,licence=Hush-second --param LICENCE=Hush-param --build-arg GIT=Hush-arg"
	var formats strings.Builder
	formats.WriteString("-v")
	for _, name := range report.Formats.Names() {
		formats.WriteString(" -o " + name + "=" + filepath.Join(out, name))
	}
	marker := regexp.MustCompile(`.{0,60}(?:[Hh]ush|SHVzaC|72 117 115 104).{0,30}`) // also as base64, and as a list of bytes
	for _, c := range []struct{ line, shows string }{
		{"scan good broken " + flags + " " + formats.String(), "broken/chart-fail"},
		{"report " + filepath.Join(out, "json"), "Pod/app"},
		{"scan good/Dockerfile broken/Dockerfile " + flags + " " + formats.String(), "Dockerfile"},
		{"explain pod/app good " + flags, "Pod/app"},
		{"fix good broken " + flags, "runAsUser"},
		{"audit good broken " + flags, "broken/alias.yaml"},
		{"preflight oci:image " + formats.String(), "/var/lib/app"},
		{"explain -", "unwritable-path"},
		{"scan good/chart --no-images --set a=b,Hush-rest", "--set"},
		{"scan good/chart --no-images --values broken/values.txt", "values.txt"},
		{"scan good --no-images --config broken/config.txt", "config.txt"},
		{"scan good --no-images --snapshot broken/alias.yaml", "alias.yaml"},
		{"scan good --no-images --baseline broken/values.txt", "values.txt"},
		{"scan good --registry-config broken/values.txt --offline", "values.txt"},
		{"scan good --registries-conf broken/values.txt --offline", "values.txt"},
		{"scan good --idms-file broken/values.txt --offline", "values.txt"},
		{"scan docker://me:Hush-login@shop.invalid/app --offline", "not an image reference"},
	} {
		command := exec.CommandContext(t.Context(), "oc-sccfit", strings.Fields(c.line)...)
		command.Dir, command.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+out, "CONTAINERS_REGISTRIES_CONF="+os.DevNull)
		command.Stdin = strings.NewReader("mkdir: cannot create directory '/a': Permission denied, for db://me:Hush-log@db\n")
		said, _ := command.CombinedOutput() // most of these fail, as they should
		if !strings.Contains(string(said), c.shows) {
			t.Errorf("%s does not show %s:\n%s", c.line, c.shows, said)
		}
		outputs := map[string][]byte{"the terminal": said}
		err := filepath.WalkDir(out, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				outputs[entry.Name()], err = os.ReadFile(name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range outputs {
			for _, leak := range marker.FindAll(text, -1) {
				t.Errorf("%.30s: %.12s has %s", c.line, name, leak)
			}
		}
	}
}

func plant(t *testing.T, dir string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/planted_secrets.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		archive.Files[i].Data = bytes.ReplaceAll(file.Data, []byte(`\xe9`), []byte("\xe9"))
	}
	image, err := testimage.Parse(string(archive.Files[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(txtar.Write(archive, dir), image.WriteLayout(filepath.Join(dir, "image"))); err != nil {
		t.Fatal(err)
	}
}
