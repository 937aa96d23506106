package profile

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "write the JSON Schema from the types")

const schemaFile = "docs/schema/profiles.schema.json"

func TestVersion1StillOpens(t *testing.T) {
	profiles, err := Load("testdata/v1.yaml")
	if err != nil || len(profiles) != 4 || len(profiles[0].Needs) != 10 {
		t.Fatalf("%v: %+v", err, profiles)
	}
	want := Need{
		Write: &Path{
			Directory: new("/var/lib/ledger"), Setting: Setting{Flag: List{"--data-dir", "-d"}, Env: "LEDGER_DIR"}, SubPath: "books", Holds: Data, Recursive: true,
		},
		Unless: List{"--in-memory"}, Log: "cannot open {path}: {error}", Origin: Origin{"testdata/v1.yaml", 12},
	}
	if got := profiles[0].Needs[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	const head = "version: 1\nprofiles:\n- name: a\n  programs: a\n  needs:\n  - passwdEntry: true\n"
	for text, want := range map[string]string{
		"":                                   "1: there is no profile",
		"version: 1\nprofiles: []":           "1: there is no profile",
		"# new\nversion: 2\nother: 1":        "2: this sccfit reads profiles that say version: 1",
		"profiles: []":                       "1: this sccfit reads",
		"- a":                                "1: the file must be a mapping",
		"version: 1\nprofiles:\n- needs: []": "3: a profile needs a name",
		"version: 1\nprofiles:\n- name: a":   "3: say what the profile is for",
		"version: 1\nprofiles:\n- {name: a, jar: a}":                       "3: list what the program needs",
		"version: 1\nprofiles:\n- {name: a, programs: bin/a, needs: []}":   `3: "bin/a" must be a bare name`,
		"version: 1\nprofiles:\n- {name: a, programs: '/[a', needs: []}":   `3: "/[a" is not a valid glob`,
		"version: 1\nprofiles:\n- {name: a, jar: a, module: b, needs: []}": "3: give only one of",
		head + "\t- read":                                       "this is not YAML",
		head + "  - wirte: {file: /a}":                          `7: an item of needs has no key "wirte"`,
		head + "  - write: {directoryy: /a}":                    `7: write has no key "directoryy"; did you mean directory?`,
		head + "  - write: /a":                                  "7: write must be a mapping",
		head + "  - write:":                                     "7: write has no value",
		head + "  - write: {}":                                  "7: give a file, a directory",
		head + "  - write: {file: /a, file: /b}":                "7: file is given twice",
		head + "  - write: {file: /a, directory: /b}":           "7: give a file or a directory, not both",
		head + "  - write: {file: $HOME/a}":                     "7: a path expands nothing",
		head + "  - write: {flag: data-dir}":                    "7: write a flag as",
		head + "  - write: {file: /a, recursive: true}":         "7: recursive is for",
		head + "  - write: {file: /a}\n    read: {file: /a}":    "7: a need has exactly one of",
		head + "  - write: {file: /a}\n    ifDenied: sometimes": "7: ifDenied is",
		head + "  - listen:\n      port: hunter2":               "8: port must be a number",
		head + "  - listen: {port: 70000}":                      "7: a port is from",
		head + "  - capability: CAP_NET_RAW":                    "7: capability must be",
		head + "---\nversion: 1\nprofile: []":                   `9: the file has no key "profile"`,
	} {
		_, err := Parse("p.yaml", text)
		if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want p.yaml:%s", text, err, want)
		}
	}
}

func TestADirectoryIsReadAsPeopleSaveIt(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); err == nil {
		t.Error("an empty directory passes for profiles")
	}
	text := func(name string) string {
		return "\ufeffversion: 1\r\nprofiles:\r\n- {name: " + name + ", programs: a, needs: []}\r\n---\r\n"
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text("b"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string][]byte{"a.yaml": []byte(text("a")), "b.yml": wide, "README.md": []byte("#"), ".sccfit.yaml": nil} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if profiles, err := Load(dir); err != nil || len(profiles) != 2 || profiles[1].Name != "b" {
		t.Errorf("%v: %+v", err, profiles)
	}
}

func TestWhichFilesAProgramMatches(t *testing.T) {
	for _, tt := range []struct {
		pattern, file string
		want          bool
	}{
		{"ledger", "/usr/local/bin/ledger", true},
		{"ledger", "/app/ledger", false},
		{"/opt/*/ledger", "/opt/v2/ledger", true},
		{"/opt/*/ledger", "/opt/v2/bin/ledger", false},
		{"**/ledger", "/ledger", true},
		{"**/ledger", "/opt/my-ledger", false},
	} {
		if got := (&Profile{Programs: List{tt.pattern}}).IsFor(tt.file); got != tt.want {
			t.Errorf("%+v", tt)
		}
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Add("version: 1\nprofiles: &a [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		if profiles, err := Parse("p.yaml", text); (err == nil) == (len(profiles) == 0) {
			t.Errorf("%d profiles, and the error %v", len(profiles), err)
		}
	})
}

func TestSchemaFollowsTheTypes(t *testing.T) {
	t.Chdir("../..")
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, FieldNameTag: "yaml", Mapper: func(of reflect.Type) *jsonschema.Schema {
		word := &jsonschema.Schema{Type: "string"}
		return map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[List]():    {OneOf: []*jsonschema.Schema{word, {Type: "array", Items: word}}},
			reflect.TypeFor[Outcome](): {Enum: []any{Fails, AtRisk, Harmless}},
			reflect.TypeFor[Content](): {Enum: []any{Data, Scratch}},
		}[of]
	}}
	if err := reflector.AddGoComments("github.com/sccfit/sccfit", "imagescan/profile"); err != nil {
		t.Fatal(err)
	}
	schema := reflector.Reflect(&File{})
	schema.Title, schema.Properties.Value("version").Const = "sccfit profiles", Version
	for key := range strings.FieldsSeq("read write create own private run listen capability passwdEntry user") {
		schema.Definitions["Need"].OneOf = append(schema.Definitions["Need"].OneOf, &jsonschema.Schema{Required: []string{key}})
	}
	want, err := json.MarshalIndent(schema, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if got, _ := os.ReadFile(schemaFile); err != nil || string(got) != string(want) {
		t.Fatalf("%s is out of date; run make docs (%v)", schemaFile, err)
	}

	compiled := validator.NewCompiler().MustCompile(schemaFile)
	for _, file := range []string{"imagescan/profile/testdata/v1.yaml", "imagescan/internal/catalog/program/profiles.yaml"} {
		var document any
		text, err := os.ReadFile(file)
		if err := errors.Join(err, yaml.Unmarshal(text, &document), compiled.Validate(document)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
