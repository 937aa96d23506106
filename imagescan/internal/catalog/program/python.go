package program

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// application leaves the user's own code to general evidence, which sees only
// the arguments that are meant for that code.
func application(p *proc.Process, args []string, judge proc.Program) {
	app := p.Fork()
	app.Args = append([]string{p.Args[0]}, args...)
	judge(app)
}

// pythonTools are the families that Python may be given as a module or a script.
var pythonTools = strings.Fields("pip gunicorn uvicorn flask celery poetry pipenv uv supervisord")

func python(p *proc.Process) {
	// Whatever follows -m MODULE is the module's.
	own, rest := p.Args[1:], []string(nil)
	if i := slices.Index(own, "-m"); i >= 0 && i+2 <= len(own) {
		own, rest = own[:i+2], own[i+2:]
	}
	flags, operands := conf.Flags{Known: "m= c= W= X=", Ordered: true}.Parse(own)
	operands = slices.Concat(operands, rest)
	module := flags.Last("m").Value()
	if dir, name := path.Split(operand(operands, 0)); module == "" && strings.HasSuffix(dir, "/bin/") && value(name).Is(pythonTools...) {
		module, operands = name, operands[1:]
	}
	switch {
	case module == "http.server":
		_, port := conf.Flags{Known: "bind|b= directory|d= protocol|p="}.Parse(operands)
		listen(p, value(cmp.Or(operand(port, 0), "8000")), "PermissionError: [Errno {errno}] {error}")
	case module == "venv":
		venv(p, operands)
	case value(module).Is(pythonTools...):
		p.Exe.Path, _ = p.LookPath(p.Args[0]) // unresolved, it tells a virtual environment
		p.Applet(append([]string{module}, operands...)...)
	case module == "django":
		django(p, "", operands)
		application(p, nil, evidence.General)
	case module != "":
		pythonModule(p, module, operands)
	case flags.Has("c"):
		application(p, operands, func(p *proc.Process) { evidence.Inline(p, flags.Last("c").Value(), true) })
	case len(operands) == 0 || operands[0] == "-":
		application(p, operands[min(1, len(operands)):], func(p *proc.Process) { evidence.Inline(p, p.Stdin.ReadAll(), true) })
	default:
		userPackages(p, operands[0])
		if path.Base(operands[0]) == "manage.py" {
			django(p, operands[0], operands[1:])
		}
		script(p, operands[0], operands[1:], evidence.Python)
	}
}

// pythonModule judges the module of "package.module:object", if it is in the working directory.
func pythonModule(p *proc.Process, target string, args []string) {
	module, object, _ := strings.Cut(target, ":")
	factory, _, called := strings.Cut(object, "(")
	switch {
	case p.Name() == "flask":
		factory = cmp.Or(factory, "create_app")
	case !called && !slices.Contains(p.Args, "--factory"):
		factory = ""
	}
	name := strings.ReplaceAll(strings.TrimSuffix(module, ".py"), ".", "/")
	file := firstExisting(p, name+".py", name+"/__main__.py", name+"/__init__.py")
	userPackages(p, file)
	djangoApplication(p, file)
	application(p, args, func(p *proc.Process) {
		if file == "" || module == "" {
			evidence.General(p)
		} else {
			evidence.PythonFactory(p, file, factory)
		}
	})
}

// venv leaves what later steps use of a virtual environment.
func venv(p *proc.Process, args []string) {
	_, dirs := conf.Flags{Known: "prompt="}.Parse(args)
	dir := path.Clean(p.Abs(operand(dirs, 0)))
	if !need(p, value(dir+"/bin"), makeWritable, proc.Note{Use: model.UseScratch, Log: "Error: [Errno {errno}] {error}: '{path}'"}) {
		return
	}
	p.Need(errors.Join(
		p.WriteFile(dir+"/pyvenv.cfg", ""),
		p.WriteFile(dir+"/bin/activate", `export VIRTUAL_ENV="`+dir+`" PATH="`+dir+`/bin:$PATH"`+"\n"),
		p.MkdirAll(dir+"/lib/python3/site-packages", 0o755),
	))
	for _, name := range []string{"python", "python3", "pip", "pip3"} {
		_ = p.Symlink(p.Exe.Path, dir+"/bin/"+name) // it may be there already
	}
}

func uvicorn(p *proc.Process) {
	flags, operands := getopt(p, "host= port= uds= app-dir= workers= log-level= log-config= env-file= interface= root-path= "+
		"ssl-keyfile= ssl-certfile= forwarded-allow-ips= loop= http= lifespan= timeout-keep-alive=")
	flags = append(variables(p, "UVICORN_", "-"), flags...)
	const denied = "PermissionError: [Errno {errno}] {error}"
	readable(p, flags.Last("ssl-keyfile"), denied)
	if flags.Has("uds") {
		socket(p, flags.Last("uds"), denied)
	} else {
		listen(p, flags.Last("port").Or("8000"), "ERROR: [Errno {errno}] error while attempting to bind on address ('0.0.0.0', {port}): {reason}")
	}
	enter(p, flags.Last("app-dir"), "")
	pythonModule(p, operand(operands, 0), nil)
}

func flask(p *proc.Process) {
	flags, operands := getopt(p, "app|A= env-file|e= host|h= port|p= cert= key=")
	flags = slices.Concat(variables(p, "FLASK_", "-"), variables(p, "FLASK_RUN_", "-"), flags)
	if operand(operands, 0) == "run" {
		listen(p, flags.Last("port").Or("5000"), "{error}")
	}
	pythonModule(p, flags.Last("app").Or(cmp.Or(firstExisting(p, "wsgi.py"), "app")).Value(), nil)
}
