package evidence

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

const (
	maxDepth  = 5 // of the directories that are looked at
	maxDoubts = 5 // of one sort
)

var (
	// stateNames are the names of directories that programs write to.
	stateNames   = strings.Fields("log logs tmp temp cache run pids spool uploads storage state work")
	stateParents = strings.Fields("/var/lib /var/log /var/cache /var/spool /run")
	// foreignDirs hold what a distribution or a package manager put there.
	foreignDirs = strings.Fields("proc sys dev include node_modules site-packages dist-packages vendor gems __pycache__ doc man locale src lib64")
)

// installs matches an instruction that starts by installing a distribution's packages.
var installs = lazy.Regexp(`^RUN (apt-get|apt|apk|dnf|microdnf|yum|zypper) `)

// judgeOwnership reports, as risks, what the image sets aside for writing or
// reading that this identity cannot use. A program that has been moved to a place
// of its own is not expected to use those that its package made.
func judgeOwnership(p *proc.Process, moved bool) {
	for _, dir := range p.Config().Volumes {
		if p.IsDir(dir) {
			doubtIfDenied(p, p.CreateIn(dir), model.UseData, "the image declares it a VOLUME, but what "+p.Name()+" writes is not known")
		}
	}
	for _, dir := range p.MountPoints() {
		if entry, err := p.Stat(dir); err == nil && entry.IsDir() && !entry.Unsettled {
			doubtIfDenied(p, p.CreateIn(dir), model.UseData, "it is mounted for writing, but what "+p.Name()+" writes is not known")
		}
	}
	owner := p.AsImageUser()
	if owner == nil || owner.UID() == p.UID() {
		return
	}
	who := "the image's own user, " + p.Accounts().UserName(owner.UID())
	for _, name := range unreadable(p, owner, p.Dir()) {
		_, err := p.Open(name)
		doubtIfDenied(p, err, "", who+", can read it, but what "+p.Name()+" reads is not known")
	}
	switch {
	case !owner.IsRoot():
		judgeSetAside(p, owner, "/", moved)
	case !moved:
		judgeOwnState(p)
	}
}

// judgeSetAside doubts the places below root that were made for another user to write to.
func judgeSetAside(p, owner *proc.Process, root string, moved bool) {
	doubt := "it was made for the image's own user, " + p.Accounts().UserName(owner.UID()) + ", but what " + p.Name() + " writes is not known"
	for _, dir := range setAside(p, owner, root, moved) {
		var use model.Use
		for _, file := range databases(owner, dir) {
			use = model.UseData
			doubtIfDenied(p, p.Access(file, model.Write), use, doubt)
		}
		doubtIfDenied(p, fill(p, dir), use, doubt)
	}
}

// namesWritablePlace reports whether the program has been told of somewhere that it can write to.
func namesWritablePlace(p *proc.Process, settings []setting) bool {
	return slices.ContainsFunc(settings, func(s setting) bool {
		return path.IsAbs(s.value) && !strings.HasPrefix(s.value, "/dev/") && !proc.Denied(fill(p, s.value))
	})
}

// judgeOwnState doubts a program that has an empty directory in its name under /var/lib.
func judgeOwnState(p *proc.Process) {
	for _, name := range []string{p.Name(), strings.TrimSuffix(p.Name(), "d")} {
		if dir, err := p.Stat("/var/lib/" + name); err == nil && dir.IsDir() && isEmpty(dir.Node) && !dir.Unsettled {
			doubtIfDenied(p, p.CreateIn(dir.Path), model.UseData, "it is named for "+p.Name()+", but what that writes is not known")
			return
		}
	}
}

func doubtIfDenied(p *proc.Process, err error, use model.Use, doubt string) {
	if proc.Denied(err) {
		p.Need(err, proc.Note{Use: use, Doubt: doubt})
	}
}

// survey lists the entries at or below root that pick accepts, and looks no further below those.
func survey(p *proc.Process, root string, pick func(string, *tree.Node) bool) []string {
	var picked []string
	_ = p.Files().Walk(root, func(at string, node *tree.Node) error {
		name := path.Base(at)
		switch {
		case len(picked) == maxDoubts:
			return fs.SkipAll
		case p.Mounted(at), at == "/usr/lib", at == "/usr/bin", at != "/usr/src" && at != root && slices.Contains(foreignDirs, name),
			node.IsDir() && strings.HasPrefix(name, "."):
			return fs.SkipDir
		case !node.Unsettled && pick(at, node):
			picked = append(picked, at)
			return fs.SkipDir
		case strings.Count(at, "/")-strings.Count(strings.TrimSuffix(root, "/"), "/") >= maxDepth:
			return fs.SkipDir
		}
		return nil
	})
	return picked
}

// setAside finds the places that were given to the image's user to be written
// to. A tree of code that it merely owns is not one, nor is a home that is not used.
func setAside(p, owner *proc.Process, root string, moved bool) []string {
	user, _ := p.Accounts().UserByID(owner.UID())
	return survey(p, root, func(at string, node *tree.Node) bool {
		if node.UID != owner.UID() || node.Mode&0o200 == 0 {
			return false
		}
		if closed := func(name string) bool { return p.Allowed(name)&model.Write == 0 }; node.IsDir() && databases(owner, at) != nil {
			return closed(at) || slices.ContainsFunc(databases(owner, at), closed)
		} else if !closed(at) {
			return false
		}
		if !node.IsDir() { // data that was made at build time, in a directory that is open
			return node.Type == model.Regular && node.Binary && path.Dir(path.Dir(at)) == "/var/lib" && p.Allowed(path.Dir(at))&model.Write != 0
		}
		if at == user.Home && !strings.HasPrefix(at, "/var/lib/") || path.Dir(at) == "/home" || at == "/nonexistent" || moved && installs.MatchString(madeBy(node)) {
			return false
		}
		return isEmpty(node) || slices.Contains(stateNames, path.Base(at)) && !holdsCode(node) || slices.Contains(stateParents, path.Dir(at))
	})
}

// databases lists the SQLite files in a directory that belong to the image's own user.
func databases(owner *proc.Process, dir string) (files []string) {
	if node := owner.Files().At(dir); node != nil && node.IsDir() {
		for _, name := range node.Names() {
			if file := node.Child(name); writtenTypes[path.Ext(name)] == model.UseData && file.Type == model.Regular && file.UID == owner.UID() && file.Mode&0o200 != 0 {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	return files
}

// judgeWorkingDir doubts a program whose working directory a RUN line handed to
// the image's own user. Many frameworks keep a state file or a PID file there. An
// application of which all was read, and showed no write, is let off.
func judgeWorkingDir(p *proc.Process, seen code) {
	owner := p.AsImageUser()
	dir, err := p.Stat(".")
	if owner == nil || owner.IsRoot() || err != nil || dir.Unsettled || dir.UID != owner.UID() || !strings.HasPrefix(madeBy(dir.Node), "RUN") {
		return
	}
	user, _ := p.Accounts().UserByID(owner.UID())
	own := seen.entry == "" || model.Within(seen.entry, dir.Path) && !strings.Contains(seen.entry, "/bin/") && !strings.Contains(seen.entry, "/node_modules/")
	if dir.Path == user.Home && !strings.Contains(madeBy(dir.Node), "chown") || seen.whole && own && !seen.writesSomewhere || p.MountedReadOnly(dir.Path) {
		return
	}
	doubtIfDenied(p, p.CreateIn(dir.Path), "", "it was handed to the image's own user, "+p.Accounts().UserName(owner.UID())+", but what "+p.Name()+" writes is not known")
}

// isEmpty overlooks hidden files, such as the one that keeps a directory in git.
func isEmpty(dir *tree.Node) bool {
	return dir.Unlisted == nil && !slices.ContainsFunc(dir.Names(), func(name string) bool { return name[0] != '.' })
}

func holdsCode(dir *tree.Node) bool {
	return slices.ContainsFunc(dir.Names(), func(name string) bool {
		return slices.Contains([]string{".py", ".js", ".ts", ".rb", ".php"}, path.Ext(name))
	})
}

// unreadable finds the files below one of the program's directories that are closed to this identity.
func unreadable(p, owner *proc.Process, dir string) []string {
	if dir == "/" || p.Allowed(dir)&model.Execute == 0 {
		return nil // a program that works from such a place uses no relative path
	}
	return survey(p, dir, func(at string, node *tree.Node) bool {
		hidden := strings.HasPrefix(path.Base(at), ".") && path.Base(at) != ".env"
		return node.Type != model.Symlink && !hidden && owner.Allowed(at)&^p.Allowed(at)&model.Read != 0
	})
}
