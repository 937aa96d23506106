package cli

import (
	"os"
	"path/filepath"
)

// repositoryRoot returns the top of the git checkout that the working directory is in, or else that directory.
func repositoryRoot() string {
	here, _ := os.Getwd() // without one, paths stay as they were given
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return here
}
