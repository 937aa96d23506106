//go:build linux && (amd64 || arm64)

package tracer

import (
	"io/fs"
	"os"
	"path/filepath"
)

// regroup gives a group all that is in some directories, as the kubelet does each time it mounts a claim.
func regroup(gid int, dirs []string) error {
	change := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err := os.Lchown(name, -1, gid); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return err
		}
		if info.IsDir() {
			return os.Chmod(name, info.Mode()|0o770|fs.ModeSetgid)
		}
		return os.Chmod(name, info.Mode()|0o660)
	}
	for _, dir := range dirs {
		if err := filepath.WalkDir(dir, change); err != nil {
			return err
		}
	}
	return nil
}
