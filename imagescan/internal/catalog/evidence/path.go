package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// These match the end of a setting's key.
var (
	writtenFile = lazy.Regexp(`(pid|pidfile|pidpath|logfile|logpath|logfilename|errorlog|accesslog|lockfile|statefile|dbfile|output|outfile|outputfile)$`)
	scratchDir  = lazy.Regexp(`(log|logs|cache|tmp|temp|run|runtime|pid|socket|spool|work)(dir|directory|folder|path)$`)
	dataDir     = lazy.Regexp(`((data|db|database|state|storage|store|tsdb|wal|upload|uploads|output|out|backup)(dir|directory|folder|path|root|location)|^data|^storage)$`)
	anyDir      = lazy.Regexp(`(home|dir|directory|folder|root)$`)
	readOnlyDir = lazy.Regexp(`include|plugin|module|conf|template|static|cert|java|lib`)
	secretFile  = lazy.Regexp(`(key|cert|certificate|pem)(file|path)?$`)
)

var foreground = lazy.Regexp(`^--?(no-?(daemon|daemonize|detach|fork)|foreground)$`)

// writtenTypes are the extensions of files that a program makes for itself.
var writtenTypes = map[string]model.Use{
	".pid": model.UseScratch, ".log": model.UseScratch, ".sock": model.UseScratch, ".socket": model.UseScratch, ".lock": model.UseScratch,
	".db": model.UseData, ".sqlite": model.UseData, ".sqlite3": model.UseData,
}

// judgePath goes by the setting's name and, where that says nothing, by what is at the path.
func judgePath(p *proc.Process, s setting) {
	key, use := s.key(), writtenTypes[path.Ext(s.value)]
	// In a file, a bare name may be relative to some other setting.
	isPath := strings.Contains(s.value, "/") || s.isFlag() && (use != "" || strings.HasSuffix(key, "dir"))
	switch {
	case !isPath || strings.ContainsAny(s.value, ":$%{"):
	case writtenFile.MatchString(key) && !p.IsDir(s.value) && (path.Ext(s.value) != "" || !strings.HasSuffix(key, "path")):
		judgeWrite(p, s, model.UseScratch, touch, "")
	case scratchDir.MatchString(key), writtenFile.MatchString(key):
		judgeWrite(p, s, model.UseScratch, fill, "")
	case dataDir.MatchString(key):
		judgeWrite(p, s, model.UseData, fill, "")
	case p.IsDir(s.value):
		judgeDir(p, s)
	case p.Exists(s.value):
		judgeRead(p, s)
	case anyDir.MatchString(key) && !readOnlyDir.MatchString(key) && s.given:
		judgeNewDir(p, s)
	case use != "" && (s.isFlag() || path.IsAbs(s.value)) && !strings.HasPrefix(path.Ext(s.value), ".sock"):
		judgeWrite(p, s, use, touch, p.Name()+" is given this file, which is not there, but may not need to make it")
	}
}

// judgeDir is for a directory that the program is given: it is there to be read, or else to be filled.
func judgeDir(p *proc.Process, s setting) {
	dir, err := p.Stat(s.value)
	switch {
	case err != nil || p.Mounted(dir.Path):
	case isEmpty(dir.Node) && (s.isFlag() || s.given && isSetAside(p, dir.Path, dir.Node)):
		judgeEmptyDir(p, s, dir)
	case s.isFlag():
		judgeContents(p, dir)
	}
}

// judgeContents is definite only if nothing at all in the directory can be read.
func judgeContents(p *proc.Process, dir proc.Entry) {
	owner := p.AsImageUser()
	if owner == nil || dir.Path == "/" {
		return
	}
	var note proc.Note
	if slices.ContainsFunc(dir.Names(), func(name string) bool { return opens(p, path.Join(dir.Path, name)) }) {
		note.Doubt = p.Name() + " is given " + dir.Path + ", but what it reads there is not known"
	}
	for _, name := range unreadable(p, owner, dir.Path) {
		if _, err := p.Open(name); proc.Denied(err) {
			p.Need(err, note)
		}
	}
}

func opens(p *proc.Process, name string) bool { return p.Allowed(name)&model.Read != 0 }

// judgeNewDir is for a directory that is not there, so that the program has to make it or do without.
func judgeNewDir(p *proc.Process, s setting) {
	denial := proc.Cause(fill(p, s.value))
	if denial == nil || denial.Fault.Blocker == nil {
		return
	}
	doubt := p.Name() + " is given this directory, which is not there, but may not need to make it"
	if parent, err := p.Files().Resolve(denial.Fault.Blocker.Path, tree.Lookup{}); err == nil && isSetAside(p, parent.Path, parent.Node) {
		doubt = ""
	}
	judgeWrite(p, s, model.UseData, fill, doubt)
}

// isSetAside reports whether a directory was made for the image's own user to fill.
func isSetAside(p *proc.Process, at string, dir *tree.Node) bool {
	owner := p.AsImageUser()
	if owner == nil || owner.IsRoot() || dir.UID != owner.UID() {
		return false
	}
	user, _ := p.Accounts().UserByID(owner.UID())
	return holdsState(at) || at == user.Home && isEmpty(dir)
}

func judgeEmptyDir(p *proc.Process, s setting, dir proc.Entry) {
	doubt := p.Name() + " is given this empty directory, but what it does there is not known"
	if isSetAside(p, dir.Path, dir.Node) {
		doubt = ""
	}
	judgeWrite(p, s, model.UseData, fill, doubt)
}

// judgeRead is for a file that the image's own user can read.
func judgeRead(p *proc.Process, s setting) {
	_, err := p.Open(s.value)
	owner := p.AsImageUser()
	if !proc.Denied(err) || owner == nil || owner.Allowed(s.value)&model.Read == 0 {
		return
	}
	note := proc.Note{Step: s.step}
	if !s.isFlag() && (!s.given || !secretFile.MatchString(s.key())) {
		note.Doubt = s.doubt(p)
	}
	p.Need(err, note)
}

func touch(p *proc.Process, name string) error {
	if p.Exists(name) {
		return p.Access(name, model.Write)
	}
	return fill(p, path.Dir(name))
}

// fill checks that files can be made in a directory, or that it can be made. It changes nothing.
func fill(p *proc.Process, dir string) error {
	if entry, err := p.Stat(dir); err == nil && !entry.IsDir() {
		return p.Access(dir, model.Read|model.Write)
	}
	if p.Exists(dir) {
		return p.CreateIn(dir)
	}
	return p.CouldCreate(dir)
}

// judgeWrite is definite only about a place that the image was plainly made to
// write to: its own user can, and it holds nothing that might only be read.
func judgeWrite(p *proc.Process, s setting, use model.Use, write func(*proc.Process, string) error, doubt string) {
	err := write(p, s.value)
	if !proc.Denied(err) {
		return
	}
	owner, blocker := p.AsImageUser(), proc.Cause(err).Fault.Blocker
	if owner != nil && !owner.IsRoot() && proc.Cause(err).Fault.Kind != model.FaultReadOnly && write(owner, s.value) != nil && blocker != nil && p.VolumeAt(blocker.Path) == "" {
		return // nor could the user that the image was made for, so it is not written
	}
	entry, statErr := p.Stat(s.value)
	shipped := statErr == nil && use == model.UseData && (entry.IsDir() && !isEmpty(entry.Node) || entry.Size > 0 && !entry.IsDir())
	switch {
	case doubt != "":
	case shipped || !s.given:
		doubt = s.doubt(p)
	case !s.isFlag() && strings.Contains(s.key(), "log") && slices.ContainsFunc(p.Args, foreground.MatchString):
		doubt = "in the foreground, " + p.Name() + " may log to its standard error instead"
	}
	p.Need(err, proc.Note{Step: s.step, Use: use, Doubt: doubt})
}

// holdsState reports whether a directory is where programs keep what they write.
func holdsState(dir string) bool {
	return path.Base(dir) == "data" || slices.Contains(stateNames, path.Base(dir)) || slices.Contains(stateParents, path.Dir(dir)) || strings.HasPrefix(dir, "/var/lib/")
}
