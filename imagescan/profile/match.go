package profile

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"
)

// binDirs are where a bare name matches.
var binDirs = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin"}

// IsFor reports whether one of the profile's programs is the file at an absolute path.
func (p *Profile) IsFor(file string) bool {
	return slices.ContainsFunc(p.Programs, func(pattern string) bool {
		return matchesFile(pattern, file) && (strings.Contains(pattern, "/") || slices.Contains(binDirs, path.Dir(file)))
	})
}

// IsEntry reports whether an argument names the profile's script, jar or module. dir is the working directory.
func (p *Profile) IsEntry(argument, dir string) bool {
	if p.Module != "" {
		module, _, _ := strings.Cut(argument, ":") // as in gunicorn's module:object
		return matches(p.Module, module)
	}
	return slices.ContainsFunc(strings.Split(argument, ":"), func(name string) bool { // as on a class path
		if !path.IsAbs(name) {
			name = path.Join(dir, name)
		}
		return p.Entry() != "" && matchesFile(p.Entry(), path.Clean(name))
	})
}

func matchesFile(pattern, file string) bool {
	if !strings.Contains(pattern, "/") {
		file = path.Base(file)
	}
	return matches(pattern, file)
}

// globs holds each pattern compiled, as every command of a start-up is tried against it.
var globs sync.Map

func matches(pattern, name string) bool {
	compiled, ok := globs.Load(pattern)
	if !ok {
		fresh, err := glob.Compile(pattern, '/')
		if err != nil {
			return false
		}
		compiled, _ = globs.LoadOrStore(pattern, fresh)
	}
	return compiled.(glob.Glob).Match(name)
}
