package dockerfile_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/dockerfiletest"
)

type entries = map[string]string

var sampleContext = entries{
	"a.txt": "a\n", "run.sh": "#!/bin/sh\n", "café menu.txt": "b\n", "src/main.c": "c\n", "src/lib/x.c": "x\n", "src/lib/x.md": "m\n",
}

// treeCase is a Dockerfile, what it leaves at some paths, and a part of its Gap.
type treeCase struct {
	name, text string
	files      entries // beside sampleContext
	want       entries
	gap        string
}

func checkTrees(t *testing.T, cases []treeCase) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("every file of a context is executable here")
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			project := dockerfiletest.New(t, t.TempDir(), tc.text, sampleContext)
			for name, content := range tc.files {
				project.Write(name, content)
			}
			build := project.Model()
			for name, want := range tc.want {
				if got := dockerfiletest.Describe(build.Files, name); got != want {
					t.Errorf("%s is %s, want %s", name, got, want)
				}
			}
			if !strings.Contains(build.Gap, tc.gap) || tc.gap == "" && build.Gap != "" {
				t.Errorf("the gap is %q, want %q", build.Gap, tc.gap)
			}
		})
	}
}

func TestCopy(t *testing.T) {
	checkTrees(t, []treeCase{
		{name: "modes as git keeps them", text: "FROM base\nCOPY . /app",
			want: entries{"/app": "0:0 0755", "/app/a.txt": "0:0 0644", "/app/run.sh": "0:0 0755", "/app/src/lib": "0:0 0755"}},
		{name: "chown reaches new parents only", text: "FROM base\nCOPY --chown=app a.txt /etc/new/\nCOPY --chown=7 src /data",
			want: entries{"/etc": "0:0 0755", "/etc/new": "1001:50 0755", "/etc/new/a.txt": "1001:50 0644", "/data": "1001:50 0700", "/data/lib": "7:7 0755"}},
		{name: "chmod", text: "FROM base\nCOPY --chmod=600 a.txt /new/a\nCOPY --chmod=g=u,o-rwx,+X src /run",
			want: entries{"/new": "?", "/new/a": "0:0 0600", "/run/main.c": "0:0 0660", "/run/lib": "0:0 0771"}},
		{name: "into a directory, through a link", text: "FROM base\nCOPY a.txt /var/run\nWORKDIR /w\nCOPY [\"café menu.txt\", \".\"]",
			want: entries{"/run/a.txt": "0:0 0644", "/w/café menu.txt": "0:0 0644"}},
		{name: "patterns", text: "FROM base\nCOPY *.sh src/*/*.c optional* /x/",
			want: entries{"/x/run.sh": "0:0 0755", "/x/x.c": "0:0 0644", "/x/a.txt": "absent"}},
		{name: "parents and exclude", text: "FROM base\nCOPY --parents src/**/*.c /p/\nCOPY --parents src/./lib /q/\nCOPY --exclude=**/*.md src /e",
			want: entries{"/p/src/main.c": "0:0 0644", "/p/src/lib/x.c": "0:0 0644", "/p/src/lib/x.md": "absent", "/q/lib/x.md": "0:0 0644", "/e/lib/x.c": "0:0 0644", "/e/lib/x.md": "absent"}},
		{name: "ignore file", text: "FROM base\nCOPY . /x", files: entries{".dockerignore": "\ufeff*.txt\r\nsrc\r\n!src/lib/*.c\r\n"},
			want: entries{"/x/a.txt": "absent", "/x/src/main.c": "absent", "/x/src/lib/x.c": "0:0 0644"}},
		{name: "the Dockerfile's own ignore file wins", text: "FROM base\nCOPY . /x", files: entries{".dockerignore": "*.txt", "Dockerfile.dockerignore": "src"},
			want: entries{"/x/a.txt": "0:0 0644", "/x/src": "absent"}},
		{name: "from a stage and an image", text: "FROM base AS one\nCOPY --chown=5:6 a.txt /a\nFROM scratch\nCOPY --from=ONE /a /b\nCOPY --from=0 --link --chown=1:0 /a /c\nCOPY --from=base /etc /etc",
			want: entries{"/b": "5:6 0644", "/c": "1:0 0644", "/etc/passwd": "0:0 0644", "/bin": "absent"}},
		{name: "here-document", text: "FROM base\nCOPY --chmod=755 <<EOF /x\nhi\nEOF", want: entries{"/x": "0:0 0755"}},
		{name: "URL", text: "FROM base\nADD https://example.com/x.jar?a=b /opt/\nADD https://example.com/r.git /src",
			want: entries{"/opt/x.jar": "0:0 0600", "/src/any": "unknown"}},
		{name: "missing source", text: "FROM base\nCOPY target/app.jar /run/\nCOPY dist /data/www", gap: "target/app.jar, which is not in the build context",
			want: entries{"/run/app.jar": "?", "/data/www": "unknown"}},
		{name: "unread base", text: "FROM elsewhere\nCOPY a.txt /app/\nCOPY run.sh $APP_HOME/", gap: "elsewhere was not read",
			want: entries{"/app": "?", "/app/a.txt": "0:0 0644", "/etc": "unknown", "/run.sh": "unknown"}},
		{name: "a stage that is not needed", text: "FROM elsewhere AS test\nCOPY gone /\nFROM elsewhere AS files\nCOPY a.txt /\nFROM scratch\nCOPY --from=files /a.txt /",
			want: entries{"/a.txt": "0:0 0644"}},
		{name: "a program from an unread stage", text: "FROM elsewhere AS b\nFROM scratch\nCOPY --from=b /go/bin/app /app", gap: "elsewhere",
			want: entries{"/app": "?", "/other": "absent"}},
		{name: "WORKDIR belongs to USER", text: "FROM base\nUSER app\nWORKDIR /run/a\nWORKDIR b\nRUN true",
			want: entries{"/run": "0:0 0755", "/run/a": "1001:50 0755", "/run/a/b": "1001:50 0755"}},
		{name: "archive", text: "FROM base\nADD pack.bin a.txt /opt/\nCOPY pack.bin /", files: entries{"pack.bin": archive(t)},
			want: entries{"/opt/d/f": "3:4 0640", "/opt/hard": "3:4 0640", "/opt/out": "0:0 0600", "/out": "absent", "/opt/a.txt": "0:0 0644", "/pack.bin": "0:0 0644"}},
	})
}

func archive(t *testing.T) string {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	for _, header := range []*tar.Header{
		{Name: "d/f", Mode: 0o640, Uid: 3, Gid: 4}, {Name: "hard", Typeflag: tar.TypeLink, Linkname: "d/f"}, {Name: "../out", Mode: 0o600},
	} {
		if err := w.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
	}
	w.Close()
	compressed.Close()
	return packed.String()
}

func TestLinksStayInTheContext(t *testing.T) {
	outside := t.TempDir()
	project := dockerfiletest.New(t, filepath.Join(outside, "context"), "FROM base\nCOPY up ../secret absolute loop inside /run/", entries{"../secret": "x", "a": "a"})
	for name, target := range (entries{"up": "../secret", "absolute": filepath.Join(outside, "secret"), "loop": "loop", "inside": "/a"}) {
		if err := os.Symlink(target, filepath.Join(project.Dir, name)); err != nil {
			t.Skip(err)
		}
	}
	build := project.Model()
	if got := build.Files.At("/run").Names(); len(got) != 1 || got[0] != "inside" || build.Gap == "" {
		t.Errorf("copied %q, with the gap %q", got, build.Gap)
	}
}

func TestACopiedBinaryMustBearOutItsName(t *testing.T) {
	project := dockerfiletest.New(t, t.TempDir(), "FROM base\nCOPY cache /bin/memcached\nCOPY cache /bin/nginx\n"+
		"COPY --from=base /bin/server /opt/\nCOPY --from=base /bin/server /bin/redis-server\n", entries{"cache": "#!\x00 memcached 1.6"})
	files := project.Model().Files
	for name, want := range map[string]bool{"/bin/memcached": false, "/bin/nginx": true, "/opt/server": false, "/bin/redis-server": true} {
		if files.At(name).Misnamed != want {
			t.Errorf("%s: misnamed should be %t", name, want)
		}
	}
}
