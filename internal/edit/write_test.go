package edit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source"
)

// tree returns the content of everything below the working directory.
func tree(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name) // a directory has none
		files[filepath.ToSlash(name)] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func threeChanges(t *testing.T) []FileChange {
	t.Chdir(t.TempDir())
	writeFile(t, "a", "old a")
	writeFile(t, "z", "old z")
	return []FileChange{
		{Path: "a", Before: []byte("old a"), After: []byte("new a")},
		{Path: "new/dir/b", After: []byte("new b"), New: true},
		{Path: "z", Before: []byte("old z"), After: []byte("new z")},
	}
}

// Writing three files takes five stores and three renames. Each is made to go wrong in turn.
func TestWriteChangesEveryFileOrNone(t *testing.T) {
	for _, cause := range []error{syscall.ENOSPC, context.Canceled} {
		for failing := 1; failing <= 8; failing++ {
			files := threeChanges(t)
			before := tree(t)
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			step := func(do func() error) error {
				if calls++; calls == failing && errors.Is(cause, context.Canceled) {
					cancel()
				} else if calls == failing {
					return cause
				}
				return do()
			}
			err := (&transaction{
				rename: func(from, to string) error { return step(func() error { return os.Rename(from, to) }) },
				store: func(path string, content []byte, like fs.FileInfo) error {
					return step(func() error { return storeFile(path, content, like) })
				},
			}).run(ctx, files)
			cancel()
			want := before
			if failing == 8 && errors.Is(cause, context.Canceled) { // too late to stop
				want = map[string]string{".": "", "a": "new a", "new": "", "new/dir": "", "new/dir/b": "new b", "z": "new z"}
			} else if !errors.Is(err, cause) {
				t.Errorf("%v at step %d: got %v", cause, failing, err)
			}
			if diff := cmp.Diff(want, tree(t)); diff != "" {
				t.Errorf("%v at step %d:\n%s", cause, failing, diff)
			}
		}
	}
}

func TestWriteRefusesAFileThatHasChanged(t *testing.T) {
	for _, name := range []string{"z", "new/dir/b"} {
		changes := Changeset{Files: threeChanges(t)}
		writeFile(t, name, "someone else's")
		before := tree(t)
		if err := changes.Write(t.Context()); !errors.Is(err, ErrChanged) || !cmp.Equal(before, tree(t)) {
			t.Errorf("%s: got %v and %v", name, err, tree(t))
		}
	}
}

func fixFile(t *testing.T, name string) {
	t.Helper()
	changes, err := Plan(choose(t, source.Load(t.Context(), []string{name}, source.Options{}), dropUser), Options{})
	if err == nil {
		err = changes.Write(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither")
	}
	t.Chdir(t.TempDir())
	writeFile(t, "real/web.yaml", deployment)
	if err := errors.Join(os.Chmod("real/web.yaml", 0o660), os.Symlink("real/web.yaml", "link.yaml")); err != nil {
		t.Fatal(err)
	}
	fixFile(t, "link.yaml")
	if _, err := os.Readlink("link.yaml"); err != nil {
		t.Error(err)
	}
	if info, _ := os.Stat("real/web.yaml"); info.Mode() != 0o660 || strings.Contains(tree(t)["real/web.yaml"], "runAsUser") {
		t.Errorf("got %v and %v", info.Mode(), tree(t))
	}
}

func TestEncodingAndLineEndsStay(t *testing.T) {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		t.Chdir(t.TempDir())
		before := strings.ReplaceAll("# café 🙂\n"+deployment, "\n", "\r\n")
		writeFile(t, "web.yaml", string(input.Encode(before, []byte(mark))))
		fixFile(t, "web.yaml")
		after, _, _ := strings.Cut(before, "        securityContext")
		if got := tree(t)["web.yaml"]; got != string(input.Encode(after, []byte(mark))) || !strings.HasPrefix(got, mark) {
			t.Errorf("got %q", got)
		}
	}
}

func TestDiffIsInTheFormThatGitApplyTakes(t *testing.T) {
	changes := Changeset{Files: []FileChange{
		{Path: "my app/web.yaml", Before: []byte("a: 1\r\nb: 2"), After: []byte("a: 1\r\nb: 3")},
		{Path: `new".yaml`, After: []byte("c: 4\n"), New: true},
	}}
	const unfinished = "\n\\ No newline at end of file\n"
	want := "--- a/my app/web.yaml\t\n+++ b/my app/web.yaml\t\n@@ -1,2 +1,2 @@\n a: 1\r\n-b: 2" + unfinished + "+b: 3" + unfinished +
		"--- /dev/null\n+++ \"b/new\\\".yaml\"\n@@ -0,0 +1 @@\n+c: 4\n"
	if diff := cmp.Diff(want, changes.Diff()); diff != "" {
		t.Error(diff)
	}
}

func TestWriteSweepsUpAfterOneThatWasKilled(t *testing.T) {
	t.Chdir(t.TempDir())
	inUse := fmt.Sprintf(".sccfit-%d-ABC.tmp", os.Getpid())
	for _, name := range []string{".sccfit-ABC.tmp", ".sccfit-2147483646-ABC.tmp", inUse, ".sccfit.yaml.tmp"} {
		writeFile(t, name, "x")
	}
	writeFile(t, "web.yaml", deployment)
	fixFile(t, "web.yaml")
	if diff := cmp.Diff([]string{".", inUse, ".sccfit.yaml.tmp", "web.yaml"}, slices.Sorted(maps.Keys(tree(t)))); diff != "" {
		t.Error(diff)
	}
}
