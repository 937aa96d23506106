// Package compose reads Compose files, and gives each service as the pod that it would become.
package compose

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

var (
	fileName    = lazy.Regexp(`(?i)(^|[._-])(compose|docker-stack)([._-].*)?\.ya?ml$`)
	hasServices = lazy.Regexp(`(?m)^(services|include):`)
	isObject    = lazy.Regexp(`(?m)^apiVersion:`)
	// baseNames are the files that Compose looks for by itself, in its order.
	baseNames = []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
)

// IsName reports whether a file, or the folder that it is in, is named for Compose.
func IsName(name string) bool {
	return fileName.MatchString(path.Base(name)) || fileName.MatchString(path.Base(path.Dir(name))+path.Ext(name))
}

// IsBase reports whether Compose would find a file by itself.
func IsBase(name string) bool { return slices.Contains(baseNames, path.Base(name)) }

// IsText reports whether YAML looks like a Compose file.
func IsText(text string) bool { return hasServices.MatchString(text) && !isObject.MatchString(text) }

// file is one Compose file as it is written.
type file struct {
	path string
	text string
	root *document.Node // nil if it does not parse; compose-go says why
}

func readFile(name string) (file, error) {
	text, err := input.ReadText(name)
	root, _ := document.Parse(input.WithLF(text))
	return file{name, text, root}, err
}

// Layers returns the files that are run together with one, in the order of -f. Compose lays an override file over its
// base unasked. A file whose services lack an image goes over the files beside it that give them one.
func Layers(name string, withOverride bool) []string {
	beside, dir := filesBeside(name), path.Dir(name)
	var base []string
	if i := slices.IndexFunc(baseNames, func(base string) bool { return slices.Contains(beside, path.Join(dir, base)) }); i >= 0 {
		base = []string{path.Join(dir, baseNames[i])}
	}
	override := slices.IndexFunc(beside, func(other string) bool {
		return slices.Contains(baseNames, strings.Replace(path.Base(other), ".override.", ".", 1)) && strings.Contains(other, ".override.")
	})
	switch name = path.Clean(name); {
	case len(base) > 0 && override >= 0 && (name == base[0] && withOverride || name == beside[override]):
		return append(base, beside[override])
	case slices.Contains(base, name):
		return base
	}
	lacking, _ := servicesOf(name)
	var layers []string
	for _, other := range append(base, beside...) {
		_, whole := servicesOf(other)
		before := len(lacking)
		lacking = slices.DeleteFunc(lacking, func(service string) bool { return slices.Contains(whole, service) })
		if len(lacking) < before || before > 0 && slices.Contains(base, other) && len(layers) == 0 {
			layers = append(layers, other)
		}
	}
	return append(layers, name)
}

func filesBeside(name string) (files []string) {
	entries, _ := os.ReadDir(path.Dir(name)) // reading the file itself reports that
	for _, entry := range entries {
		if fileName.MatchString(entry.Name()) {
			files = append(files, path.Join(path.Dir(name), entry.Name()))
		}
	}
	return files
}

// servicesOf divides a file's services into those that only add to another definition, and those that can run.
func servicesOf(name string) (partial, whole []string) {
	f, _ := readFile(name) // loading it reports that
	for _, service := range f.root.All("services") {
		if service.Kind == document.Mapping && !service.Only("image", "build", "extends", "provider").IsEmpty() {
			whole = append(whole, service.Key)
		} else {
			partial = append(partial, service.Key)
		}
	}
	return partial, whole
}

// parts returns the files that these include or extend, however deeply, and are not among them.
func parts(files []file) []file {
	all := slices.Clone(files)
	for i := 0; i < len(all); i++ {
		for _, name := range all[i].references() {
			name = path.Join(path.Dir(all[i].path), name)
			if slices.ContainsFunc(all, func(f file) bool { return document.RealPath(f.path) == document.RealPath(name) }) {
				continue
			}
			if part, err := readFile(name); err == nil {
				all = append(all, part)
			}
		}
	}
	return all[len(files):]
}

func (f file) references() (names []string) {
	for _, include := range f.root.All("include") {
		names = append(names, include.Value, include.Text("path"))
		for _, each := range include.All("path") {
			names = append(names, each.Value)
		}
	}
	for _, service := range f.root.All("services") {
		names = append(names, service.Text("extends", "file"))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
