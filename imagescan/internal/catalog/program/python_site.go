package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// userPackages doubts an application whose packages were installed with --user.
// Python looks for those under HOME, and passes over what it may not read.
func userPackages(p *proc.Process) {
	site := builtUserSite(p)
	if _, isolated := sitePackages(p); site == "" || isolated {
		return
	}
	base := path.Dir(path.Dir(path.Dir(site)))
	note := proc.Note{Log: "ModuleNotFoundError", Doubt: "pip install --user put packages there, but which of them are imported is not known"}
	if cmp.Or(p.Getenv("PYTHONUSERBASE"), inHome(p, ".local")) == base || strings.Contains(p.Getenv("PYTHONPATH"), base) {
		if _, err := p.ReadDir(site); proc.Denied(err) {
			p.Need(err, note)
		}
		return
	}
	note.Repairs = setEnv("set PYTHONUSERBASE to "+base, "PYTHONUSERBASE", base)
	p.Need(p.Deny(model.Fault{Kind: model.FaultRead, Action: "find the packages in " + base + ", since HOME is " + p.Getenv("HOME")}), note)
}

// builtUserSite returns the directory of the packages that the image's own user has, if it has any.
func builtUserSite(p *proc.Process) string {
	owner := p.AsImageUser()
	if owner == nil {
		return ""
	}
	user, _ := p.Accounts().UserByID(owner.UID())
	home := user.Home
	for _, pair := range p.Config().Env {
		if value, ok := strings.CutPrefix(pair, "HOME="); ok {
			home = value
		}
	}
	lib, err := p.Files().Resolve(path.Join("/", home, ".local/lib"), tree.Lookup{})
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
