package shell_test

import (
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/startup"
	"github.com/sccfit/sccfit/imagescan/model"
)

const programs = `bash dash awk basename cat chmod chown cp cut dirname echo expr find gosu grep head id install ln ls mkdir mktemp mv
	readlink rm rmdir sed seq sort stat su tail tar tee touch tr uniq useradd wc xargs env sleep app`

func system() *tree.Tree {
	files := tree.New()
	for name := range strings.FieldsSeq(programs) {
		files.Put("/bin/"+name, tree.Meta{Type: model.Regular, Mode: 0o755, Size: 1, Binary: true})
	}
	files.Put("/bin/sh", tree.Meta{Type: model.Symlink, Mode: 0o777, Link: "dash"})
	files.Put("/work", tree.Meta{Type: model.Directory, Mode: 0o777})
	return files
}

func behaviour(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/behaviour.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestBehavesLikeTheRealShell(t *testing.T) {
	files := behaviour(t)
	for i := 0; i < len(files); i += 2 {
		t.Run(files[i].Name, func(t *testing.T) {
			argv := []string{"sh", "-c", `"$@" > /out; true`, "sh", path.Ext(files[i].Name)[1:], "-c", string(files[i].Data)}
			got, err := startup.Build(system(), model.Config{WorkingDir: "/work"}, argv, &model.Origin{}).ReadFile("/out")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(files[i+1].Data), string(got)); diff != "" {
				t.Errorf("output (-real +model):\n%s", diff)
			}
		})
	}
}

func start(script string) model.Trace {
	process := model.Process{
		UID: new(int64(5000)), PortFloor: 1024, NoNewPrivileges: true, WorkingDir: "/work",
		Command: []string{"bash", "-c", script}, Env: []model.Variable{{Name: "SECRET", Unknown: true}},
	}
	return startup.Trace(system(), model.Config{}, process, kernel.NewVolumes(nil))
}

func TestBoundsAreNeverAPass(t *testing.T) {
	for name, script := range map[string]string{
		"endless loop":    "i=0; while [ $i -ge 0 ]; do i=$((i+1)); done",
		"recursion":       "f() { f; }; f",
		"sources itself":  "echo '. /work/a' > /work/a; . /work/a",
		"runs itself":     `echo 'exec bash "$0"' > /work/a; bash /work/a`,
		"own interpreter": "echo '#!/work/a' > /work/a; chmod +x /work/a; /work/a",
		"substitution":    "f() { echo $(f); }; f",
		"fork bomb":       "f() { f | f & }; f",
		"eval of itself":  `x='eval "$x"'; eval "$x"`,
		"doubling value":  "x=a; while [ -n \"$x\" ]; do x=$x$x; done",
		"doubling list":   `set -- a; while [ $# -gt 0 ]; do set -- "$@" "$@"; done`,
		"circular number": "a=b b=a; echo $((a))",
		"syntax error":    "echo a; if then",
	} {
		t.Run(name, func(t *testing.T) {
			if trace := start(script); trace.Unread == "" || trace.Understood {
				t.Errorf("Unread = %q, Understood = %v", trace.Unread, trace.Understood)
			}
		})
	}
}

func FuzzScript(f *testing.F) {
	for i, file := range behaviour(f) {
		if i%2 == 0 {
			f.Add(string(file.Data))
			for line := range strings.Lines(string(file.Data)) {
				f.Add(line)
			}
		}
	}
	f.Add(`set -e; case $SECRET in a*) chown -R 1 /bin && exec gosu 1 "$@";; esac; su -c 'app --port 80' x; tar xf a -C /`)
	f.Fuzz(func(t *testing.T, script string) {
		trace := start(script)
		for _, fault := range trace.Faults {
			if fault.Kind == "" || fault.Action == "" || !proc.Known(fault.Action+fault.Log+fault.Path) {
				t.Errorf("fault is not fit to show: %+v", fault)
			}
		}
	})
}
