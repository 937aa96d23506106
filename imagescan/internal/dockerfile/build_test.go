package dockerfile_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/dockerfiletest"
)

func settings(b *dockerfile.Build) string {
	c := b.Config
	return fmt.Sprintf("user=%s@%d dir=%s entrypoint=%q cmd=%q env=%q volumes=%q ports=%q",
		c.User, c.UserOrigin.Line, c.WorkingDir, c.Entrypoint, c.Cmd, c.Env, c.Volumes, c.Ports)
}

func TestSettings(t *testing.T) {
	for _, tc := range []struct {
		name, text, target string
		args               map[string]string
		want               string
	}{
		{name: "USER from the base", text: "FROM vendor", want: "user=app@0"},
		{name: "USER from a stage", text: "FROM base AS a\nUSER 7\nFROM a", want: "user=7@2"},
		{name: "target", text: "FROM base AS a\nUSER 7\nFROM a\nUSER 8", target: "a", want: "user=7@2"},
		{name: "arguments", text: "ARG B=base U=1\nFROM $B\nARG U G=${U}0\nUSER $U:$G", args: entries{"U": "5"}, want: "user=5:50@4"},
		{name: "a global argument must be declared again", text: "ARG U=1\nFROM base\nUSER ${U:-2}", want: "user=2@3"},
		{name: "a later ENV wins over ARG", text: "FROM base\nARG U=2\nENV U=1\nUSER $U", want: "user=1@4"},
		{name: "platform", text: "FROM base\nARG TARGETARCH\nWORKDIR /$TARGETARCH", args: entries{"TARGETPLATFORM": "linux/arm64"}, want: "dir=/arm64 "},
		{name: "ENV", text: "FROM base\nENV PATH=/x:$PATH A=\"b c\"\nENV OLD $A", want: `env=["PATH=/x:/bin" "A=b c" "OLD=b c"]`},
		{name: "ENTRYPOINT drops an inherited CMD", text: "FROM vendor\nENTRYPOINT [\"x\"]", want: `entrypoint=["x"] cmd=[]`},
		{name: "and keeps its own stage's", text: "FROM vendor\nCMD [\"y\"]\nENTRYPOINT [\"x\"]", want: `entrypoint=["x"] cmd=["y"]`},
		{name: "SHELL", text: "FROM base\nSHELL [\"bash\", \"-ec\"]\nCMD echo $A", want: `cmd=["bash" "-ec" "echo $A"]`},
		{name: "ONBUILD", text: "FROM base AS a\nONBUILD USER 3\nFROM a AS b\nFROM b", want: "user=3@3"},
		{name: "lists", text: "FROM vendor\nVOLUME [\"/b/\", \"/data\"]\nEXPOSE 80 53/UDP", want: `volumes=["/b" "/data"] ports=["53/udp" "80/tcp"]`},
	} {
		project := dockerfiletest.New(t, t.TempDir(), tc.text, nil)
		project.Options.Target, project.Options.Args = tc.target, tc.args
		if got := settings(project.Model()); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestOrdinaryFiles(t *testing.T) {
	const clean = "# é\nFROM base\nENV A=é \\\n  B=2\nCOPY <<EOF /x\n$A\nEOF\nUSER 5\n"
	read := func(text string) string {
		build := dockerfiletest.New(t, t.TempDir(), text, nil).Model()
		content, err := build.Files.ReadFile("/x")
		return fmt.Sprintf("%s %q %v", settings(build), content, err)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range (entries{
		"BOM": "\ufeff" + clean, "CRLF": crlf, "UTF-16LE": little, "UTF-16BE": big,
		"lower case": strings.NewReplacer("FROM", "from", "ENV", "env", "COPY", "copy", "USER", "user").Replace(clean),
		"backtick":   strings.NewReplacer("# é", "# escape=`", `\`, "`").Replace(clean),
	}) {
		if got, want := read(text), read(clean); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

var mistakes = map[string]string{
	"":                                     "file with no instructions",
	"ARG A":                                "Dockerfile: there is no FROM",
	"USER 1\nFROM base":                    ":1: USER comes before",
	"FROM base\n\nRUNN x":                  ":3: unknown instruction",
	"FROM base\nRUN <<EOF\nx":              ":2: unterminated heredoc",
	"ARG B\nFROM $B":                       ":2: FROM $B names no image",
	"FROM base\nUSER ${A":                  ":2: ",
	"FROM base\nCOPY --chmod=9 a b":        ":2: --chmod=9 is not a mode",
	"FROM base AS a\nCOPY --from=a /x /x":  ":1: this stage depends on itself",
	"FROM base AS a\nONBUILD NO x\nFROM a": ":3: unknown instruction",
	"FROM base\nENV A=x\n" + strings.Repeat("ENV A=$A$A$A$A\n", 20): "grows beyond",
}

func modelText(t *testing.T, dir, text string) (*dockerfile.Build, error) {
	source, err := dockerfile.Parse(filepath.Join(dir, "Dockerfile"), []byte(text+"\n"))
	if err != nil {
		return nil, err
	}
	return dockerfile.Model(t.Context(), source, dockerfile.Options{Base: dockerfiletest.Base})
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		_, err := modelText(t, t.TempDir(), text)
		if _, typed := errors.AsType[*dockerfile.Error](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
