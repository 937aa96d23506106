package dockerfile_test

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/dockerfiletest"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func TestWhereBuildersDiffer(t *testing.T) {
	packed, err := testimage.MustParse(t, "dir . 0700\ndir /d 0750 3:4\nfile /implied/f 0640").Layers[0].Tar()
	if err != nil {
		t.Fatal(err)
	}
	archive := entries{"a.tar": string(packed)}
	checkTrees(t, []treeCase{
		{name: "--chmod spares an archive", text: "FROM base\nADD --chmod=775 a.tar /run/", files: archive,
			want: entries{"/run/d": "3:4 0750", "/run/implied": "0:0 0755", "/run/implied/f": "0:0 0640", "/run": "?"}},
		{name: "--chown may not", text: "FROM base\nADD --chown=7 a.tar /", files: archive, want: entries{"/d": "?", "/implied": "?", "/": "0:0 0755"}},
		{name: "--exclude", text: "FROM base\nCOPY --exclude=*.c src /x", want: entries{"/x/main.c": "?", "/x/lib/x.c": "0:0 0644"}},
		{name: "--parents", text: "FROM base\nRUN mkdir /run/src\nCOPY --parents --chmod=750 src/lib/x.c /run/", want: entries{"/run/src": "?", "/run/src/lib": "0:0 0750"}},
		{name: "WORKDIR, then a COPY for another user", text: "FROM base\nWORKDIR /a\nCOPY --chown=app a.txt .\nWORKDIR /b\nCOPY a.txt .\nWORKDIR /c",
			want: entries{"/a": "?", "/a/a.txt": "1001:50 0644", "/b": "0:0 0755", "/c": "0:0 0755"}},
		{name: "ARG after ENV", text: "FROM base\nENV D=/a\nARG D=/b\nRUN mkdir /a /b /c && chmod 775 $D",
			want: entries{"/a": "?", "/b": "?", "/c": "0:0 0755"}},
		{name: "--link", text: "FROM base\nCOPY --link a.txt /data/\nCOPY --link a.txt /etc/\nCOPY --link a.txt /var/run/",
			want: entries{"/data": "?", "/data/a.txt": "0:0 0644", "/etc": "0:0 0755", "/var/run": "?"}},
		{name: "a VOLUME before a RUN", text: "FROM base\nVOLUME /a\nRUN mkdir /b\nVOLUME /c\nUSER 1", want: entries{"/a": "?", "/c": "absent"}},
		{name: "a VOLUME on the last line", text: "FROM base\nVOLUME /a /data", want: entries{"/a": "?", "/data": "1001:50 0700"}},
		{name: "the parents of a mount", text: "FROM base\nRUN --mount=type=cache,target=/a/cache chmod 775 /a\nRUN --mount=type=cache,target=/b/cache true",
			want: entries{"/a": "?", "/b": "absent"}},
		{name: "only Buildah reads .containerignore", text: "FROM base\nCOPY . /x", files: entries{".containerignore": "src"},
			want: entries{"/x/src": "?", "/x/a.txt": "0:0 0644"}},
		{name: "and prefers the other name beside a Dockerfile", text: "FROM base\nCOPY . /x", files: entries{"Dockerfile.containerignore": "src", "Dockerfile.dockerignore": "*.txt"},
			want: entries{"/x/src": "0:0 0755", "/x/a.txt": "absent"}},
	})
}

func TestAnEscapeInAHereDocument(t *testing.T) {
	files := dockerfiletest.New(t, t.TempDir(), "FROM base\nCOPY <<EOF /a\n\\$A\nEOF\nCOPY <<'EOF' /b\n\\$A\nEOF", nil).Model().Files
	if text, err := files.ReadFile("/a"); err == nil {
		t.Errorf("builders differ on /a, and it is %q", text)
	}
	if text, _ := files.ReadFile("/b"); string(text) != "\\$A\n" {
		t.Errorf("/b is %q", text)
	}
}

func TestDoubts(t *testing.T) {
	const bash = "SHELL [\"/bin/bash\", \"-o\", \"pipefail\", \"-c\"]\n"
	for _, tc := range []struct {
		text      string
		openShift bool
		want      dockerfile.Doubts // a part of each sentence
	}{
		{text: bash + "CMD exec server --port ${PORT:-80}"},
		{text: bash + "CMD touch /{a,b}", want: dockerfile.Doubts{Command: "Dockerfile:3"}},
		{text: bash + "CMD touch /{a,b}\nCMD [\"server\"]"},
		{text: "SHELL [\"conda\", \"run\", \"sh\", \"-c\"]\nENTRYPOINT server", want: dockerfile.Doubts{Command: "SHELL"}},
		{text: "ENV U=1\nARG U=2\nUSER $U", want: dockerfile.Doubts{Settings: "Dockerfile:4"}},
		{text: "ENV U=1\nARG U=2\nUSER $U", openShift: true},
		{text: "ENV U=1\nARG U=2\nUSER 3"},
		{text: "COPY --link a.txt /"},
		{text: "COPY --link a.txt /", openShift: true, want: dockerfile.Doubts{Refused: "--link"}},
		{text: "COPY --link=false --chmod=644 a.txt /", openShift: true},
		{text: "COPY --chmod=g+w a.txt /", openShift: true, want: dockerfile.Doubts{Refused: "--chmod"}},
		{text: "COPY --parents a.txt /\nFROM scratch\nCOPY --from=0 /a.txt /", openShift: true, want: dockerfile.Doubts{Refused: "--parents"}},
		{text: "RUN <<EOF\ntrue\nEOF", openShift: true, want: dockerfile.Doubts{Refused: "here-document"}},
	} {
		project := dockerfiletest.New(t, t.TempDir(), "FROM base\n"+tc.text, sampleContext)
		project.Options.OpenShift = tc.openShift
		got := project.Model().Doubts
		for _, pair := range [][2]string{{got.Refused, tc.want.Refused}, {got.Settings, tc.want.Settings}, {got.Command, tc.want.Command}} {
			if !strings.Contains(pair[0], pair[1]) || pair[0] != "" && pair[1] == "" {
				t.Errorf("%q: got %+v, want %+v", tc.text, got, tc.want)
			}
		}
	}
}
