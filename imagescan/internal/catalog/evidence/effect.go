package evidence

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// act makes a call that touches files, ports or accounts.
func (s scope) act(c callee, args arguments) {
	if fn := s.functions[c.last()]; fn != nil && (c.name == c.last() || !fn.called && fn.scope.file != s.file) {
		s.invoke(fn, &args)
		return
	}
	if args.callback && c.last() != "listen" && s.doubt == "" {
		s.doubt = "its error goes to a callback, which may let it pass"
	}
	if s.useDatabase(c, args) || s.spawn(c, args) {
		return
	}
	switch name := strings.TrimSuffix(c.last(), "Sync"); name {
	case "chdir":
		if s.doubt == "" && args.has(0, "") {
			s.need(s.p.Chdir(args.get(0, "")), c.line)
		}
	case "exit":
		if args.has(0, "") && args.get(0, "") != "0" {
			s.quit(c.line)
		}
	case "getpwuid", "userInfo", "getuser":
		if name != "getuser" || s.p.Getenv("USER")+s.p.Getenv("LOGNAME") == "" {
			_, err := s.p.LookupSelf()
			s.need(err, c.line)
		}
	case "setuid":
		if user := args.get(0, ""); !s.p.Can("SETUID") && user != strconv.Itoa(int(s.p.UID())) {
			s.need(s.p.Fork().SwitchUser(user), c.line)
		}
	case "mkdtemp", "mkstemp", "NamedTemporaryFile", "TemporaryDirectory", "TemporaryFile":
		if s.python && !args.has(-1, "dir") && s.p.Allowed("/var/tmp")&model.Write == 0 && s.p.Allowed(".")&model.Write == 0 {
			s.need(s.p.CreateIn(s.p.TempDir()), c.line)
		}
	default:
		if port, err := strconv.Atoi(lastItem(s.port(c, args))); err == nil {
			s.need(s.p.Bind(port), c.line)
		} else if file, use := s.access(c, name, args); use != nil && proc.KnownPrefix(file) != "" && !isList(file) {
			s.need(use(file), c.line)
		}
	}
}

// port is the port that a call listens on, if it is such a call.
func (s scope) port(c callee, args arguments) string {
	switch name := c.last(); {
	case name == "listen" && (!s.python || strings.HasPrefix(c.name, "app")), name == "start_http_server":
		return args.get(0, "port")
	case s.python && (name == "bind" || name == "create_server" || name == "server_class" || strings.HasSuffix(name, "Server")):
		return args.get(0, "port")
	case name == "make_server", name == "run_simple":
		return args.get(1, "port")
	case slices.Contains([]string{"run", "serve", "run_app", "start_server", "run_server", "WebSocketServer"}, name):
		return args.get(-1, "port")
	}
	return ""
}

// handlerFile finds the first file that a logging.ini opens.
var handlerFile = regexp.MustCompile(`(?m)^class\s*[=:].*FileHandler\s*\n(?:\w.*\n)*?args\s*[=:]\s*\(\s*['"]([^'"%]+)`)

// access is the file that a call works on, and what it does to it.
func (s scope) access(c callee, name string, args arguments) (string, func(string) error) {
	p := s.p
	if s.doubt != "" {
		p = p.Inferring()
	}
	read := func(file string) error { _, err := p.Open(file); return err }
	switch name {
	case "makedirs", "mkdir", "ensureDir", "mkdirp":
		return c.subject(args), func(dir string) error { return p.MkdirAll(dir, 0o777) }
	case "write_text", "write_bytes", "touch", "writeFile", "appendFile", "createWriteStream":
		return c.subject(args), s.write
	case "read_text", "read_bytes", "readFile":
		return c.subject(args), read
	case "open":
		mode := args.get(1, "mode")
		if c.subject(args) == c.receiver {
			mode = args.get(0, "mode")
		}
		switch {
		case c.name == "shelve.open" && args.get(1, "flag") != "r", c.name == "dbm.open" && strings.ContainsAny(args.get(1, "flag"), "cnw"):
			return args.get(0, "filename"), func(file string) error { return touch(p, file) }
		case !slices.Contains([]string{"open", "io.open", "gzip.open", "fs.open"}, c.name) && c.last() != "openSync" && c.receiver == unknown:
		case strings.ContainsAny(mode, "wax+"):
			return c.subject(args), s.write
		default:
			return c.subject(args), read
		}
	case "FileHandler", "RotatingFileHandler", "TimedRotatingFileHandler", "WatchedFileHandler":
		return args.get(0, "filename"), s.write
	case "basicConfig", "File":
		return args.get(-1, "filename"), s.write
	case "copy", "copy2", "copyfile", "copyFile":
		if !p.IsDir(args.get(1, "dst")) {
			return args.get(1, "dst"), s.write
		}
	case "multer":
		return args.get(-1, "dest"), func(dir string) error { return p.MkdirAll(dir, 0o777) }
	case "chmod":
		return c.subject(args), func(file string) error {
			return p.ChangeMode(file, func(mode model.Mode, _ bool) model.Mode { return mode })
		}
	case "chown":
		if user := args.get(1, "user"); proc.Known(user) && user != "" && user != strconv.Itoa(int(p.UID())) {
			return c.subject(args), func(file string) error { return p.Chown(file, proc.UnknownID, proc.Keep) }
		}
	case "copytree", "cp":
		return args.get(1, "dst"), func(dir string) error { return fill(p, dir) }
	case "symlink", "rename":
		return args.get(1, "dst"), func(file string) error { return fill(p, path.Dir(file)) }
	case "fileConfig":
		text, _ := p.ReadFile(args.get(0, "fname"))
		if found := handlerFile.FindStringSubmatch(text); found != nil {
			return found[1], s.write
		}
	case "dictConfig":
		return s.name("filename"), s.write
	}
	return "", nil
}

// write changes the tree only for a statement that is sure to run. A directory
// that is missing may be made by code that was not followed.
func (s scope) write(file string) error {
	if s.doubt != "" || !s.p.IsDir(file[:strings.LastIndexByte(file, '/')+1]+".") {
		return touch(s.p, file)
	}
	return s.p.AppendFile(file, proc.Maybe)
}
