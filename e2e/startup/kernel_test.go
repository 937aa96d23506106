//go:build e2e && linux

package startup

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const (
	trees          = 20
	scriptsPerTree = 40
)

var (
	dirs  = []string{"a", "b", "a/c"}
	files = []string{"f", "a/f", "b/f", "a/c/f"}
	fresh = []string{"n", "a/n", "b/n", "a/c/n", "link/n"}
	ids   = []int64{0, 7001, 7002}
	modes = []int64{0o755, 0o775, 0o777, 0o770, 0o700, 0o711, 0o555, 0o666, 0o070, 0o707, 0o1777, 0o2775}

	// In a script, D stands for a directory, F for a file, N for a new name and I for an ID.
	scripts = []string{
		"mkdir N", "mkdir -p N/x/y", "touch N", "touch F", "cat F", "echo >> F", "echo > N", "rm -f F", "rm -rf D", "ls D", "cd D",
		"mv F N", "mv -f F F", "mv b N", "ln -s x N", "cp F N", "cp f b/f", "sed -i s/a/b/ F", "chmod 750 F", "chmod 755 D", "chown I F", "chown I:I D", "chgrp I F",
		"mkdir N && chgrp I N", "mkdir -m 700 N",
	}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func randomTree(r *rand.Rand, root string) []testimage.File {
	entry := func(name string, kind testimage.Type) testimage.File {
		return testimage.File{Path: filepath.Join(root, name), Type: kind, UID: int(pick(r, ids)), GID: int(pick(r, ids)), Mode: pick(r, modes)}
	}
	all := []testimage.File{entry(".", testimage.Dir)}
	for _, name := range dirs {
		all = append(all, entry(name, testimage.Dir))
	}
	for _, name := range files {
		file := entry(name, testimage.Regular)
		file.Mode, file.Content = file.Mode&0o666, "a\n"
		all = append(all, file)
	}
	return append(all, testimage.File{Path: filepath.Join(root, "link"), Type: testimage.Symlink, Link: "a/c"})
}

func randomScript(r *rand.Rand) string {
	var script strings.Builder
	name := pick(r, fresh)
	for _, c := range pick(r, scripts) {
		choices := map[rune]string{'D': pick(r, dirs), 'F': pick(r, files), 'N': name, 'I': fmt.Sprint(pick(r, ids))}
		if word, ok := choices[c]; ok {
			script.WriteString(word)
		} else {
			script.WriteRune(c)
		}
	}
	return script.String()
}

func randomProcess(r *rand.Rand) model.Process {
	process := model.Process{UID: new(pick(r, ids)), GID: new(pick(r, ids)), Groups: []int64{pick(r, ids)}}
	for _, capability := range []string{"CHOWN", "DAC_OVERRIDE", "FOWNER"} {
		if r.IntN(2) == 0 {
			process.Capabilities = append(process.Capabilities, capability)
		}
	}
	return process
}

func plant(t *testing.T, tree []testimage.File) {
	t.Helper()
	err := os.RemoveAll(tree[0].Path)
	for _, file := range tree {
		switch file.Type {
		case testimage.Symlink:
			err = errors.Join(err, os.Symlink(file.Link, file.Path))
			continue
		case testimage.Dir:
			err = errors.Join(err, os.Mkdir(file.Path, 0o700))
		default:
			err = errors.Join(err, os.WriteFile(file.Path, []byte(file.Content), 0o600))
		}
		err = errors.Join(err, os.Chown(file.Path, file.UID, file.GID), syscall.Chmod(file.Path, uint32(file.Mode)))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// reallyDenied runs a process, and returns its message if the kernel refused it something.
func reallyDenied(t *testing.T, process model.Process) string {
	t.Helper()
	bounding := strings.ToLower(strings.Join(append([]string{"-all"}, process.Capabilities...), ",+"))
	command := exec.Command("setpriv", slices.Concat([]string{
		fmt.Sprint("--reuid=", *process.UID), fmt.Sprint("--regid=", *process.GID), fmt.Sprint("--groups=", process.Groups[0]),
		"--inh-caps=-all", "--bounding-set=" + bounding,
	}, process.Command)...)
	command.Dir, command.Env = process.WorkingDir, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	outcome := rig.Run(t, command)
	if outcome.Status != 0 && (strings.Contains(outcome.Stderr, "Permission denied") || strings.Contains(outcome.Stderr, "not permitted")) {
		return outcome.Stderr
	}
	return ""
}

func TestDenialsAreTheKernels(t *testing.T) {
	if rig.Need(t, "setpriv", "bash"); os.Getuid() != 0 {
		rig.Lack(t, "only root can give files to other users")
	}
	reader, err := imagescan.NewReader(imagescan.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(t.TempDir(), "tree")
	for dir := filepath.Dir(root); dir != filepath.Clean(os.TempDir()); dir = filepath.Dir(dir) {
		if err := os.Chmod(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	denials := 0
	for seed := range uint64(trees) {
		r := rand.New(rand.NewPCG(seed, 1))
		tree := randomTree(r, root)
		layer := slices.Clone(tree)
		for name := range strings.FieldsSeq("bash mkdir touch cat rm ls mv ln cp sed chmod chown chgrp") {
			layer = append(layer, testimage.File{Path: "/bin/" + name, Mode: 0o755, Content: testimage.ELF})
		}
		img, err := reader.Read(t.Context(), testimage.Image{Layers: []testimage.Layer{{Files: layer}}}.Layout(t))
		if err != nil {
			t.Fatal(err)
		}
		for range scriptsPerTree {
			process := randomProcess(r)
			process.WorkingDir, process.Command = root, []string{"bash", "-c", randomScript(r)}
			plant(t, tree)
			message, faults := reallyDenied(t, process), imagescan.NewPod(nil).Start(img, process).Faults
			if message != "" {
				denials++
			}
			if (message != "") != slices.ContainsFunc(faults, func(f model.Fault) bool { return f.Doubt == "" }) {
				t.Errorf("seed %d, %q as %d:%d %v %v\nkernel: %s\nmodel: %+v", seed, process.Command[2],
					*process.UID, *process.GID, process.Groups, process.Capabilities, message, faults)
			}
		}
	}
	if total := trees * scriptsPerTree; denials < total/5 || denials > total*4/5 {
		t.Errorf("%d of %d scripts were denied, which tests little", denials, total)
	}
}
