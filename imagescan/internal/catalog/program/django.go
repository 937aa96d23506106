package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var djangoDefault = lazy.Regexp(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)`)

// django is for the commands of a project's manage.py that run at start-up.
func django(p *proc.Process, script string, args []string) {
	flags, operands := conf.Flags{Known: "settings= verbosity|v= database="}.Parse(args)
	settings := djangoSettings(p, script, flags)
	djangoLog(p, settings)
	switch operand(operands, 0) {
	case "runserver":
		djangoDatabase(p, settings, true) // to look for migrations
		listen(p, value(cmp.Or(operand(operands, 1), "8000")), "Error: You don't have permission to access that port.")
	case "collectstatic":
		root := value(settings["STATIC_ROOT"])
		note := proc.Note{Log: pythonDenied}
		if files, _ := p.ReadDir(root.Value()); len(files) > 0 && !flags.Has("clear", "c") {
			note.Doubt = "collectstatic writes nothing if the files that are there are up to date"
		}
		need(p, root, makeWritable, note)
	case "migrate", "loaddata", "createsuperuser", "createcachetable":
		djangoDatabase(p, settings, true)
	}
}

// djangoApplication is for the module that a server imports, if that sets Django up.
func djangoApplication(p *proc.Process, file string) {
	if text, _ := p.Files().ReadFile(p.Abs(file)); strings.Contains(string(text), "from django.core.") {
		settings := djangoSettings(p, file, nil)
		djangoLog(p, settings)
		djangoDatabase(p, settings, false)
	}
}

// djangoLog opens the file of a handler in LOGGING.
func djangoLog(p *proc.Process, settings map[string]string) {
	if file := settings["filename"]; proc.Known(file) && settings["delay"] == "" {
		scratchFile(p, value(file), "ValueError: Unable to configure handler: "+pythonDenied)
	}
}

// djangoDatabase needs a SQLite file, and its directory for the journal. Many
// projects keep that default and never use it, so a missing one counts only if it is opened.
func djangoDatabase(p *proc.Process, settings map[string]string, opened bool) {
	database := unless(value(settings["NAME"]), ":memory:")
	note := proc.Note{Use: model.UseData, Log: "django.db.utils.OperationalError: unable to open database file"}
	switch {
	case !strings.HasSuffix(settings["ENGINE"], "sqlite3"):
		return
	case p.Exists(database.Value()):
		note.Doubt = "Django starts on a database that is up to date, but cannot change it"
		note.Log = "django.db.utils.OperationalError: attempt to write a readonly database"
	case !opened:
		return
	}
	need(p, database, createBeside, note)
	need(p, database, (*proc.Process).Touch, note)
}

func djangoSettings(p *proc.Process, script string, flags conf.Settings) map[string]string {
	text, _ := p.ReadFile(script) // Python reports a script that cannot be read
	module := flags.Last("settings").Or(cmp.Or(p.Getenv("DJANGO_SETTINGS_MODULE"), operand(djangoDefault.FindStringSubmatch(text), 1)))
	name := strings.ReplaceAll(module.Value(), ".", "/")
	beside := path.Join(path.Dir(script), name)
	return evidence.PythonSettings(p, firstExisting(p, beside+"/__init__.py", beside+".py", name+"/__init__.py", name+".py"))
}
