package command

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	pythonPrograms = map[string]string{"gunicorn uvicorn flask uwsgi": "=", "supervisor": "supervisord"}
	requirement    = lazy.Regexp(`^[\w.-]+`)
	pipVariables   = lazy.Regexp(`^(PIP_(CACHE_DIR|TARGET|PREFIX|ROOT|SRC)|PYTHONUSERBASE|XDG_CACHE_HOME)$`)
)

func python(p *proc.Process) {
	options, rest := ParseLeading(p.Args[1:], "mcWX")
	if i := slices.Index(p.Args, "-m"); i > 0 && i+1 < len(p.Args) {
		rest = p.Args[i+2:]
	}
	switch options.Value("m") {
	case "pip":
		pip(p, rest)
	case "venv", "virtualenv":
		_, dirs := Parse(rest, "p python prompt")
		for _, dir := range dirs {
			makeEnvironment(p, path.Clean(p.Abs(dir)))
		}
	default:
		installAnything(p)
	}
}

// makeEnvironment is python -m venv.
func makeEnvironment(p *proc.Process, dir string) {
	if !p.Need(p.MkdirAll(dir+"/bin", 0o777)) {
		return
	}
	interpreter := cmp.Or(p.Exe.Path, path.Join(p.Exe.Dir, p.Name()))
	for _, name := range []string{"python", "python3"} {
		_ = p.Symlink(interpreter, dir+"/bin/"+name) // one that is there is kept
	}
	p.Need(p.WriteFile(dir+"/pyvenv.cfg", "home = "+path.Dir(interpreter)+"\n"))
	p.Need(p.WriteFile(dir+"/bin/activate", "export VIRTUAL_ENV='"+dir+"'\nexport PATH=\"$VIRTUAL_ENV/bin:$PATH\"\n"))
	mayWrite(p, ownFiles(p), dir)
	provide(p, dir+"/bin", []string{"pip", "pip3"})
}

// environmentOf returns the virtual environment that a Python program is run from, if any.
func environmentOf(p *proc.Process) string {
	dirs := []string{p.Exe.Dir}
	if !strings.Contains(p.Args[0], "/") { // an environment's own pip is not listed, so another may have been found
		dirs = searchPath(p)
	}
	for _, dir := range dirs {
		if prefix := path.Dir(path.Clean(dir)); p.Exists(prefix + "/pyvenv.cfg") {
			return prefix
		}
		if p.Exists(dir + "/" + p.Name()) {
			break
		}
	}
	return ""
}

func pip(p *proc.Process, args []string) {
	options, operands := Parse(args, "rcetwdif requirement constraint editable target prefix root src wheel-dir dest cache-dir index-url extra-index-url find-links trusted-host")
	own := ownFiles(p)
	mayWriteHome(p, own, ".cache .config")
	mayWriteVariables(p, own, pipVariables)
	mayWrite(p, own, options.Values("t", "target", "prefix", "root", "src", "w", "wheel-dir", "d", "dest", "cache-dir")...)
	wanted := slices.Concat(operands, options.Values("e", "editable"))
	for _, file := range options.Values("r", "requirement") {
		text, _ := p.ReadFile(file) // what is not known of it is marked in the text
		wanted = append(wanted, strings.Fields(notRequired.ReplaceAllString(text, ""))...)
	}
	for _, name := range wanted {
		// A project's own setup.py runs, in its directory.
		if name, _, _ = strings.Cut(name, "["); !proc.Known(name) {
			mayWriteProject(p, nil)
		} else if strings.ContainsAny(name, "./") && p.IsDir(name) {
			mayWrite(p, nil, name)
		}
	}
	switch {
	case hasAny(operands, "wheel download"):
		if !options.Has("w", "wheel-dir", "d", "dest") {
			mayWriteProject(p, own)
		}
	case !hasAny(operands, "install"):
	case options.Has("t", "target", "prefix", "root") || p.Getenv("PIP_TARGET")+p.Getenv("PIP_PREFIX")+p.Getenv("PIP_ROOT") != "":
	default:
		pipInstall(p, options.Has("user") || p.Getenv("PIP_USER") != "", wanted)
	}
}

// notRequired matches a comment in a requirements file, and a requirement that holds only on some platforms.
var notRequired = lazy.Regexp(`(?m)(^|\s)#.*|^.*;.*`)

func pipInstall(p *proc.Process, forUser bool, wanted []string) {
	for i, name := range wanted {
		wanted[i] = strings.ToLower(requirement.FindString(name))
	}
	own, programs := ownFiles(p), programsOf(pythonPrograms, wanted)
	if prefix := environmentOf(p); prefix != "" {
		mayWrite(p, own, prefix)
		provide(p, prefix+"/bin", programs)
		return
	}
	// The interpreter may be in any prefix: Conda's, pyenv's, or a software collection's.
	prefixes := []string{"/usr/local", path.Dir(p.Exe.Dir)}
	if prefixes[1] == "/usr" || prefixes[1] == "/" {
		prefixes = []string{"/usr/local", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share"}
	}
	mayWrite(p, own, prefixes...)
	// pip falls back to the user's own directory where it may not write to the system's.
	if forUser || !p.IsRoot() && !p.Guessing() && !slices.ContainsFunc(prefixes, func(dir string) bool { return mayAddTo(p, dir+"/lib") }) {
		base := cmp.Or(p.Getenv("PYTHONUSERBASE"), p.Getenv("HOME")+"/.local")
		_ = p.MkdirAll(base+"/lib/python3/site-packages", 0o777) // then the build fails
		mayWrite(p, own, base)
		return
	}
	mayWriteHome(p, own, ".local")
	if p.IsRoot() {
		provide(p, "/usr/local/bin", programs)
	}
}

// mayAddTo reports whether the process may be able to install packages in a prefix's lib directory.
func mayAddTo(p *proc.Process, dir string) bool {
	below, _ := p.Glob(dir + "/python*/*-packages")
	return slices.ContainsFunc(append(below, dir), func(name string) bool {
		entry, err := p.Stat(name)
		return err == nil && (entry.Unsettled || p.Allowed(name)&model.Write != 0)
	})
}
