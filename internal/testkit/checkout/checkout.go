// Package checkout lets a test find the fixtures and docs, from whichever package it runs in.
package checkout

import (
	"os"
	"path/filepath"
)

// Path returns the absolute path of a file of the checkout, or of its top.
func Path(elements ...string) string { return filepath.Join(top, filepath.Join(elements...)) }

// top is found before any test can change the working directory.
var top = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()
