package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

// userPackages is for an application whose packages were installed with --user.
// Python looks for those under HOME, and passes over what it may not read.
func userPackages(p *proc.Process, entry string) {
	site := builtUserSite(p)
	sites, isolated := sitePackages(p)
	if site == "" || isolated {
		return
	}
	base := path.Dir(path.Dir(path.Dir(site)))
	note := proc.Note{Log: "ModuleNotFoundError", Doubt: "pip install --user put packages there, but which of them are imported is not known"}
	if importsFrom(p, entry, site, sites) || importsFrom(p, p.Exe.Path, site, sites) {
		note.Doubt = ""
	}
	if cmp.Or(p.Getenv("PYTHONUSERBASE"), inHome(p, ".local")) == base || strings.Contains(p.Getenv("PYTHONPATH"), base) {
		if _, err := p.ReadDir(site); proc.Denied(err) {
			p.Need(err, note)
		}
		return
	}
	missesHome(p, "the packages in "+base, "PYTHONUSERBASE", base, note)
}

var plainImport = lazy.Regexp(`(?m)^(?:import|from) +(\w+)`)

// importsFrom reports whether a file plainly imports a module that is in site and nowhere else.
func importsFrom(p *proc.Process, file, site string, others []string) bool {
	source, _ := p.Files().ReadFile(p.Abs(file)) // one that is not known imports nothing
	others = slices.Concat(others, []string{path.Dir(file), "."}, strings.Split(p.Getenv("PYTHONPATH"), ":"))
	return slices.ContainsFunc(plainImport.FindAllStringSubmatch(string(source), -1), func(match []string) bool {
		holds := func(dir string) bool {
			return dir != "" && firstExisting(p, dir+"/"+match[1], dir+"/"+match[1]+".py") != ""
		}
		return holds(site) && !slices.ContainsFunc(others, holds)
	})
}

// builtUserSite returns the directory of the packages that the image's own user has, if it has any.
func builtUserSite(p *proc.Process) string {
	lib, err := p.Files().Resolve(path.Join("/", builtHome(p), ".local/lib"), tree.Lookup{})
	if err != nil || !lib.Node.IsDir() {
		return ""
	}
	for _, version := range lib.Node.Names() {
		if site := lib.Node.Child(version).Child("site-packages"); site != nil && (site.Len() > 0 || site.Unlisted != nil) {
			return path.Join(lib.Path, version, "site-packages")
		}
	}
	return ""
}
