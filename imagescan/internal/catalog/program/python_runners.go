package program

import (
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

const pythonDenied = "PermissionError: [Errno {errno}] {error}: '{path}'"

// activate puts a virtual environment's programs first.
func activate(p *proc.Process, dir string) {
	p.Setenv("VIRTUAL_ENV", p.Abs(dir))
	p.Setenv("PATH", p.Abs(dir)+"/bin:"+p.Getenv("PATH"))
}

// makeEnvironment makes a virtual environment, and fills it with what is not known.
func makeEnvironment(p *proc.Process, dir string, note proc.Note) {
	if need(p, value(dir), makeWritable, note) {
		p.MarkUnknownWrites()
	}
}

// uv opens its cache for writing even when it has nothing to install.
func uv(p *proc.Process) {
	flags, operands := uvFlags.Parse(p.Args[1:])
	more, command := uvFlags.Parse(operands[min(1, len(operands)):])
	action := operand(operands, 0)
	enter(p, append(flags, more...).Last("directory"), "error: {error}")
	files, _ := reader{parse: conf.INI}.loadAny(p, "/etc/uv/uv.toml", "pyproject.toml", "uv.toml")
	flags = slices.Concat(files.In("", "tool.uv"), variables(p, "UV_", "-"), flags, more)
	on := func(name string) bool { s := flags.Last(name); return s.Set() && (s.Value() == "" || s.On()) }
	if !on("no-cache") && action != "version" && action != "help" {
		cache, use := flags.Last("cache-dir"), model.UseScratch
		if !cache.Set() {
			cache, use = userDirectory(p, "XDG_CACHE_HOME", ".cache", "uv")
		}
		ownTree(p, cache, use, "error: Failed to initialize cache at `"+cache.Value()+"`: {error} (os error {errno})")
	}
	if p.Name() == "uvx" || action != "run" && action != "sync" {
		application(p, nil, evidence.General)
		return
	}
	project := flags.Last("project").Or(".").Value()
	dir := under(project, flags.Last("project-environment").Or(".venv")).Value()
	if p.Exists(project+"/pyproject.toml") && !on("no-project") && !on("isolated") && !on("active") {
		if !p.Exists(dir) {
			makeEnvironment(p, dir, proc.Note{Use: model.UseScratch, Log: "error: failed to create directory `{path}`: {error} (os error {errno})"})
		}
		if !on("frozen") && !on("no-sync") {
			need(p, value(project+"/uv.lock"), touchIfMissing, proc.Note{Log: "error: failed to write to file `{path}`: {error} (os error {errno})"})
		}
	}
	if activate(p, dir); more.Has("module") {
		command = append([]string{"python", "-m"}, command...)
	} else if path.Ext(operand(command, 0)) == ".py" {
		command = append([]string{"python"}, command...)
	}
	runInstalled(p, command)
}

var uvFlags = conf.Flags{Ordered: true, Known: "cache-dir= no-cache|n module|m directory= project= python|p= with= extra= group= package= env-file= config-file="}

// poetry makes a virtual environment if it finds none, unless it is told to do without.
func poetry(p *proc.Process) {
	flags, operands := conf.Flags{Known: "directory|C=", Ordered: true}.Parse(p.Args[1:])
	enter(p, flags.Last("directory"), "")
	if !value(operand(operands, 0)).Is("run", "install", "sync") {
		application(p, nil, evidence.General)
		return
	}
	settings, _ := userDirectory(p, "XDG_CONFIG_HOME", ".config", "pypoetry")
	files, _ := reader{parse: conf.INI}.loadAny(p, cmp.Or(p.Getenv("POETRY_CONFIG_DIR"), settings.Value())+"/config.toml", "poetry.toml")
	config := append(files.In("virtualenvs"), variables(p, "POETRY_VIRTUALENVS_", "-")...)
	built, _ := p.Files().ReadFile(builtHome(p) + "/.config/pypoetry/config.toml") // most images have none
	switch inProject := config.Last("in-project"); {
	case p.Getenv("VIRTUAL_ENV") != "" || !config.Last("create").Or("true").On():
	case p.IsDir(".venv") && inProject.Or("true").On():
		activate(p, ".venv")
	case inProject.On():
		makeEnvironment(p, ".venv", proc.Note{Use: model.UseScratch, Log: pythonDenied})
	case conf.INI("", string(built)).In("virtualenvs").Last("create").Is("false"):
		missesHome(p, "its settings in "+builtHome(p), "POETRY_VIRTUALENVS_CREATE", "false", proc.Note{})
	default:
		dir, use := userDirectory(p, "XDG_CACHE_HOME", ".cache", "pypoetry/virtualenvs")
		if cache := p.Getenv("POETRY_CACHE_DIR"); cache != "" || config.Has("path") {
			dir, use = config.Last("path").Or(cache+"/virtualenvs"), model.UseScratch
		}
		findEnvironment(p, dir.Value(), use, ".cache/pypoetry/virtualenvs", "POETRY_VIRTUALENVS_PATH")
	}
	runOrInstall(p, operands)
}

func pipenv(p *proc.Process) {
	_, operands := conf.Flags{Known: "python=", Ordered: true}.Parse(p.Args[1:])
	switch {
	case slices.Contains(operands, "--system") || p.Getenv("VIRTUAL_ENV") != "":
	case p.IsDir(".venv"):
		activate(p, ".venv")
	case p.Getenv("PIPENV_VENV_IN_PROJECT") != "":
		makeEnvironment(p, ".venv", proc.Note{Use: model.UseScratch, Log: pythonDenied})
	default:
		dir, use := userDirectory(p, "XDG_DATA_HOME", ".local/share", "virtualenvs")
		if home := p.Getenv("WORKON_HOME"); home != "" {
			dir, use = value(home), model.UseScratch
		}
		findEnvironment(p, dir.Value(), use, ".local/share/virtualenvs", "WORKON_HOME")
	}
	runOrInstall(p, operands)
}

func runOrInstall(p *proc.Process, operands []string) {
	if operand(operands, 0) == "run" {
		runInstalled(p, operands[1:])
	} else {
		application(p, nil, evidence.General)
	}
}

// findEnvironment looks in dir for the virtual environment that the build made, which by
// default is at usual in the home of the image's user. A new one would lack the packages.
func findEnvironment(p *proc.Process, dir string, use model.Use, usual, variable string) {
	built := path.Join(builtHome(p), usual)
	if node := p.Files().At(built); use == model.UseHome && built != dir && node != nil && node.Len() > 0 {
		missesHome(p, "the virtual environment in "+built, variable, built, proc.Note{})
		return
	}
	switch found, err := p.Glob(dir + "/*/pyvenv.cfg"); {
	case proc.Denied(err) && p.Exists(dir):
		p.Need(err, proc.Note{Log: pythonDenied})
	case len(found) > 0:
		activate(p, path.Dir(found[0]))
	default:
		makeEnvironment(p, dir, proc.Note{Use: use, Log: pythonDenied})
	}
}
