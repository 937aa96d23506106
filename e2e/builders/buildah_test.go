//go:build e2e && linux

// Package builders compares the models of a build and of a stack of layers with what a current
// Buildah makes of them. CRI-O shares its storage library.
package builders

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// buildah is a current Buildah with an empty store of its own.
type buildah struct{ dir string }

func newBuildah(t *testing.T) buildah {
	rig.Need(t, "buildah-current")
	if os.Getuid() != 0 {
		rig.Lack(t, "mounting an image takes root")
	}
	b := buildah{t.TempDir()}
	t.Cleanup(func() {
		rig.Must(t, b.command("rm", "--all"))
		_ = syscall.Unmount(filepath.Join(b.dir, "root", "overlay"), syscall.MNT_DETACH) // it may not be mounted
	})
	return b
}

func (b buildah) command(arguments ...string) *exec.Cmd {
	store := []string{"--storage-driver=overlay", "--root", filepath.Join(b.dir, "root"), "--runroot", filepath.Join(b.dir, "run")}
	command := exec.Command("buildah-current", append(store, arguments...)...)
	command.Env = append(os.Environ(), "BUILDAH_ISOLATION=chroot", "TMPDIR="+b.dir)
	return command
}

// build asks for modest limits, since Buildah's own are above what a container may set.
func (b buildah) build(arguments ...string) *exec.Cmd {
	return b.command(append([]string{"build", "--pull=never", "--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"}, arguments...)...)
}

// mount returns the root directory of a container of the image.
func (b buildah) mount(t *testing.T, image string) string {
	container := strings.TrimSpace(rig.Must(t, b.command("from", "--pull=never", image)))
	return strings.TrimSpace(rig.Must(t, b.command("mount", container)))
}

func read(t *testing.T, layout string) (*imagescan.Image, error) {
	reader, err := imagescan.NewReader(imagescan.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return reader.Read(t.Context(), "oci:"+layout)
}

// seeds are the same on every run. SCCFIT_SEEDS asks for more of them.
func seeds() int {
	if count, err := strconv.Atoi(os.Getenv("SCCFIT_SEEDS")); err == nil {
		return count
	}
	return 30
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// comparison holds a model up to a real tree. A model may say that it does not know, but may not be wrong.
type comparison struct {
	root           string
	model          *imagescan.Image
	entries, exact int
	wrong          []string
}

// compare goes through the entries of a directory that either side has, and those below them.
func (c *comparison) compare(dir string, wanted func(name string) bool) {
	modelled := map[string]model.File{}
	files, _ := c.model.ReadDir(dir) // what it lacks is reported below
	for _, file := range files {
		modelled[file.Path] = file
	}
	entries, _ := os.ReadDir(filepath.Join(c.root, dir)) // likewise
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		file, listed := modelled[name]
		if delete(modelled, name); wanted(name) && c.compareEntry(name, file, listed) {
			c.compare(name, wanted)
		}
	}
	for name, file := range modelled {
		if wanted(name) && (!file.UnknownOwner || !file.UnknownMode) {
			c.wrong = append(c.wrong, name+" is only in the model")
		}
	}
}

// compareEntry reports whether both sides have a directory there.
func (c *comparison) compareEntry(name string, file model.File, listed bool) bool {
	var stat syscall.Stat_t
	if err := syscall.Lstat(filepath.Join(c.root, name), &stat); err != nil {
		if listed { // overlayfs lists a whiteout that has nothing below it
			c.wrong = append(c.wrong, name+": "+err.Error())
		}
		return false
	}
	c.entries++
	if !listed {
		if _, err := c.model.Stat(name); errors.Is(err, fs.ErrNotExist) {
			c.wrong = append(c.wrong, name+" is missing from the model")
		}
		return false
	}
	kind := map[uint32]model.FileType{syscall.S_IFDIR: model.Directory, syscall.S_IFREG: model.Regular, syscall.S_IFLNK: model.Symlink}[stat.Mode&syscall.S_IFMT]
	found := fmt.Sprintf("%s %d:%d %04o", kind, stat.Uid, stat.Gid, stat.Mode&0o7777)
	compared := uint32(0o7777)
	if file.UnknownOwner { // the setgid bit is handed down with the group, and the model doubts the two together
		compared &^= uint32(model.Setgid)
	}
	switch {
	case file.UnknownOwner && file.UnknownMode:
	case file.Type != kind, !file.UnknownMode && (uint32(file.Mode)^stat.Mode)&compared != 0,
		!file.UnknownOwner && (file.UID != int64(stat.Uid) || file.GID != int64(stat.Gid)):
		c.wrong = append(c.wrong, fmt.Sprintf("%s is %s, and in the model %s %d:%d %s", name, found, file.Type, file.UID, file.GID, file.Mode))
	case !file.UnknownOwner && !file.UnknownMode:
		c.exact++
	}
	return kind == model.Directory && file.Type == kind
}
