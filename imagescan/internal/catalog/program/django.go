package program

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

var djangoDefault = regexp.MustCompile(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)`)

// django is for the commands of a project's manage.py that run at start-up.
func django(p *proc.Process, script string, args []string) {
	flags, operands := conf.Flags{Known: "settings= verbosity|v= database="}.Parse(args)
	switch operand(operands, 0) {
	case "runserver":
		listen(p, value(cmp.Or(operand(operands, 1), "8000")), "Error: You don't have permission to access that port.")
	case "collectstatic":
		root := value(djangoSettings(p, script, flags)["STATIC_ROOT"])
		note := proc.Note{Log: "PermissionError: [Errno {errno}] {error}: '{path}'"}
		if files, _ := p.ReadDir(root.Value()); len(files) > 0 && !flags.Has("clear", "c") {
			note.Doubt = "collectstatic writes nothing if the files that are there are up to date"
		}
		need(p, root, makeWritable, note)
	case "migrate":
		settings := djangoSettings(p, script, flags)
		if !strings.HasSuffix(settings["ENGINE"], "sqlite3") {
			return
		}
		database := unless(value(settings["NAME"]), ":memory:")
		note := proc.Note{Use: model.UseData, Log: "django.db.utils.OperationalError: unable to open database file"}
		if p.Exists(database.Value()) {
			note.Doubt = "migrate writes nothing if the database is up to date, but the application will"
		}
		need(p, database, createBeside, note)
		need(p, database, (*proc.Process).Touch, note)
	}
}

func djangoSettings(p *proc.Process, script string, flags conf.Settings) map[string]string {
	text, _ := p.ReadFile(script) // Python reports a script that cannot be read
	module := flags.Last("settings").Or(cmp.Or(p.Getenv("DJANGO_SETTINGS_MODULE"), operand(djangoDefault.FindStringSubmatch(text), 1)))
	name := path.Join(path.Dir(script), strings.ReplaceAll(module.Value(), ".", "/"))
	return evidence.PythonSettings(p, cmp.Or(firstExisting(p, name+"/__init__.py"), name+".py"))
}
