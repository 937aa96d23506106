package recording

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/lazy"
)

// mainLaunch is the program that a scan sees start-up end in, so that a replay is sure to reach it.
func mainLaunch(trace *model.Trace) model.Launch {
	for _, launch := range slices.Backward(trace.Launches) {
		if path.Base(launch.Called) == trace.Program {
			return launch
		}
	}
	return trace.Launches[len(trace.Launches)-1]
}

// isProgram reports whether a file that was executed is a launch's program, or the script that it is given.
func isProgram(launch model.Launch, executed string, view *imagescan.View) bool {
	resolved := func(name string) string {
		file, _ := view.Stat(name) // a missing entry has a path too
		return file.Path
	}
	return executed != "" && (resolved(executed) == resolved(launch.Called) ||
		len(launch.Args) > 1 && resolved(executed) == resolved(within(launch.Dir, launch.Args[1])))
}

func within(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

var (
	interpreter  = lazy.Regexp(`^(?:python|pypy|node|nodejs|bun|deno|ruby|php|perl|lua|luajit|dotnet|mono)[\d.]*$`)
	pythonObject = lazy.Regexp(`^([A-Za-z_][\w.]*)(:[A-Za-z_][\w.]*(?:\(\))?)?$`)
	pythonServer = lazy.Regexp(`^(?:gunicorn|uvicorn|hypercorn|daphne|granian)\d?$`)
	javaClass    = lazy.Regexp(`^(?:[a-z]\w*\.)*[A-Z][\w$]*$`)
	subcommand   = lazy.Regexp(`^[a-z][a-z-]{1,19}$`)
	// version is the part of a name that the next release changes.
	version    = lazy.Regexp(`\d+(?:\.\d+)+(?:-SNAPSHOT)?|\b[0-9a-f]{7,}\b`)
	globLetter = lazy.Regexp(`[\\?\[\]{}]`)
)

// identify returns a profile, with no needs yet, for the launch in this and later builds.
func (r *recorder) identify() profile.Profile {
	recorded := profile.Profile{Recorded: &profile.Recording{Image: r.Process.Image.Name, Local: r.Process.Image.Local}}
	args := r.launch.Args
	at := r.findEntry(&recorded)
	if recorded.Name = path.Base(cmp.Or(recorded.Entry(), r.launch.Called)); at == 0 {
		recorded.Programs = profile.List{anyVersion(r.launch.Called)}
	}
	if at+1 < len(args) && subcommand.MatchString(args[at+1]) && r.isPlain(args[at+1]) {
		recorded.Recorded.Subcommand = args[at+1]
	}
	return recorded
}

// findEntry fills in the script, jar or module, and returns its place among the arguments, or 0 if there is none.
func (r *recorder) findEntry(recorded *profile.Profile) int {
	args, name := r.launch.Args, path.Base(r.launch.Called)
	for i := 1; i < len(args); i++ {
		arg, flag, file := args[i], args[i-1], within(r.launch.Dir, args[i])
		switch object := pythonObject.FindStringSubmatch(arg); {
		case !r.isPlain(arg):
			continue
		case name == "java" && flag == "-jar":
			recorded.Jar = anyVersion(file)
		case name == "java" && javaClass.MatchString(arg) && !strings.HasPrefix(flag, "-c") && !strings.HasPrefix(flag, "--class"),
			strings.HasPrefix(name, "python") && flag == "-m":
			recorded.Module = arg
		case object != nil && pythonServer.MatchString(name) && r.isModule(object[1], object[2] != "" && !strings.HasPrefix(flag, "-")):
			recorded.Module = object[1]
		case interpreter.MatchString(name) && r.exists(file) && !r.isDir(file) && (model.IsCode(file) || i == 1) && !slices.Contains([]string{"-r", "--require", "--import"}, flag):
			recorded.Script = anyVersion(file)
		default:
			continue
		}
		return i
	}
	return 0
}

// isModule tells a server's application from the value of a flag, such as localhost:http.
func (r *recorder) isModule(name string, spelledAsOne bool) bool {
	return spelledAsOne || r.exists(within(r.launch.Dir, strings.ReplaceAll(name, ".", "/")+".py"))
}

func anyVersion(file string) string {
	return version.ReplaceAllString(globLetter.ReplaceAllString(file, `\$0`), "*")
}
