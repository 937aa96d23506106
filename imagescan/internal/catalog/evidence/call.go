package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// arguments are a call's, with an object's keys counted as named ones.
type arguments struct {
	positional []string
	named      map[string]string
	callback   bool
}

func (a arguments) has(i int, name string) bool {
	_, named := a.named[name]
	return named || i >= 0 && i < len(a.positional)
}

func (a arguments) get(i int, name string) string {
	if value, ok := a.named[name]; ok || i < 0 || i >= len(a.positional) {
		return value
	}
	return a.positional[i]
}

func (s scope) arguments(tokens []token) arguments {
	args := arguments{named: map[string]string{}}
	for _, arg := range split(tokens, ",") {
		switch {
		case len(arg) == 0:
		case len(arg) == 3 && arg[0].is("lifespan") && arg[1].is("="):
			s.atStart = append(s.atStart, arg[2].value)
		case len(arg) > 2 && arg[1].is("="):
			args.named[arg[0].value] = s.evaluate(arg[2:])
		case len(arg) == 1 && arg[0].opens("{"):
			for _, field := range split(arg[0].inner, ",") {
				if sides := split(field, ":"); len(sides[0]) == 1 && len(sides) <= 2 {
					args.named[sides[0][0].value] = s.evaluate(sides[len(sides)-1])
				}
			}
		default:
			args.callback = args.callback || mentions(arg, "=>", "function")
			args.positional = append(args.positional, s.evaluate(arg))
		}
	}
	return args
}

// userMark starts the value of an entry of /etc/passwd, before the user's name.
const userMark = "\x1e"

// instance is the value of an object of one of the application's own classes. As text it is not known.
const instance = proc.Unknown + proc.Maybe + proc.Unknown

// callee is what is called.
type callee struct {
	name     string // with its dots: "os.path.join"
	receiver string // the value before the last dot
	line     int
}

func (c callee) last() string { return c.name[strings.LastIndexByte(c.name, '.')+1:] }

// subject is the path that a method of Python's Path, or a function, is about.
func (c callee) subject(args arguments) string {
	if c.receiver != unknown && c.receiver != no {
		return c.receiver
	}
	return args.get(0, "path")
}

// call gives the result of the functions that paths and ports are made with.
func (s scope) call(c callee, args arguments) string {
	if c.receiver == instance {
		if method := s.functions[c.last()]; method != nil && !method.ambiguous {
			return s.invoke(method, &args)
		}
		c.receiver = unknown
	}
	if value, ok := s.text(c, args); ok {
		return value
	}
	first := args.get(0, "")
	switch name := c.last(); name {
	case "join", "Path", "joinpath", "resolve":
		return s.join(c, args)
	case "str", "int", "Number", "parseInt", "String", "normpath", "normalize", "fileURLToPath", "sorted", "list", "S_IMODE":
		return first
	case "stat", "statSync": // the path stands for its result
		return c.subject(args)
	case "getpwuid":
		s.act(c, args)
		return userMark + first
	case "getpwnam": // and the name for this one
		return userMark + first
	case "len":
		return length(first)
	case "URL":
		if base := args.get(1, ""); path.IsAbs(base) && proc.Known(first) {
			return joinPath([]string{path.Dir(base), first}, true)
		}
	case "add_argument":
		s.declareOption(args)
	case "abspath", "realpath", "absolute":
		return s.p.Abs(c.subject(args))
	case "dirname":
		if proc.Known(first) {
			return path.Dir(first)
		}
	case "expanduser":
		if rest, ok := strings.CutPrefix(c.subject(args), "~"); ok {
			return s.p.Getenv("HOME") + rest
		}
		return c.subject(args)
	case "home", "homedir":
		return s.p.Getenv("HOME")
	case "getcwd", "cwd":
		return s.p.Dir()
	case "gettempdir", "tmpdir":
		return s.p.TempDir()
	case "getuid", "geteuid":
		return account.Decimal(s.p.UID())
	case "getgid", "getegid":
		return account.Decimal(s.p.GID())
	case "getuser":
		s.act(c, args)
		return cmp.Or(s.p.Getenv("LOGNAME"), s.p.Getenv("USER"), s.p.Accounts().UserName(s.p.UID()))
	case "getenv", "get", "setdefault":
		if name == "getenv" || strings.HasSuffix(c.name, "environ."+name) {
			return s.variable(first, args.get(1, "default"))
		}
	case "exists", "existsSync", "isdir", "is_dir", "isfile", "is_file", "access", "accessSync":
		return s.ask(c, args)
	case "toString":
		return c.receiver
	case "require":
		s.include(first)
	default:
		if fn := s.functions[name]; fn != nil && (c.name == name || !fn.called && fn.scope.file != s.file) {
			return s.invoke(fn, &args)
		}
		s.act(c, args)
	}
	return unknown
}

// join makes one path of the receiver and the arguments.
func (s scope) join(c callee, args arguments) string {
	parts, resolves := args.positional, c.last() == "resolve"
	if c.receiver != unknown {
		parts = append([]string{c.receiver}, parts...)
	}
	switch joined := joinPath(parts, s.python || resolves); {
	case slices.ContainsFunc(parts, isList):
	case !resolves:
		return joined
	case proc.KnownPrefix(joined) != "":
		return path.Clean(s.p.Abs(joined))
	}
	return unknown
}

// ask answers whether a file exists, or may be written.
func (s scope) ask(c callee, args arguments) string {
	first, toWrite := args.get(0, ""), args.get(1, "") == "W_OK"
	switch c.last() {
	case "access":
		if s.python && proc.Known(first) && toWrite {
			err := s.p.Access(first, model.Write)
			s.refused = proc.Cause(err)
			return boolean(err == nil)
		}
	case "accessSync":
		if toWrite {
			s.need(s.p.Access(first, model.Write), c.line)
		}
	default:
		if name := c.subject(args); proc.Known(name) && name != "" {
			return boolean(s.p.Exists(name))
		}
	}
	return unknown
}
