package recording

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

func (r *recorder) exists(name string) bool {
	_, err := r.view.Stat(name)
	return err == nil
}

func (r *recorder) isDir(name string) bool {
	file, _ := r.view.Stat(name) // a missing entry is none
	return file.Type == model.Directory
}

// absolute leaves links as they are, since a later build may change where they lead.
func (r *recorder) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	file, _ := r.view.Stat(name) // a missing entry has a path too
	return file.Path
}

// isPlain reports whether a text holds no secret, and nothing that a profile would expand.
func (r *recorder) isPlain(text string) bool {
	return r.Mask(text) == text && !strings.Contains(text, "$")
}

func pathOf(name string, directory bool) *profile.Path {
	if directory {
		return &profile.Path{Directory: &name}
	}
	return &profile.Path{File: name}
}

// at spells a path of an access so that it moves with HOME, if that one does.
func (r *recorder) at(a verify.Access, name string, directory bool) *profile.Path {
	for !r.isPlain(name) && name != "/" {
		name, directory = path.Dir(name), true
	}
	if rest, inHome := strings.CutPrefix(a.Need.Path, "~/"); inHome {
		if i := strings.LastIndex(a.Path, "/"+rest); i >= 0 && model.Within(name, a.Path[:i]+"/") {
			name = "~/" + strings.TrimPrefix(name[i:], "/")
		}
	}
	return pathOf(name, directory)
}

// made is an entry that a run made in a directory of the image, or the first directory on the way to one.
type made struct {
	verify.Access
	dir, name string
	directory bool
}

func isWrite(a verify.Access) bool { return a.Need.Kind == model.FaultWrite && a.Path != "" }

func (r *recorder) addWrites(accesses []verify.Access) {
	var all []made
	for _, a := range accesses {
		name := path.Clean(a.Path)
		switch {
		case !isWrite(a):
		case !r.exists(name):
			entry := made{Access: a, name: name, directory: a.Directory}
			for ; !r.exists(path.Dir(entry.name)) && entry.name != "/"; entry.directory = true {
				entry.name = path.Dir(entry.name)
			}
			entry.dir = path.Dir(entry.name)
			all = append(all, entry)
		case a.Op == trace.Remove || a.Op == trace.Replace:
			r.add(profile.Need{Write: r.at(a, path.Dir(name), true)}, a.Effect)
		default:
			r.add(profile.Need{Write: r.at(a, name, r.isDir(name))}, a.Effect)
		}
	}
	// Where one name cannot be kept, the directory has to be open, and then no other name matters.
	open, runs := map[string]bool{}, runsOf(all)
	for _, entry := range all {
		open[entry.dir] = open[entry.dir] || !r.keepsName(entry, runs)
	}
	for _, entry := range all {
		if open[entry.dir] {
			r.add(profile.Need{Write: r.at(entry.Access, entry.dir, true)}, entry.Effect)
		} else {
			r.add(profile.Need{Write: r.at(entry.Access, entry.name, entry.directory)}, entry.Effect)
		}
	}
}

// inRun is a path in the control run, or in the run as admitted.
type inRun struct {
	path    string
	control bool
}

// runsOf marks each entry that a run made, and each directory in which it made one that the other run did not.
func runsOf(all []made) map[inRun]bool {
	runs := map[inRun]bool{}
	for _, entry := range all {
		runs[inRun{entry.name, entry.Control}] = true
	}
	for _, entry := range all {
		if !runs[inRun{entry.name, !entry.Control}] {
			runs[inRun{entry.dir, entry.Control}] = true
		}
	}
	return runs
}

var (
	// stateFile is a name that a program gives, and no request does.
	stateFile = lazy.Regexp(`\.(?:log|db|sqlite3?)$`)
	// sharedDir holds many programs' directories, even if it is empty in the image.
	sharedDir = lazy.Regexp(`^/(?:home|mnt|opt|run|srv|var(?:/(?:cache|lib|log|run|spool))?)?$`)
)

// keepsName reports whether the next run will make an entry of the same name, which a fix can then make for it.
func (r *recorder) keepsName(entry made, runs map[inRun]bool) bool {
	dir, _ := r.view.Stat(entry.dir)
	shipped, _ := r.view.ReadDir(entry.dir) // one that cannot be listed holds none that is known
	switch {
	case dir.Mode&0o002 != 0, model.WithoutRunSpecificNames(entry.name, r.exists) != entry.name:
		return false
	case runs[inRun{entry.dir, true}] && runs[inRun{entry.dir, false}] && !runs[inRun{entry.name, !entry.Control}]: // each run drew its own
		return false
	case entry.name == path.Clean(entry.Path) && (entry.Op == trace.Remove || entry.Op == trace.Replace || !entry.directory && !isOpen(entry.Call)):
		return false // it has to be made anew
	case entry.Step == 0, strings.HasPrefix(entry.Need.Path, "~/"):
		return true
	case entry.directory: // in a directory that is there for data, a request may have named it
		return len(shipped) > 0 && !slices.ContainsFunc(shipped, isKeepFile) || sharedDir.MatchString(entry.dir)
	}
	return stateFile.MatchString(entry.name)
}

func isOpen(call string) bool { return strings.HasPrefix(call, "open") || call == "creat" }

func isKeepFile(file model.File) bool { return strings.HasSuffix(file.Path, "keep") }

var (
	systems = lazy.Regexp(`^/(?:s?bin|lib\w*|usr/(?:local/)?(?:s?bin|lib\w*|share|include)|etc/(?:alternatives|crypto-policies|java[^/]*|pki|ssl))(?:/|$)|` +
		`^/etc/(?:ld[.-][^/]*|passwd|group|hosts?|hostname|localtime|timezone|(?:nsswitch|resolv|host|gai)\.conf|locale\.alias|os-release|protocols|services|mime\.types)$`)
	packages = lazy.Regexp(`^.*?/(?:node_modules|site-packages|vendor|gems|__pycache__|jre|jdk[^/]*)/`)
)

// isSystems reports whether a file comes with the base image, whose modes a team's build does not set.
func isSystems(name string) bool { return systems.MatchString(name) }

// addReads adds each read that was denied, and a sample of the others: one COPY or one umask closes many files alike.
func (r *recorder) addReads(accesses []verify.Access) {
	const most, mostInADirectory = 40, 5
	taken, total := map[string]int{}, 0
	for _, a := range accesses {
		name := path.Clean(a.Path)
		if a.Need.Kind != model.FaultRead && a.Op != trace.Enter || a.Path == "" {
			continue
		}
		if a.Effect == verify.Used {
			group, room := path.Dir(name), mostInADirectory
			if root := packages.FindString(name); root != "" {
				group, room = root, 1
			} else if !model.IsCode(name) {
				group += "/*"
			}
			if _, err := r.Model.Stat(name); err != nil && !r.isProjected(name) || isSystems(name) || taken[name] > 0 || taken[group+"/"] == room || total == most {
				continue
			}
			taken[name], taken[group+"/"], total = 1, taken[group+"/"]+1, total+1
		}
		name = model.WithoutRunSpecificNames(name, r.exists)
		r.add(profile.Need{Read: r.at(a, name, r.isDir(name))}, a.Effect)
	}
}

// isProjected reports whether a path is a known file of a ConfigMap or a Secret.
func (r *recorder) isProjected(name string) bool {
	return r.exists(name) && slices.ContainsFunc(r.Process.Mounts, func(m model.Mount) bool { return model.Within(name, path.Clean(m.Path)) })
}
